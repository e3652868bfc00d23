"""Learning curves by steps and by seconds, with a band over the seeds."""

import textwrap
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FormatStrFormatter

from agents.console import printable
from agents.reports.runs import Comparison, Run
from agents.reports.statistics import interquartile_mean
from agents.reports.tables import main_measure

_LOST = "eval/points_lost"
_STYLES = ("-", "--", "-.")  # The colours repeat after ten settings.


def draw_curves(comparison: Comparison, path: Path) -> None:
    measures = [main_measure(comparison), (_LOST, "points lost per game")]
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
        labels = [f"{printable(label)[:60]} ({len(runs)})" for label, runs in comparison.settings.items()]
        figure.legend(lines, labels, loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(path, dpi=110)


def _draw_setting(
    panel: Axes, runs: list[Run], tag: str, by_seconds: bool, colour: str, style: str
) -> matplotlib.lines.Line2D:
    """The interquartile mean, in a band from the worst seed to the best, as far as all of them have come."""
    curves = [_points(run, tag, by_seconds) for run in runs if run.finished or not any(run.finished for run in runs)]
    curves = [(x, y) for x, y in curves if len(x)] or [(np.zeros(1), np.full(1, np.nan))]
    shortest = min(curves, key=lambda curve: curve[0][-1])[0]
    values = np.stack([np.interp(shortest, x, y) for x, y in curves], axis=-1)
    panel.fill_between(shortest, values.min(axis=1), values.max(axis=1), color=colour, alpha=0.2, linewidth=0)
    return panel.plot(
        shortest, interquartile_mean(values), style, color=colour, marker="o", markersize=3, markevery=[-1]
    )[0]


def _points(run: Run, tag: str, by_seconds: bool) -> tuple[np.ndarray, np.ndarray]:
    points, seconds = run.curves.get(tag, {}), run.curves.get("time/seconds", {})
    steps = sorted(points.keys() & seconds.keys() if by_seconds else points)
    return np.array([seconds[step] if by_seconds else step for step in steps]), np.array(
        [points[step] for step in steps]
    )


def _draw_frame(panel: Axes, comparison: Comparison, tag: str, by_seconds: bool) -> None:
    if tag == _LOST:
        panel.set_yscale("log")
        panel.yaxis.set_major_formatter(FormatStrFormatter("%g"))
        panel.yaxis.set_minor_formatter(FormatStrFormatter(""))
    levels = {
        name: line[tag] for name, line in comparison.baselines.items() if tag in line and (line[tag] or tag != _LOST)
    }
    for number, (name, level) in enumerate(sorted(levels.items(), key=lambda item: item[1])):
        panel.axhline(level, color="0.6", linewidth=0.8, linestyle=":", zorder=0)
        place = 0.02 + 0.13 * number  # Side by side, since the lines lie close.
        panel.text(
            place, level, printable(name), color="0.4", size=8, va="bottom", transform=panel.get_yaxis_transform()
        )
    panel.set_xlabel("seconds of training" if by_seconds else "steps")
    panel.xaxis.set_major_formatter(EngFormatter(sep=""))
    panel.spines[["top", "right"]].set_visible(False)
