"""metrics.jsonl: it has what TensorBoard has, and reports read it."""

import json
import math
import shutil
from pathlib import Path

import pytest
from support import board, curve, python
from support.runs import logged, own_config, report_rows, train_in_two_parts

from agents.logger import RunLogger
from agents.train import resume, train

pytestmark = pytest.mark.usefixtures("short_evaluations", "no_plots")
CONFIG = own_config("ppo", evaluation={"steps": 256, "games": 4})


def test_it_has_one_line_for_each_step_with_all_of_tensorboards_curves():
    run = train_in_two_parts(CONFIG, 256)
    rows = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
    assert [row["step"] for row in rows] == [0, 128, 256, 384, 512]
    assert {tag for row in rows for tag in row} == {"step", *board(run).Tags()["scalars"]}
    for tag in board(run).Tags()["scalars"]:
        assert logged(run, tag) == pytest.approx(dict(curve(run, tag)))


def test_a_report_needs_no_event_file(command):
    run = train(CONFIG, out="run")
    command("report", run)
    whole = [report_rows(name) for name in ("results.csv", "curves.csv")]
    shutil.rmtree(run / "baselines")
    next(run.glob("events.*")).unlink()
    assert command("report", run)[2] == ""
    assert [report_rows(name) for name in ("results.csv", "curves.csv")] == whole


@pytest.mark.parametrize("events_too", [False, True])
def test_a_resume_mends_a_cut_file_from_the_events_or_else_a_report_says_that_the_curves_are_lost(command, events_too):
    run = train(CONFIG, out="run")
    for file in [run / "metrics.jsonl", *run.glob("events.*")][: 1 + events_too]:
        file.write_bytes(file.read_bytes()[:1000])
    resume(run, overrides={"total_steps": 640})
    assert ("The run's curves are left out" in command("report", run)[2]) == events_too
    assert list(logged(run, "eval/mean_score")) == ([640] if events_too else [0, 256, 512, 640])


def test_a_loop_of_ones_own_writes_it_too_and_it_stays_json():
    with RunLogger(rules="mini", out="run") as log:
        log.record(5, {"own/loss": math.nan})
        log.record(5, {"own/rate": 2})
        log.record(9, {"own/loss": 1})
    lines = Path("run/metrics.jsonl").read_text().splitlines()
    assert lines == ['{"step": 5, "own/loss": null, "own/rate": 2.0}', '{"step": 9, "own/loss": 1.0}']


def test_training_and_playing_import_no_stable_baselines3():
    script = f"""
import sys
from agents.plugins import LearningRule
from agents.registry import load_agent
from agents.evaluate import evaluate
from agents.train import train
evaluate(load_agent(train({own_config("dqn", env={"rules": {"rolls": 1}})})), games=2)
print([name for name in ("stable_baselines3", "sb3_contrib", "torch") if name in sys.modules])
"""
    assert python("-c", script).stdout == "['torch']\n"
