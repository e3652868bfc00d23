"""Learning curves by steps and by seconds, with a band over the seeds."""

import textwrap
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FormatStrFormatter

from agents.studies.comparisons import Comparison, Run
from agents.studies.report_tables import main_measure
from agents.studies.statistics import interquartile_mean
from agents.system.console import printable

_LOST = "eval/points_lost"
_STYLES = ("-", "--", "-.")  # The colours repeat after ten settings.


def draw_curves(comparison: Comparison, path: Path) -> None:
    solved = any(_LOST in run.results for runs in comparison.settings.values() for run in runs)
    measures = [
        main_measure(comparison),
        (_LOST, "points lost per game") if solved else ("eval/mean_score", "mean score"),
    ]
    with matplotlib.rc_context({"text.parse_math": False}):  # Names stay text.
        figure = Figure(figsize=(12, 7.5), layout="constrained")
        figure.suptitle(textwrap.fill(comparison.title, 120))
        for panels, (tag, name) in zip(figure.subplots(2, 2, sharey="row"), measures, strict=True):
            for panel, by_seconds in zip(panels, (False, True), strict=True):
                lines = [
                    _draw_setting(panel, runs, tag, by_seconds, f"C{number % 10}", _STYLES[number // 10 % len(_STYLES)])
                    for number, runs in enumerate(comparison.settings.values())
                ]
                _draw_frame(panel, comparison, tag, by_seconds)
            panels[0].set_ylabel(name)
        labels = [textwrap.fill(f"{printable(label)} ({len(runs)})", 45) for label, runs in comparison.settings.items()]
        figure.legend(lines, labels, loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(path, dpi=110)


def _draw_setting(panel: Axes, runs: list[Run], tag: str, by_seconds: bool, colour: str, style: str) -> Line2D:
    """The interquartile mean, in a band from the worst seed to the best, at the steps that all have reached."""
    runs = [run for run in runs if run.finished] or runs
    runs = [run for run in runs if run.curves] or runs
    steps = min((sorted(run.curves.get(tag, [0])) for run in runs), key=max)
    steps = [step for step in steps if all(min(run.curves.get(tag, [0])) <= step for run in runs)] or steps[-1:]
    values = _at(steps, runs, tag)
    x = _at(steps, runs, "time/seconds").mean(axis=1) if by_seconds else np.array(steps)
    panel.fill_between(x, values.min(axis=1), values.max(axis=1), color=colour, alpha=0.2, linewidth=0)
    return panel.plot(x, interquartile_mean(values), style, color=colour, marker="o", markersize=3, markevery=[-1])[0]


def _at(steps: list[int], runs: list[Run], tag: str) -> np.ndarray:
    """(steps, runs), and NaN for a run without that curve."""
    curves = [np.array(sorted(run.curves.get(tag, {0: np.nan}).items())).T for run in runs]
    return np.stack([np.interp(steps, *curve) for curve in curves], axis=1)


def _draw_frame(panel: Axes, comparison: Comparison, tag: str, by_seconds: bool) -> None:
    if tag == _LOST:
        panel.set_yscale("log")
        panel.yaxis.set_major_formatter(FormatStrFormatter("%g"))
        panel.yaxis.set_minor_formatter(FormatStrFormatter(""))
    for name, line in comparison.baselines.items():
        # Random play lies so far off that it would squash the curves, and a log scale has no place for 0.
        if name != "random" and line.get(tag):
            panel.axhline(line[tag], color="0.6", linewidth=0.8, linestyle=":", zorder=0)
            panel.text(
                1,
                line[tag],
                f" {printable(name)}",
                color="0.4",
                size=8,
                va="center",
                transform=panel.get_yaxis_transform(),
            )
    panel.set_xlabel("seconds of training" if by_seconds else "steps")
    panel.xaxis.set_major_formatter(EngFormatter(sep=""))
    panel.spines[["top", "right"]].set_visible(False)
