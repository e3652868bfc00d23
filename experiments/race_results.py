"""A race's table and picture."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from agents.studies.comparisons import Comparison, Run
from agents.system.console import say, show_table

_GOAL = 99.5
_PERCENT = "eval/percent_of_optimum"


def show_race(entrants: Mapping[str, Comparison], yardstick: str) -> None:
    allowed, rows = np.median([run.summary["seconds"] for run in _runs(entrants[yardstick])]), []
    for name, entrant in entrants.items():
        runs = _runs(entrant)
        finals = [_curve(run)[1][-1] for run in runs]
        seconds, speed = np.median(
            [(run.summary["seconds"], run.summary["steps"] / run.summary["seconds"]) for run in runs], axis=0
        )
        to_goal = np.median([_seconds_to_goal(run) for run in runs])
        reached = [f"{to_goal:.1f}", f"{to_goal / allowed:.2f}"] if np.isfinite(to_goal) else ["", ""]
        rows.append(
            [name, f"{np.median(finals):.2f}%", f"{min(finals):.2f}%", f"{speed:,.0f}", f"{seconds:.0f}", *reached]
        )
    say(
        f"Medians over the seeds. The last column is the time to {_GOAL}%, as a share of the {yardstick}'s whole run.\n"
    )
    show_table(["", "final score", "worst seed", "steps a second", "seconds", f"seconds to {_GOAL}%", "share"], rows)


def draw_race(entrants: Mapping[str, Comparison], path: Path) -> None:
    """The gap to the optimum on a log scale, labelled as the score. A band runs from the worst seed to the best."""
    figure = Figure(figsize=(9, 5), layout="constrained")
    panel = figure.subplots()
    for name, entrant in entrants.items():
        curves = [_curve(run) for run in _runs(entrant)]
        shares = np.linspace(0, 1, max(len(seconds) for seconds, _ in curves))
        # Seeds are lined up by the share of the run that is done, so that all end together.
        aligned = [[np.interp(shares, np.linspace(0, 1, len(part)), part) for part in curve] for curve in curves]
        seconds, percents = np.swapaxes(aligned, 0, 1)
        x, gaps = np.median(seconds, axis=0), 100 - percents
        (line,) = panel.plot(x, np.median(gaps, axis=0), marker="o", markevery=[-1], label=name)
        panel.fill_between(x, gaps.min(axis=0), gaps.max(axis=0), color=line.get_color(), alpha=0.2, linewidth=0)
    baselines = {name: line[_PERCENT] for name, line in next(iter(entrants.values())).baselines.items()}
    for name, percent in (baselines | {f"{_GOAL}%": _GOAL}).items():
        if percent < 99.99:  # The optimum itself has no place on this scale.
            panel.axhline(100 - percent, color="0.6", linewidth=0.8, linestyle=":", zorder=0)
            panel.text(1, 100 - percent, f" {name}", color="0.4", va="center", transform=panel.get_yaxis_transform())
    panel.set(yscale="log", ylim=(100, 0.1), xlim=(0, None))
    panel.set(xlabel="seconds of training on one thread", ylabel="score, of the optimum")
    ticks = (0, 50, 80, 90, 95, 98, 99, 99.5, 99.8, 99.9)
    panel.set_yticks([100 - tick for tick in ticks], [f"{tick}%" for tick in ticks])
    panel.minorticks_off()
    panel.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(entrants), frameon=False)
    figure.savefig(path, dpi=110)
    say(f"\nThe picture is {path}")


def _runs(entrant: Comparison) -> list[Run]:
    (runs,) = entrant.settings.values()
    return runs


def _curve(run: Run) -> tuple[np.ndarray, np.ndarray]:
    """The seconds and the percentage of the optimum at each evaluation."""
    steps, percents = np.transpose(sorted(run.curves[_PERCENT].items()))
    return np.interp(steps, *np.transpose(sorted(({0: 0.0} | run.curves["time/seconds"]).items()))), percents


def _seconds_to_goal(run: Run) -> float:
    """At the first evaluation from which none falls short again, so that a lucky estimate does not count."""
    seconds, percents = _curve(run)
    holds = np.minimum.accumulate(percents[::-1])[::-1] >= _GOAL
    return seconds[holds].min(initial=np.inf)
