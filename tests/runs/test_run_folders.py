import json
import pickle
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from support import curve, files, tiny_config, weights

from agents.evaluate import evaluate
from agents.registry import load_agent
from agents.runs.archives import read_archive
from agents.train import resume, train
from agents.training.plan import plan_new_run

pytestmark = pytest.mark.usefixtures("short_evaluations")


@pytest.fixture
def run(trained_run):
    return Path(shutil.copytree(trained_run, "moved/my rün"))


def edit_config(run, changes):
    text = (run / "config.yaml").read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    (run / "config.yaml").write_text(text)


def test_only_the_last_checkpoints_are_kept(run):
    assert [int(path.stem[5:]) for path in sorted((run / "checkpoints").iterdir())] == [768, 1024, 1280]


def test_resuming_a_finished_run_changes_nothing(command, run):
    before = files(run)
    status, out, _ = command("train", "--resume", run)
    assert (status, files(run)) == (0, before)
    assert "already finished" in out


def test_an_extension_is_a_stage_that_the_config_repeats(run):
    resume(run, overrides=["total_steps=1536"])
    rates = [rate for _, rate in curve(run, "train/learning_rate")]
    assert rates[-3:] == pytest.approx([0.0003, 0.003, 0.0015])
    assert "earlier_stages: [1280]" in (run / "config.yaml").read_text()
    assert weights(train(run / "config.yaml")) == weights(run)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["total_steps=100"], "can only be extended"),
        (["seed=4"], "keeps its settings"),
        (["env.opponent=greedy"], "contradicts 'players: 1'"),
        (["--out", "other"], "--out contradicts --resume"),
    ],
)
def test_a_resumed_run_keeps_its_settings(command, run, words, message):
    before = files(run)
    status, _, error = command("train", "--resume", run, *words)
    assert (status, files(run)) == (2, before)
    assert message in error


def test_a_run_stands_without_the_files_that_it_started_from(run):
    Path("moved/house.yaml").write_text("rolls: 1")
    still = {"learning_rate": 1e-12, "muon": False}
    config = tiny_config(init_from="my rün", env={"rules": "house.yaml"}, total_steps=128, optimizer=still)
    Path("moved/c.json").write_text(json.dumps(config))
    first, second = read_archive(run / "model.safetensors"), train("moved/c.json")
    copied = read_archive(second / "model.safetensors")
    assert copied and copied.keys() == first.keys()
    for name in copied:
        assert copied[name] == pytest.approx(first[name], abs=1e-6)
    shutil.rmtree("moved")
    second = second.rename("elsewhere")
    assert load_agent(second).game.rules.rolls == 1
    assert weights(train(second / "config.yaml")) == weights(second)


def test_a_bundled_recipe_takes_the_size_of_the_weights_that_it_starts_from(run):
    network = plan_new_run("quickstart", {"init_from": run}).config.network
    assert (network.width, network.depth) == (16, 1)
    assert plan_new_run("quickstart", {"init_from": run, "network.width": 8}).config.network.width == 8


def test_a_network_that_played_alone_starts_a_duel_with_the_same_moves(run):
    still = {"learning_rate": 1e-12, "muon": False}
    duel = load_agent(train(tiny_config(init_from=run, env={"opponent": "self"}, total_steps=128, optimizer=still)))
    state = duel.game.training_starts(50, np.random.default_rng(0))
    view = duel.game.view(state, duel.game.seat(state))
    assert duel.preferences(view) == pytest.approx(load_agent(run).preferences(view), abs=1e-5)


def test_init_from_needs_the_same_network(run):
    with pytest.raises(ValueError, match=r"do not fit this network.*\(220, 16\) there and \(220, 8\) here"):
        train(tiny_config(init_from=run, network={"width": 8, "depth": 1}))
    assert not Path("runs").exists()


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_nan_stops_the_run_and_keeps_the_last_good_checkpoint(algo):
    rewards_seen = []

    def poison(rewards):
        rewards_seen.extend(rewards)
        return rewards * (np.nan if len(rewards_seen) > 300 else 1)

    with pytest.raises(RuntimeError, match=r"NaN.*last good checkpoint"):
        train(
            tiny_config(algo), out="run", wrapper=lambda envs: gymnasium.wrappers.vector.TransformReward(envs, poison)
        )
    assert json.loads(Path("run/summary.json").read_text())["steps"] == 256
    assert all(parameter.isfinite().all() for parameter in load_agent("run").model.policy.parameters())


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung").resolve(),)


def test_a_pickle_in_a_folder_is_never_opened(run, capfd):
    expected = load_agent(run).model.policy.state_dict()
    (run / "model.safetensors").write_bytes(pickle.dumps(Trap()))
    found = load_agent(run).model.policy.state_dict()
    assert all(torch.equal(found[name], expected[name]) for name in expected)
    assert "Using the checkpoint of step 1,280" in capfd.readouterr().err
    for path in (run / "checkpoints").iterdir():
        path.write_bytes(pickle.dumps(Trap()))
    with pytest.raises(ValueError, match="no checkpoint is left"):
        load_agent(run)
    with pytest.raises(ValueError, match=r"model\.safetensors is damaged.*no checkpoint is left"):
        resume(run, overrides={"total_steps": 2000})
    assert not Path("sprung").exists()


@pytest.mark.parametrize(
    "changes",
    [
        {"id: General-v0": "id: trap:General-v0"},
        {"players: 1": "players: 2", "opponent:": "opponent: trap:agent"},
        {"players: 1": "players: 2", "opponent:": "opponent: ../../trap.py"},
        {"algo: ppo": "algo: !!python/name:trap.agent"},
    ],
)
def test_a_name_in_a_folder_is_never_imported(command, run, changes, monkeypatch):
    Path("trap.py").write_text("open('sprung', 'w')")
    monkeypatch.syspath_prepend(Path.cwd())  # As under `python -m`. Otherwise an import would not find it.
    edit_config(run, changes)
    assert command("train", "--resume", run, "total_steps=2000")[0] == 2
    assert command("train", "--config", run / "config.yaml")[0] == 2
    assert command("evaluate", run)[0] == 2
    assert not Path("sprung").exists()


def test_a_newer_format_is_refused_by_name(run):
    (run / "summary.json").write_text('{"format": 7}')
    for opener in (load_agent, resume):
        with pytest.raises(ValueError, match="format 7, and this release reads formats up to 3"):
            opener(run)


def test_a_start_that_was_killed_while_moving_in_can_be_made_again(trained_run):
    staged = Path(shutil.copytree(trained_run, "out/.new-1", ignore=shutil.ignore_patterns("events*", "baselines")))
    (staged / "checkpoints").rename("out/checkpoints")
    Path("out/notes.txt").write_text("mine")
    assert weights(train(trained_run / "config.yaml", out="out")) == weights(trained_run)
    assert (Path("out/notes.txt").read_text(), staged.exists()) == ("mine", False)


def test_a_run_from_a_gpu_resumes_on_the_cpu(run):
    edit_config(run, {"device: auto": "device: cuda:7"})
    resume(run, overrides=["total_steps=1281", "device=cpu"])
    assert json.loads((run / "summary.json").read_text())["steps"] == 1408


def test_a_run_keeps_its_map_and_a_path_starts_from_the_file_that_names_it():
    Path("maps").mkdir()
    Path("maps/tiny.yaml").write_text(
        "territories: {Åland: {at: [0, 0], borders: Bight}, Bight: {at: [9, 0]}}", "utf-8"
    )
    Path("maps/rules.yaml").write_text("map: tiny.yaml\nmax_turns: 4")
    folder = train(tiny_config(env={"id": "conquest", "rules": "maps/rules.yaml", "opponent": "heuristic"}))
    shutil.rmtree("maps")
    game = load_agent(folder).game
    assert (list(game.names), game.rules.max_turns) == (["Åland", "Bight"], 4)
    assert evaluate(folder, games=10).games == 10
