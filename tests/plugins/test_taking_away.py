"""ONNX models, films and datasets, and the examples that no other test runs."""

import importlib.util
import re
import runpy
import sys
from pathlib import Path

import minari
import nbclient
import nbformat
import numpy as np
import pytest
from PIL import Image
from support import ROOT, tiny_config

from agents.evaluate import evaluate
from agents.registry import load_agent
from agents.solve import solve
from agents.studies.study import Study
from agents.system.user_code import run_file
from experiments.onnx_agreement import agreement


@pytest.fixture(autouse=True)
def datasets(monkeypatch, tmp_path):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))


@pytest.mark.parametrize(("name", "env_id", "games"), [("dqn", "General-v0", 64), ("selfplay", "Conquest-v1", 2)])
def test_onnxruntime_picks_the_agents_moves(command, name, env_id, games):
    import onnxruntime

    assert command("export", name, "--env", env_id, "--onnx", "out/agent.onnx")[0] == 0
    session = onnxruntime.InferenceSession("out/agent.onnx")
    assert [part.name for part in (*session.get_inputs(), *session.get_outputs())] == [
        "observation",
        "mask",
        "action",
        "scores",
        "value",
    ]
    assert agreement(load_agent(name, env_id), session, 1000, games) >= 0.999
    assert str(ROOT).encode() not in Path("out/agent.onnx").read_bytes()
    if name == "dqn":
        game = load_agent(name).game
        view = game.view(game.start(1, np.random.default_rng(0)), np.zeros(1, int))
        (value,) = session.run(["value"], {"observation": game.features(view), "mask": game.mask(view)})[0]
        assert value == pytest.approx(solve().action_values(view).max(), abs=3)


def test_a_missing_extra_or_an_agent_without_a_network_is_named(command, monkeypatch):
    assert "heuristic is neither" in command("export", "heuristic", "--onnx", "a.onnx")[2]
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert "'.[onnx]'" in command("export", "ppo", "--onnx", "a.onnx")[2]
    assert "'.[minari]'" in command("record", "ppo", "--minari", "a-v0")[2]


@pytest.mark.parametrize("words", [("--rules", "yahtzee"), ("--opponent", "greedy", "--rules", "mini")])
def test_a_dataset_holds_the_games_that_were_played(command, words):
    status, out, _ = command("record", "heuristic", *words, "--games", 30, "--minari", "ours/heuristic-v0")
    assert status == 0
    dataset = minari.load_dataset("ours/heuristic-v0")
    game, returns = dataset.recover_environment().unwrapped.game, []
    for episode in dataset:
        seen, moves = episode.observations, np.arange(len(episode))
        totals = [
            seen["scorecard"][-1].sum() + np.sum(seen.get("bonuses", [0])[-1]),
            np.sum(seen.get("opponents", [0])[-1]),
        ]
        assert episode.rewards.sum() == (totals[0] if game.players == 1 else np.sign(totals[0] - totals[1]))
        assert (episode.infos["action_mask"] == game.mask(seen)).all()
        values = solve(game.id, rules=game.rules.model_dump()).action_values(seen)[:-1]
        assert episode.infos["cost"][:-1] == pytest.approx(
            values.max(axis=1) - values[moves, episode.actions], abs=1e-5
        )
        returns.append(episode.rewards.sum())
    assert (len(returns), f"mean return of {np.mean(returns):.4f}" in out) == (30, True)
    assert "already exists" in command("record", "random", "--minari", "ours/heuristic-v0")[2]


def test_a_dataset_can_hold_another_form_of_observation(command):
    for form in ("dict", "features"):
        command("record", "random", "--rules", "mini", "--games", 3, "--observation", form, "--minari", f"{form}-v0")
    plain, encoded = minari.load_dataset("dict-v0"), minari.load_dataset("features-v0")
    env = encoded.recover_environment()
    assert np.array_equal(encoded[2].observations, env.unwrapped.game.features(plain[2].observations))
    assert env.observation_space == encoded.observation_space


def test_a_film_has_a_frame_for_each_move_and_one_for_the_end(command):
    out = command("record", "optimal", "--rules", "mini", "--gif", "game.gif")[1]
    assert Image.open("game.gif").n_frames == int(re.search(r"(\d+) moves", out)[1]) + 1


def test_the_clone_of_the_example_plays_nearly_as_well_as_its_teacher(command, monkeypatch, capfd):
    assert command("record", "optimal", "--rules", "mini", "--games", 300, "--minari", "mini/optimal-v0")[0] == 0
    monkeypatch.setattr(sys, "argv", ["cloning.py", "mini/optimal-v0"])
    runpy.run_path(str(ROOT / "examples/cloning.py"))
    assert float(capfd.readouterr().out.split()[-1]) > 0.85 * solve(rules="mini").value


@pytest.mark.parametrize("name", ["features", "a2c"])
def test_each_variant_of_an_examples_study_trains(name, own_registry):
    from support import trainer_for

    run_file(ROOT / f"examples/{name}.py")
    assert len((ROOT / f"examples/{name}.py").read_text().splitlines()) <= 30
    jobs = Study(str(ROOT / f"examples/{name}.yaml"), Path("out")).grid_jobs()
    assert len(jobs) == 6
    for job in jobs[::3]:
        trainer = trainer_for(
            job.plan.config.as_data() | {"network": job.plan.config.as_data()["network"] | tiny_config()["network"]}
        )
        trainer.advance()
        assert np.isfinite(trainer.take_figures()["train/loss"])


SOLUTIONS = (
    "model.rewards + (model.transitions @ values).reshape(model.mask.shape)",
    "np.where(model.mask, planned, -np.inf).max(axis=1)",
    "rewards + learned[following].max(axis=1)",
    "np.where(rng.random(len(best)) < epsilon, at_random, best)",
)


def test_the_labs_checks_fail_until_it_is_solved_and_it_ends_in_a_file_to_hand_in():
    notebook = nbformat.read(ROOT / "examples/course.ipynb", 4)
    unsolved = [nbformat.v4.new_code_cell(cell.source) for cell in notebook.cells if "# Your turn (" in cell.source]
    for cell in notebook.cells:  # With fewer steps, to be quick.
        solved = re.sub(r"return .*# Your turn \((\d)\)", lambda it: f"return {SOLUTIONS[int(it[1]) - 1]}", cell.source)
        cell.source = solved.replace("range(2000)", "range(500)")
    notebook.cells[2:2] = unsolved
    nbclient.NotebookClient(notebook, timeout=240).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    printed = "".join(output.get("text", "") for output in outputs)
    assert re.findall(r"Right|Not yet", printed) == ["Not yet"] * 4 + ["Right"] * 5
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    lost = float(re.search(r"<td>points_lost</td><td>([\d.]+)", "".join(pages))[1])
    assert lost == pytest.approx(evaluate("hand_in.py", rules="mini", games=2).points_lost, abs=0.001)
    assert sum("<progress" in page for page in pages) == 1
    assert "<td>Q-learning</td>" in "".join(pages)
    assert not [output for output in outputs if output.get("name") == "stderr"]
