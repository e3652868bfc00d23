import contextlib
import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import curve

from agents.logger import RunLogger
from agents.studies.statistics import chance_of_beating, interquartile_mean, mean_interval

HOSTILE = "=SUM(A1)|<b>$\\frac$_[x](y)"


def log(out, percent, **settings):
    with RunLogger(rules={"rolls": 2}, out=out, settings=settings) as logger:
        for step, share in ((100, 0.5), (200, 1)):
            curves = {
                "eval/mean_score": percent,
                "eval/percent_of_optimum": percent * share,
                "eval/points_lost": 100 - percent,
            }
            logger.record(step, curves | {"time/seconds": step / 10})


def rows(name):
    with Path("report", name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_statistics_by_hand():
    assert interquartile_mean(np.array([100, 1, 2, 3, 4, 5, 6, -50])) == 3.5
    assert chance_of_beating(np.array([1, 2]), np.array([0, 2])) == (1 + 0 + 1 + 0.5) / 4
    assert mean_interval(np.array([1.0, 3.0])) == pytest.approx((2 - 12.706, 2 + 12.706), abs=1e-3)
    assert mean_interval(np.array([5.0, 5.0])) == (5, 5)
    assert mean_interval(np.array([1.0])) is None


@pytest.mark.parametrize("seeds", [2, 3, 5, 10])
def test_the_interval_over_seeds_holds_the_true_mean_as_often_as_it_says(seeds):
    studies = np.random.default_rng(0).normal(99, 0.1, (2000, seeds))
    assert 0.93 <= np.mean([low <= 99 <= high for low, high in map(mean_interval, studies)]) <= 0.97


def test_a_report_groups_seeds_and_keeps_names_as_text(command, trained_run):
    for seed, percent in enumerate((10, 90, 92, 99)):
        log(f"runs/steady/seed-{seed}", percent, idea="steady", seed=seed)
    log(f"runs/{HOSTILE}", 91, idea=HOSTILE)
    log("runs/.replaced/old", 1, idea="old")
    shutil.copytree(trained_run, "runs/ours")
    Path("runs/broken").mkdir()
    Path("runs/broken/summary.json").write_text("{")

    status, _, error = command("report", "runs", "runs/steady")
    assert status == 0
    assert "broken is left out" in error
    results = {row["setting"]: row for row in rows("results.csv")}
    assert list(results)[:3] == [f"'{HOSTILE}", "steady", "ours"]
    assert [float(results["steady"][key]) for key in ("runs", "IQM", "mean", "points lost")] == [4, 91, 72.75, 27.25]
    assert [float(results["steady"][f"95% {end}"]) for end in ("low", "high")] == pytest.approx([5.9, 139.6], abs=0.05)
    assert float(results["ours"]["IQM"]) == curve(trained_run, "eval/percent_of_optimum")[-1][1]
    assert len(rows("runs.csv")) == 6
    assert {"tag": "eval/percent_of_optimum", "step": "100", "seconds": "10.0", "value": "45.5"}.items() <= rows(
        "curves.csv"
    )[2].items()
    page = Path("report/report.md").read_text(encoding="utf-8")
    assert "## General-v0 for 1 player (rolls 2)" in page
    assert r"| =SUM(A1)\|\<b\>\$\\frac\$\_\[x\](y) |  | 1.000 | 0.500 |" in page
    assert "| steady | steady |" in page
    assert Image.open("report/curves-1.png").width > 1000


@pytest.mark.parametrize("folder", ["none", "."])
def test_a_folder_without_runs_is_refused(command, folder):
    status, _, error = command("report", folder)
    assert (status, Path("report").exists()) == (2, False)
    assert "there is no run folder in" in error


def test_a_repeated_seed_counts_once_and_own_runs_merge_only_by_their_settings(command, trained_run):
    for name in ("first", "again"):
        shutil.copytree(trained_run, f"runs/{name}")
    for name in ("mine", "other", "crashed"):
        with contextlib.suppress(ZeroDivisionError), RunLogger(rules={"rolls": 2}, out=f"runs/{name}") as log:
            log.evaluate(10, "greedy")
            log.record(10, {"ratio": 1 / (name != "crashed")})
    assert "no further sample" in command("report", "runs")[2]
    rows = csv.DictReader(Path("report/results.csv").read_text("utf-8-sig").splitlines())
    assert {row["setting"]: row["runs"] for row in rows if row["runs"]} == dict.fromkeys(
        ("again", "mine", "other"), "1"
    )
