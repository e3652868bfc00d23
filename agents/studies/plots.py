"""Learning curves with a band over the seeds, sized for the width of a paper's page."""

import io
import itertools
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FormatStrFormatter, LogLocator, MaxNLocator, NullLocator

from agents.studies.comparisons import Comparison, Run
from agents.studies.report_tables import MOST_SHOWN, Measure, main_measure, ranking
from agents.studies.statistics import interquartile_mean
from agents.system.console import printable

Pictures = dict[str, bytes]  # By the ending of their files' names.

_LOSSES = (Measure("eval/points_lost", "points lost per game"), Measure("eval/exploitability", "exploitability"))
_WIDTH, _ROW_HEIGHT, _LEGEND_LINE = 7.0, 2.1, 0.15  # Inches.
_NAME_HEIGHT = 0.07  # As a share of a panel's.
_LEGEND_WIDTH = 84  # Characters, even if they are all digits.
_STYLE: Any = {"font.size": 8, "text.parse_math": False, "pdf.fonttype": 42}  # Names stay text, and so does a PDF's.
_OTHERS: dict[str, Any] = {"color": "0.8", "linewidth": 0.5, "zorder": 1}


def draw_curves(comparison: Comparison) -> Pictures:
    """The main measure and the distance from perfect play, each by steps and by seconds."""
    found = (loss for loss in _LOSSES if any(loss.tag in run.results for run in comparison.runs))
    measures = dict.fromkeys([main_measure(comparison), next(found, Measure("eval/mean_score", "mean score"))])
    return _draw(comparison, list(itertools.product(measures, (False, True))), share_rows=True)


def draw_own_curves(comparison: Comparison, tags: Sequence[str]) -> Pictures:
    return _draw(comparison, [(Measure(tag, printable(tag)), False) for tag in tags], share_rows=False)


def _draw(comparison: Comparison, panels: Sequence[tuple[Measure, bool]], share_rows: bool) -> Pictures:
    """Each panel is a measure, and whether it goes by seconds."""
    with matplotlib.rc_context(_STYLE):
        ranked, rows = ranking(comparison), -(-len(panels) // 2)
        looks = [{"color": f"C{place}"} if place < MOST_SHOWN else _OTHERS for place in range(len(ranked))]
        labels = _legend_labels(comparison, ranked)
        columns = 2 if all(len(label) <= _LEGEND_WIDTH // 2 for label in labels) else 1
        legend_height = _LEGEND_LINE * sum(1 + label.count("\n") for label in labels) / columns
        figure = Figure(figsize=(_WIDTH, 0.5 + rows * _ROW_HEIGHT + legend_height), layout="constrained")
        figure.suptitle(textwrap.fill(printable(comparison.title), 110), size=9)
        grid = figure.subplots(rows, min(len(panels), 2), sharey="row" if share_rows else False, squeeze=False).ravel()
        for axes, (measure, by_seconds) in zip(grid, panels, strict=False):
            for label, look in zip(ranked, looks, strict=True):
                _draw_setting(axes, comparison.settings[label], measure.tag, by_seconds, look)
            _draw_frame(axes, comparison, measure, by_seconds)
        for axes in grid[len(panels) :]:
            axes.remove()
        handles = [Line2D([], [], **look) for look in looks[: len(labels)]]
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
        figure.savefig(png := io.BytesIO(), format="png", dpi=200)
        figure.set_layout_engine("none")  # It is laid out now.
        figure.savefig(pdf := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
    return {"png": png.getvalue(), "pdf": pdf.getvalue()}


def _legend_labels(comparison: Comparison, ranked: Sequence[str]) -> list[str]:
    """The best settings with their numbers of runs, and one entry for all the others."""
    labels = []
    for label in ranked[:MOST_SHOWN]:
        runs = comparison.settings[label]
        computes = sorted({run.compute for run in runs if run.compute}) if len(comparison.computes) > 1 else []
        details = "; ".join([f"{len(runs)} run{'s' * (len(runs) > 1)}", *computes])
        labels.append(textwrap.fill(f"{printable(label)} ({details})", _LEGEND_WIDTH))
    others = len(ranked) - MOST_SHOWN
    return [*labels, f"{others} more, which end lower"] if others > 0 else labels


def _draw_setting(axes: Axes, runs: list[Run], tag: str, by_seconds: bool, look: dict[str, Any]) -> None:
    """The interquartile mean, in a band from the worst seed to the best, at the steps that all have reached."""
    runs = [run for run in runs if run.finished] or runs
    if not (runs := [run for run in runs if tag in run.curves]):
        return
    steps = min((sorted(run.curves[tag]) for run in runs), key=max)
    steps = [step for step in steps if all(min(run.curves[tag]) <= step for run in runs)] or steps[-1:]
    values = _at(steps, runs, tag)
    x = _at(steps, runs, "time/seconds").mean(axis=1) if by_seconds else np.array(steps)
    if look is _OTHERS:
        axes.plot(x, interquartile_mean(values), **look)
        return
    axes.fill_between(x, values.min(axis=1), values.max(axis=1), alpha=0.2, linewidth=0, **look)
    axes.plot(x, interquartile_mean(values), linewidth=1.2, marker="o", markersize=2.5, markevery=[-1], **look)


def _at(steps: list[int], runs: list[Run], tag: str) -> np.ndarray:
    """(steps, runs), and NaN for a run without that curve."""
    curves = [np.array(sorted(run.curves.get(tag, {0: np.nan}).items())).T for run in runs]
    return np.stack([np.interp(steps, *curve) for curve in curves], axis=1)


def _draw_frame(axes: Axes, comparison: Comparison, measure: Measure, by_seconds: bool) -> None:
    is_loss = measure in _LOSSES
    levels = {}
    for name, line in comparison.baselines.items():
        # Random play lies so far off that it would squash the curves, and a log scale has no place for 0.
        if name != "random" and (level := line.get(measure.tag)) is not None and (level > 0 or not is_loss):
            axes.axhline(level, color="0.5", linewidth=0.7, linestyle=":", zorder=0)
            levels[name] = level
    if is_loss and axes.dataLim.y0 > 0:
        axes.set_yscale("log")
        span = np.divide(*axes.get_ylim()[::-1])
        # Powers of ten alone would leave a narrow range without any number.
        ticks = MaxNLocator(5) if span < 8 else LogLocator(subs=(1, 2, 5) if span < 1000 else (1,), numticks=12)
        axes.yaxis.set(major_locator=ticks, minor_locator=NullLocator())
    axes.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.xaxis.set(
        major_locator=MaxNLocator(5), major_formatter=FormatStrFormatter("%g") if by_seconds else EngFormatter(sep="")
    )
    axes.set(
        xlabel="seconds of training" if by_seconds else "steps",
        ylabel="" if by_seconds else textwrap.fill(measure.name, 32),
    )
    axes.grid(axis="y", color="0.93", linewidth=0.5)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    if not axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
        _name_the_lines(axes, levels)


def _name_the_lines(axes: Axes, levels: dict[str, float]) -> None:
    """In the right margin, from the top down, and each at least a line of text below the last."""
    axes.get_ylim()  # Settles the limits.
    to_share_of_height, highest_free = axes.transScale + axes.transLimits, 1.0
    for name in sorted(levels, key=levels.__getitem__, reverse=True):
        height = min(to_share_of_height.transform((0, levels[name]))[1], highest_free)
        axes.text(1.01, height, printable(name), color="0.3", size=7, va="center", transform=axes.transAxes)
        highest_free = height - _NAME_HEIGHT
