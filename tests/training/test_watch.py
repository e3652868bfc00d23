"""TensorBoard's first screen, and the points that it needs."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit
from urllib.request import urlopen

import pytest
from support import ROOT, board, curve, weights
from support.runs import edit_summary, quick_config, report_rows, summary_of

from agents.train import resume, train
from agents.training.launch import start_run
from agents.training.opening_page import opening_page
from agents.training.plan import plan_new_run

LINES = ["baselines/greedy", "baselines/heuristic", "baselines/optimal", "baselines/random"]


pytestmark = pytest.mark.usefixtures("short_evaluations")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(quick_config(), out=tmp_path_factory.mktemp("board") / "run")


def steps(folder, tag="eval/mean_score"):
    return [step for step, _ in curve(folder, tag)]


def view(folder):
    link = json.loads(re.search(r"location.replace\((.*)\)", opening_page(Path(folder)))[1])
    return dict(parse_qsl(urlsplit(link).query))


def listed(folder):
    names = {path.parent.relative_to(folder).as_posix() for path in Path(folder).rglob("*tfevents*")}
    return sorted(filter(re.compile(view(folder)["runFilter"]).search, names))


def test_the_first_cards_are_the_score_from_step_0_and_the_points_lost(run):
    score, lost = sorted(board(run).Tags()["scalars"])[:2]
    assert steps(run) == [0, 64, 128]
    assert curve(run, score) == curve(run, "eval/mean_score")
    assert curve(run, lost) == curve(run, "eval/points_lost")[1:]
    assert curve(run / "baselines/optimal", lost) == [(0, 0), (64, 0), (128, 0)]
    assert lost not in board(run / "baselines/random").Tags()["scalars"]


def test_with_opponents_the_first_card_is_the_share_of_wins():
    duel = train(quick_config(total_steps=32, env={"opponent": "self"}))
    assert curve(duel, min(board(duel).Tags()["scalars"])) == curve(duel, "eval/share/heuristic")


def test_a_short_run_gets_ten_points_which_change_no_weight():
    often = train(quick_config(total_steps=640, evaluation={"games": 4}))
    seldom = train(quick_config(total_steps=640, evaluation={"games": 4, "steps": 1000}))
    assert (steps(often), steps(seldom)) == (list(range(0, 641, 64)), [0, 640])
    assert weights(often) == weights(seldom)
    assert summary_of(often)["config"]["evaluation"]["steps"] == 200_000


def test_the_untrained_score_is_no_result_for_a_search_or_a_report(command, run, no_plots):
    start_run(plan_new_run(quick_config()), Path("run"), until=32)
    assert (steps("run"), summary_of("run")["results"]) == ([0], {})
    assert curve(resume("run"), "eval/mean_score") == curve(run, "eval/mean_score")
    assert command("report", "run")[0] == 0
    assert {row["step"] for row in report_rows("curves.csv")} == {"64", "128"}


def test_training_says_how_to_watch_before_and_after(command):
    Path("c.json").write_text(json.dumps(quick_config(total_steps=32)))
    status, output, error = command("train", "--config", "c.json", "--out", "my run")
    assert status == 0
    for text in (output, error):
        assert "-m agents.watch 'my run'" in text
        assert "http://127.0.0.1:6006/" in text


def test_a_lone_run_is_listed_with_its_lines(run):
    assert listed(run) == [".", *LINES]
    cards = filter(re.compile(view(run)["tagFilter"]).search, board(run).Tags()["scalars"])
    assert sorted(cards) == ["at_a_glance/mean_score", "at_a_glance/points_lost"]


def test_a_study_has_an_entry_for_each_run_and_each_games_lines_once(run):
    names = ["baselines/seed-0", "baselines/seed-1", "lr=0.1+(x)/seed-0", "other game/seed-0"]
    for name in [*names, ".replaced/old/seed-0"]:
        shutil.copytree(run, f"study/{name}")
    edit_summary("study/lr=0.1+(x)/seed-0", steps=999)
    edit_summary("study/other game/seed-0", env="Wuerfelpoker-v0")
    Path("study/baselines/seed-1/summary.json").write_text("{")
    assert listed("study") == sorted(names + [f"{name}/{line}" for name in names[2:] for line in LINES])
    colours = re.compile(view("study")["runColorGroup"].removeprefix("regex:"))
    assert [colours.search(name)[2] for name in names] == ["baselines", "baselines", "lr=0.1+(x)", "other game"]
    assert {colours.search(f"{name}/{line}").groups() for name in names for line in LINES} == {("baselines", None)}


def test_a_released_run_opens_on_its_own_tags():
    run = ROOT / "tests/promises/release-1/folders/finished-ppo"
    cards = filter(re.compile(view(run)["tagFilter"]).search, board(run).Tags()["scalars"])
    assert sorted(cards) == ["eval/mean_score", "eval/points_lost"]


def test_the_page_waits_for_a_first_run_but_the_folder_must_exist(command):
    assert "No run has been evaluated yet" in opening_page(Path())
    status, _, error = command("watch")
    assert (status, error) == (2, "error: there is no folder runs\n")


def test_the_command_serves_tensorboard_on_loopback(run):
    words = [sys.executable, "-m", "agents.watch", run, "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with urlopen(address) as page, urlopen(f"{address}?smoothing=0") as tensorboard:
                assert page.read().decode() == opening_page(run)
                assert b"<tb-webapp" in tensorboard.read()
        finally:
            server.terminate()
