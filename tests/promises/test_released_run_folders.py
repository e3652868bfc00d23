"""The first release's run folders, and the models saved from them, open in this one."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from released import RELEASE, agents_moves, copy_of, models_moves, recorded, trained_agent, training_parts
from safetensors.numpy import load_file
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from support import curve, files

from agents.evaluate import evaluate
from agents.logger import RunLogger
from agents.registry import load_agent
from agents.train import resume, train
from general_env import make_game

RUNS = recorded("folders.json")
MODELS = recorded("models.json")


def summary(folder):
    return json.loads((folder / "summary.json").read_text(encoding="utf-8"))


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module", params=RUNS)
def resumed(request, tmp_path_factory):
    """A stopped run is carried on to its end, and a finished one is extended."""
    run = request.param
    folder = copy_of(f"folders/{run}", tmp_path_factory.mktemp("resumed") / run)
    overrides = {"total_steps": RUNS[run]["end"]} if run.startswith("finished") else {}
    return resume(folder, overrides=overrides, **training_parts(run))


@pytest.mark.parametrize("run", RUNS)
def test_an_agent_makes_the_same_moves_and_its_folder_stays_as_it_is(run):
    before = files(folder := copy_of(f"folders/{run}", run))
    assert agents_moves(trained_agent(folder)) == RUNS[run]["moves"]
    assert files(folder) == before


def test_a_run_resumes_and_finishes(resumed):
    then, scores = RUNS[resumed.name], curve(resumed, "eval/mean_score")
    assert summary(resumed)["steps"] == then["end"]
    assert [step for step, _ in scores] == then["resumed_curve_steps"]
    assert [list(point) for point in scores[:-1]] == then["stored_curve"]
    assert len(agents_moves(trained_agent(resumed))) == len(then["moves"])
    now, stored = (load_file(folder / "model.safetensors") for folder in (resumed, RELEASE / "folders" / resumed.name))
    assert any((now[name] != stored[name]).any() for name in stored)


def test_a_resumed_run_reaches_the_weights_that_the_release_did(resumed):
    """So the optimiser, the games under way, the buffer and the generators all came back.

    The tolerance is for other processors. A training loop that draws its random numbers differently fails here.
    """
    now, then = load_file(resumed / "model.safetensors"), load_file(RELEASE / f"resumed/{resumed.name}.safetensors")
    assert now.keys() == then.keys()
    for name in then:
        np.testing.assert_allclose(now[name], then[name], rtol=0, atol=1e-4, err_msg=name)


@pytest.mark.parametrize("run", ["finished-ppo", "finished-dqn"])
def test_a_finished_run_scores_as_it_did_and_is_left_alone(run, command):
    before = files(folder := copy_of(f"folders/{run}", run))
    assert evaluate(folder, games=2).exact == pytest.approx(summary(folder)["results"]["eval/mean_score"], abs=0.01)
    status, output, _ = command("train", "--resume", folder)
    assert (status, "already finished" in output) == (0, True)
    assert files(folder) == before


def test_a_damaged_model_falls_back_to_the_checkpoint():
    folder = copy_of("folders/dqn", "dqn")
    (folder / "model.safetensors").write_bytes(b"")
    assert agents_moves(load_agent(folder)) == RUNS["dqn"]["moves"]


def test_a_report_holds_the_same_figures_and_changes_no_folder(command):
    before = files(copy_of("folders", "folders"))
    assert command("report", "folders")[0] == 0
    assert files("folders") == before
    for table in ("runs.csv", "curves.csv", "results.csv"):
        then = rows(RELEASE / "report" / table)
        now = [{column: row[column] for column in then[0]} for row in rows(f"report/{table}")]
        assert sorted(now, key=str) == sorted(then, key=str)


def test_old_and_new_runs_of_one_setting_report_together(command):
    old = copy_of("folders/finished-ppo", "runs/trained/seed-0")
    train(old / "config.yaml", overrides={"seed": 1}, out="runs/trained/seed-1")
    settings = summary(copy_of("folders/logger", "runs/logged/seed-0"))["settings"] | {"seed": 1}
    with RunLogger(rules={"rolls": 2}, out="runs/logged/seed-1", settings=settings) as log:
        log.evaluate(100, "greedy")
    assert command("report", "runs")[0] == 0
    pooled = {row["setting"]: row["runs"] for row in rows("report/results.csv") if row["runs"]}
    assert pooled == {"logged": "2", "trained": "2"}


def test_a_new_run_starts_from_an_old_one_and_plays_against_it():
    before = files(old := copy_of("folders/duel", "old"))
    new = train(old / "config.yaml", overrides={"init_from": "old", "env.opponent": "old", "total_steps": 64})
    for copy in ("init_from", "opponent"):
        assert agents_moves(load_agent(new / copy)) == RUNS["duel"]["moves"]
    assert files(old) == before


@pytest.mark.parametrize("run", MODELS)
def test_a_saved_model_loads_and_makes_the_same_moves(run):
    """Its pickles name our classes, and hold a game and a config."""
    stored = summary(RELEASE / "folders" / run)
    model = {"ppo": MaskablePPO, "dqn": DQN}[stored["algo"]].load(RELEASE / f"models/{run}.zip")
    assert models_moves(model, make_game(stored["env"], rules=stored["rules"])) == MODELS[run]


def test_a_saved_dqn_model_plays_as_an_agent():
    agent = load_agent(f"sb3:{RELEASE}/models/finished-dqn.zip", "General-v0", rules={"rolls": 2})
    assert agents_moves(agent) == RUNS["finished-dqn"]["moves"]
