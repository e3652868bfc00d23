"""A run knows its user's policy, features and wrapper again by what they do."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from gymnasium.vector import VectorWrapper
from gymnasium.wrappers.vector import ClipReward, NormalizeReward, TransformReward
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.dqn.policies import DQNPolicy
from support import files, weights
from support.runs import edit_summary, quick_config, report_rows, shorten_evaluations, summary_of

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


def bonus_at_the_end(bonus):
    class Bonus(VectorWrapper):
        def step(self, actions):
            view, rewards, terminated, *rest = super().step(actions)
            return view, rewards + bonus * terminated, terminated, *rest

    return Bonus


def noise(seed=None):
    rng = np.random.default_rng(seed)
    return rewarding(lambda rewards: rewards + rng.random(len(rewards)))


@pytest.fixture(scope="module", autouse=True)
def short_evaluations():
    with pytest.MonkeyPatch.context() as patch:
        shorten_evaluations(patch)
        patch.setattr("agents.studies.plots.draw_curves", lambda *_: None)
        yield


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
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


def test_the_same_code_passes_when_it_is_written_anew_and_rounds_differently(run, capfd):
    def sixths(observation):
        return np.nextafter(observation["dice"].astype(np.float32) / 6, np.float32(9))

    parts = own_parts() | {"features": sixths, "wrapper": rewarding(lambda rewards: np.float64(rewards) ** 0.5)}
    assert summary_of(resume(run, overrides=LONGER, **parts))["steps"] == 64
    assert "on trust" not in capfd.readouterr().err


def test_a_refusal_can_be_overruled_as_its_message_says(run):
    edit_summary(run, "fingerprints")
    resume(run, overrides=LONGER, **own_parts() | {"wrapper": rewarding(np.negative)})
    assert summary_of(run)["steps"] == 64


@pytest.mark.parametrize(
    ("env", "first", "second"),
    [
        ({}, lambda envs: ClipReward(envs, max_reward=60), lambda envs: ClipReward(envs, max_reward=70)),
        ({}, NormalizeReward, lambda envs: NormalizeReward(envs, gamma=0.9)),
        ({"id": "Orders-v0", "rules": {"rounds": 1}, "opponent": "self"}, bonus_at_the_end(0.1), bonus_at_the_end(0.2)),
    ],
    ids=["rare rewards", "a state", "the end of a game on a map"],
)
def test_wrappers_that_differ_only_now_and_then_are_told_apart(env, first, second):
    folder = train(quick_config(env=env, **ONE_UPDATE), wrapper=first)
    with pytest.raises(ValueError, match="other code as its wrapper"):
        resume(folder, overrides=LONGER, wrapper=second)
    assert summary_of(resume(folder, overrides=LONGER, wrapper=first))["steps"] == 64


@pytest.mark.parametrize("seed", [None, 1])
def test_a_random_wrapper_is_never_refused(seed):
    folder = train(quick_config(**ONE_UPDATE), wrapper=(wrapper := noise(seed)))
    assert summary_of(resume(folder, overrides=LONGER, wrapper=wrapper))["steps"] == 64


def test_the_probe_leaves_the_code_and_the_training_as_they_are():
    seen = []

    def noting(rewards):
        seen.extend(rewards)
        return rewards

    config = quick_config(**ONE_UPDATE)
    assert weights(train(config, wrapper=rewarding(noting))) == weights(train(config))
    assert len(seen) == 32


def test_a_report_pools_only_runs_of_the_same_code(command):
    for seed, function in enumerate([np.sqrt, np.negative, lambda rewards: rewards**0.5]):
        train(quick_config(seed=seed, **ONE_UPDATE), out=f"runs/{seed}", wrapper=rewarding(function))
    assert command("report", "runs")[0] == 0
    by_run = {Path(row["run"]).name: row["setting"] for row in report_rows("runs.csv")}
    assert by_run["0"] == by_run["2"] != by_run["1"]

    for seed in range(3):  # As the first release wrote them.
        edit_summary(f"runs/{seed}", "fingerprints")
    assert "Nothing shows whether" in command("report", "runs")[2]
    assert [row["runs"] for row in report_rows() if row["runs"]] == ["1", "1", "1"]

    for seed in range(3):
        Path(f"runs/{seed}").rename(f"runs/seed-{seed}")
    assert "They are taken to" in command("report", "runs")[2]
    assert "They are taken to" in Path("report/report.md").read_text()
    assert [row["runs"] for row in report_rows() if row["runs"]] == ["3"]
