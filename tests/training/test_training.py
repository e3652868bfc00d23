import json
import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import stable_baselines3
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from support import ROOT, board, curve, files, tiny_config, weights

from agents.config.reading import bundled_configs
from agents.config.schema import WrittenConfig
from agents.evaluate import evaluate
from agents.logger import RunLogger
from agents.lookup.names import shipped_folders
from agents.registry import load_agent
from agents.runs.folder import RunFolder
from agents.train import train
from agents.training.plan import plan_new_run
from general_env.registry import GAMES
from general_env.settings.document import dotted

ONE_THROW = {"rules": {"rolls": 1}}  # The quickest game to evaluate.


def test_a_runs_config_repeats_it_and_another_seed_does_not(trained_run):
    assert weights(train(trained_run / "config.yaml")) == weights(trained_run)
    assert weights(train(trained_run / "config.yaml", overrides={"seed": 1})) != weights(trained_run)
    assert len(list(Path("runs").iterdir())) == 2


def test_a_run_describes_itself(trained_run):
    summary = json.loads((trained_run / "summary.json").read_text())
    assert (summary["format"], summary["steps"], summary["rules"]["rolls"], summary["device"]) == (3, 1280, 2, "cpu")
    assert summary["seconds"] > 0
    assert summary["versions"]["torch"] == torch.__version__
    assert isinstance(load_agent(trained_run).model, MaskablePPO)


def test_tensorboard_shows_the_run_beside_the_baselines(trained_run):
    result, tags = evaluate(trained_run, games=2), board(trained_run).Tags()
    assert curve(trained_run, "eval/mean_score")[-1] == (1280, pytest.approx(result.exact))
    assert curve(trained_run, "eval/percent_of_optimum")[-1][1] == pytest.approx(100 * result.exact / result.optimum)
    assert curve(trained_run / "baselines/optimal", "eval/percent_of_optimum") == [(0, 100), (640, 100), (1280, 100)]
    assert {
        "eval/points_lost",
        "box_rate/straight",
        "rollout/ep_rew_mean",
        "train/value_loss",
        "time/fps",
    } <= set(tags["scalars"])
    assert tags["histograms"] == ["eval/scores"]
    assert b"| record " in board(trained_run).Tensors("sample_game/text_summary")[-1].tensor_proto.string_val[0]
    assert b"network.width" in board(trained_run).PluginTagToContent("hparams")["_hparams_/session_start_info"]
    rates = [rate for _, rate in curve(trained_run, "train/learning_rate")]
    assert rates == pytest.approx(0.003 * np.linspace(1, 0.1, 10))


def test_the_command_ends_with_the_agent_beside_the_baselines(command):
    Path("c.json").write_text(json.dumps(tiny_config("dqn", env=ONE_THROW | {"observation": "flat"})))
    status, out, error = command("train", "--config", "c.json", "total_steps=1", "--out", "a b/run")
    assert status == 0
    assert "on cpu" in error
    assert re.findall(r"^(this run|random|greedy|heuristic|optimal)", out, re.M) == [
        "this run",
        "random",
        "greedy",
        "heuristic",
        "optimal",
    ]
    assert "agents.watch 'a b/run'" in out
    assert isinstance(load_agent("a b/run").model, stable_baselines3.DQN)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--config", "quickstrat"], "Did you mean 'quickstart'"),
        (["--config", "quickstart", "sed=1"], "Did you mean 'seed'"),
        (["--config", "quickstart", "learning_rate=1"], "Did you mean 'optimizer.learning_rate'"),
        (["--config", "quickstart", "algo=pop"], "Did you mean 'ppo'"),
        (["--config", "quickstart", "env.id=CartPole-v1"], "General-v0, Wuerfelpoker-v0"),
        (["--config", "quickstart", "env.rules.rols=2"], "Did you mean 'rolls'"),
        (["--config", "quickstart", "total_steps=0"], "must be above 0"),
        (["--config", "quickstart", "device=cuda:99"], "not available here"),
        (["--config", "quickstart", "seed"], "write key=value"),
        (["seed=1"], "give --config"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(command, words, message):
    status, _, error = command("train", *words)
    assert status == 2
    assert message in error
    assert not list(Path().iterdir())


def test_a_run_is_never_overwritten(command, trained_run):
    before = files(trained_run)
    status, _, error = command("train", "--config", "quickstart", "--out", trained_run)
    assert (status, files(trained_run)) == (2, before)
    assert "already holds a run" in error


def test_bundled_configs_are_valid_and_the_shipped_agents_are_finished_runs_on_their_seed():
    configs = {name: plan_new_run(name).config for name in bundled_configs()}
    assert configs["dqn"].algo == configs["dqn-long"].algo == "dqn"
    folders = [RunFolder(path) for env_id in GAMES for path in shipped_folders(env_id)]
    assert len(folders) == 29
    assert {folder.config().seed for folder in folders} == {config.seed for config in configs.values()} == {0}
    assert all(folder.summary()["steps"] >= folder.config().total_steps for folder in folders)


def test_the_docs_list_every_config_key():
    page = (ROOT / "docs/training.md").read_text()
    assert [key for key, _ in dotted(WrittenConfig().model_dump()) if f"`{key}`" not in page] == []


def test_own_parts_train_and_must_be_brought_again():
    def features(observation):
        return observation["dice"] / 6

    def generous(envs):
        return gymnasium.wrappers.vector.TransformReward(envs, lambda rewards: rewards + 1000)

    own = {"policy": MaskableActorCriticPolicy, "features": features}
    folder = train(tiny_config(env=ONE_THROW), wrapper=generous, **own)
    assert curve(folder, "rollout/ep_rew_mean")[-1][1] > 1000 > curve(folder, "eval/mean_score")[-1][1]
    assert load_agent(folder, **own).model.observation_space.shape == (5,)
    with pytest.raises(ValueError, match=r"its own features.*load_agent\(\.\.\., features=\.\.\.\)"):
        load_agent(folder, policy=MaskableActorCriticPolicy)
    with pytest.raises(ValueError, match="its own policy and features and wrapper"):
        train(folder / "config.yaml")


def test_a_foreign_loop_logs_curves_like_ours():
    with RunLogger("General-v0", rules={"rolls": 2}, settings={"idea": "none"}) as log:
        log.record(5, {"train/loss": 0.5})
        result = log.evaluate(10, "greedy", final=True)
    assert curve(log.path, "eval/mean_score") == [(10, pytest.approx(result.exact))]
    assert curve(log.path, "train/loss") == [(5, 0.5)]
    assert json.loads((log.path / "summary.json").read_text())["steps"] == 10


def test_both_precisions_train_in_float32_weights_and_the_run_records_which():
    folders = {
        name: train(tiny_config(precision=name, total_steps=256, env=ONE_THROW)) for name in ("float32", "bfloat16")
    }
    assert [RunFolder(folder).summary()["precision"] for folder in folders.values()] == list(folders)
    exact, rounded = (RunFolder(folder).weights()["network.trunk.0.weight"] for folder in folders.values())
    assert exact.dtype == rounded.dtype == np.float32
    assert 0 < np.abs(exact - rounded).mean() < 0.01


@pytest.mark.parametrize(("env_id", "name", "algo"), [("Conquest-v0", "world", "ppo"), ("Orders-v0", "island", "dqn")])
def test_a_run_on_a_map_goes_through_every_command(env_id, name, algo, command, no_plots):
    rules = {"map": name} | ({"max_turns": 1, "setup": "random"} if env_id == "Conquest-v0" else {"rounds": 1})
    folder = train(tiny_config(algo, env={"id": env_id, "rules": rules, "opponent": "self"}))
    (result,) = json.loads(command("evaluate", folder, "--json")[1])
    assert (result["games"], result["optimum"]) == (2000, None)
    assert result["share"] == pytest.approx(curve(folder, "eval/share/heuristic")[-1][1])
    assert json.loads(command("arena", folder, "heuristic", "--games", 20, "--json")[1])["pairs"][0]["games"] == 20
    assert command("report", folder)[0] == 0
    assert "share of wins against heuristic" in Path("report/report.md").read_text()
    status, _, error = command("solve", "--env", env_id)
    assert status == 2 and env_id in error
