"""A run knows its user's policy, features and wrapper again: by a digest of their code, and by what features give."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from gymnasium.vector import VectorWrapper
from gymnasium.wrappers.vector import TransformReward
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.dqn.policies import DQNPolicy
from support import files, weights
from support.runs import edit_summary, quick_config, report_rows, summary_of

from agents.registry import load_agent
from agents.train import resume, train

ONE_UPDATE = {"total_steps": 32}
LONGER = {"total_steps": 64}


def rewarding(function):
    return lambda envs: TransformReward(envs, function)


def narrow(activation, base=MaskableActorCriticPolicy, **more):
    class Narrow(base):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, net_arch=[8], activation_fn=activation, **kwargs | more)

    return Narrow


def own_parts():
    return {"policy": narrow(torch.nn.Tanh), "features": lambda view: view["dice"] / 6, "wrapper": rewarding(np.sqrt)}


pytestmark = pytest.mark.usefixtures("short_evaluations")


@pytest.fixture(scope="module")
def trained(tmp_path_factory, short_evaluations):
    return train(quick_config(**ONE_UPDATE), out=tmp_path_factory.mktemp("own") / "run", **own_parts())


@pytest.fixture
def run(trained):
    return Path(shutil.copytree(trained, "run"))


@pytest.mark.parametrize(
    ("part", "other"),
    [
        ("wrapper", rewarding(np.negative)),
        ("features", lambda view: view["dice"][:, ::-1] / 6),
        ("policy", narrow(torch.nn.ReLU)),
        ("policy", narrow(torch.nn.Tanh, optimizer_class=torch.optim.RMSprop)),
    ],
)
def test_resume_refuses_other_code(run, part, other):
    before = files(run)
    with pytest.raises(ValueError, match=f"trained with other code as its {part}"):
        resume(run, overrides=LONGER, **own_parts() | {part: other})
    assert files(run) == before


@pytest.mark.parametrize(
    ("part", "other"), [("features", lambda view: view["dice"]), ("policy", narrow(torch.nn.ReLU))]
)
def test_loading_and_starting_from_a_run_refuse_other_code(run, part, other):
    shutil.rmtree(run / "checkpoints")
    parts = own_parts() | {part: other}
    del parts["wrapper"]
    with pytest.raises(ValueError, match=f"trained with other code as its {part}"):
        load_agent(run, **parts)
    with pytest.raises(ValueError, match=f"trained with other code as its {part}"):
        train(quick_config(init_from=run), **parts)


def test_a_q_network_is_known_by_its_activation():
    folder = train(quick_config("dqn"), policy=narrow(torch.nn.Tanh, DQNPolicy))
    load_agent(folder, policy=narrow(torch.nn.Tanh, DQNPolicy))
    with pytest.raises(ValueError, match="other code as its policy"):
        load_agent(folder, policy=narrow(torch.nn.ReLU, DQNPolicy))


def test_features_pass_when_they_are_written_anew_and_round_differently(run, capfd):
    def sixths(observation):
        return np.nextafter(observation["dice"].astype(np.float32) / 6, np.float32(9))

    assert summary_of(resume(run, overrides=LONGER, **own_parts() | {"features": sixths}))["steps"] == 64
    assert "on trust" not in capfd.readouterr().err


def test_a_refusal_can_be_overruled_as_its_message_says(run):
    other = own_parts() | {"wrapper": rewarding(np.negative)}
    with pytest.raises(ValueError, match=r"delete the entry 'wrapper \(argument\)'"):
        resume(run, overrides=LONGER, **other)
    edit_summary(run, code={key: it for key, it in summary_of(run)["code"].items() if key != "wrapper (argument)"})
    assert summary_of(resume(run, overrides=LONGER, **other))["steps"] == 64


def test_a_wrapper_sees_the_runs_own_games_alone_and_its_log_is_no_edit():
    class Noting(VectorWrapper):
        seen = []  # noqa: RUF012

        def step(self, actions):
            self.seen.extend(actions)
            return super().step(actions)

    run = train(quick_config(**ONE_UPDATE), wrapper=Noting)
    assert len(Noting.seen) == 32
    assert weights(resume(run, overrides=LONGER, wrapper=Noting)) == weights(
        resume(train(quick_config(**ONE_UPDATE)), overrides=LONGER)
    )


def test_a_report_pools_only_runs_of_the_same_code(command, no_plots):
    for seed, function in enumerate([np.sqrt, np.negative, np.sqrt]):
        train(quick_config(seed=seed, **ONE_UPDATE), out=f"runs/{seed}", wrapper=rewarding(function))
    assert command("report", "runs")[0] == 0
    by_run = {Path(row["run"]).name: row["setting"] for row in report_rows("runs.csv")}
    assert by_run["0"] == by_run["2"] != by_run["1"]

    for seed in range(3):  # As the first release wrote them.
        edit_summary(f"runs/{seed}", "fingerprints", "code")
    assert "Nothing shows whether" in command("report", "runs")[2]
    assert [row["runs"] for row in report_rows() if row["runs"]] == ["1", "1", "1"]

    for seed in range(3):
        Path(f"runs/{seed}").rename(f"runs/seed-{seed}")
    assert "They are taken to" in command("report", "runs")[2]
    assert "They are taken to" in Path("report/report.md").read_text()
    assert [row["runs"] for row in report_rows() if row["runs"]] == ["3"]
