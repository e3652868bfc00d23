"""What a report draws and writes, and what it leaves alone."""

import json
from pathlib import Path

import pytest
from released import copy_of
from support import files
from support.runs import edit_summary, report_rows

from agents.logger import RunLogger


def log(out, lost=1.0, *, rolls=2, more=(), **settings):
    with RunLogger(rules={"rolls": rolls}, out=out, settings=settings) as logger:
        for step in (100, 200):
            curves = {"eval/mean_score": 100 - lost, "eval/points_lost": lost + 0.1 / step, "time/seconds": step / 10}
            logger.record(step, curves | dict.fromkeys(more, step))


@pytest.fixture
def figures(monkeypatch):
    """The figures that the report draws. They are laid out, and not saved."""
    drawn = {}
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda figure, *_, **__: drawn.setdefault(figure))
    return drawn


def test_it_has_vector_figures_a_latex_table_and_the_users_own_curves(command):
    for seed in range(2):
        log(f"runs/50%_of_{{it}}/seed-{seed}", 1 + seed / 10, more=["my/surprise"], seed=seed, idea=1)
    assert command("report", "runs")[0] == 0
    for name in ("curves-1", "own-curves-1"):
        pdf = Path(f"report/{name}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"/Subtype /Image" not in pdf and b"/Type3" not in pdf
    assert r"50\%\_of\_\{it\} & $2$ & $98.950$ & $98.950$" in Path("report/results-1.tex").read_text()
    assert [row["value"] for row in report_rows("curves.csv") if row["tag"] == "my/surprise"] == ["100.0", "200.0"] * 2


def test_any_curve_can_be_asked_for(command, trained_run, figures):
    assert command("report", trained_run, "--curves", "train/*_loss,rollout/ep_len_mean")[0] == 0
    assert len(list(figures)[1].axes) == 4
    assert "has a curve 'train/los'" in command("report", trained_run, "--curves", "train/los")[2]


def test_the_legend_names_the_best_settings_and_a_narrow_axis_has_numbers(command, figures):
    for number in range(14):
        log(f"runs/idea-{number}", 2.9 - number / 20, idea=number)
    command("report", "runs")
    (figure,) = figures
    labels = [text.get_text() for text in figure.legends[0].texts]
    assert (len(labels), labels[0], labels[-1]) == (11, "idea-13 (1 run)", "4 more, which end lower")
    low, high = figure.axes[2].get_ylim()
    assert sum(low <= tick <= high for tick in figure.axes[2].get_yticks()) >= 3


@pytest.mark.parametrize("length", [30, 50, 200])
def test_the_legend_stays_on_the_page(command, figures, length):
    for number in range(2):
        log(f"runs/{number:0{length}}", idea=number)
    command("report", "runs")
    (figure,) = figures
    figure.draw_without_rendering()
    assert figure.legends[0].get_window_extent().width < figure.bbox.width


def test_seconds_in_different_precisions_are_marked(command, no_plots):
    for precision in ("float32", "bfloat16"):
        log(f"runs/{precision}", idea=precision)
        edit_summary(f"runs/{precision}", device="cpu", precision=precision)
    assert "not like for like, since the runs differ: cpu, bfloat16; cpu, float32" in command("report", "runs")[2]
    assert "not like for like" in Path("report/report.md").read_text()


@pytest.mark.parametrize("edited", [False, True])
def test_it_replaces_no_file_of_the_users(command, figures, edited):
    log("runs/a", idea=1)
    if edited:
        command("report", "runs")
    Path("report").mkdir(exist_ok=True)
    Path("report/results.csv").write_text("my,own\n")
    before = files("report")
    status, _, error = command("report", "runs")
    assert (status, "results.csv is there already" in error, files("report")) == (2, True, before)


def test_it_clears_away_its_own_stale_files_and_nothing_else(command, figures):
    log("runs/a", idea=1)
    log("runs/b", rolls=1, idea=1)
    command("report", "runs")
    Path("report/curves-7.png").write_text("mine")
    assert command("report", "runs/a")[0] == 0
    assert sorted(path.name for path in Path("report").glob("*-[2-9].*")) == ["curves-7.png"]


def test_it_replaces_the_report_of_an_earlier_release(command, figures):
    log("runs/a", idea=1)
    copy_of("report", "report", "1.1")
    Path("report/report.md").write_text("# Runs compared\n\n![Learning curves](curves-2.png)\n")
    Path("report/curves-2.png").write_text("a picture")
    assert command("report", "runs")[0] == 0
    assert not Path("report/curves-2.png").exists()
    assert "results.csv" in json.loads(Path("report/.report.json").read_text())
