"""A comparison's measures and tables."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from agents.games.kit import RIVALS
from agents.studies.comparisons import Comparison, Run
from agents.studies.statistics import chance_of_beating, interquartile_mean, mean_interval
from agents.system.markup import Table
from agents.training.rivals import POOL

MOST_SHOWN = 10  # The settings that get a colour in the plots, and a place in the table of chances.
OWN_OPPONENT = "against own opponent"
_STATISTICS = ("runs", "IQM", "mean", "95% low", "95% high", "deviation")


class Measure(NamedTuple):
    tag: str
    name: str


def main_measure(comparison: Comparison) -> Measure:
    """What the settings are ranked by: what they were trained for or, if that differs, play against the usual rival."""
    first = comparison.runs[0]
    if comparison.players == 1:
        if "eval/percent_of_optimum" in first.results:
            return Measure("eval/percent_of_optimum", "percent of optimum")
        return Measure("eval/mean_score", "mean score")
    kind = "winnings" if comparison.stakes else "share"
    rival = next((name for name in RIVALS if f"eval/{kind}/{name}" in first.results), RIVALS[0])
    # An earlier release scored its baselines against the usual rival alone, so a report of its runs keeps to that.
    if comparison.has_one_objective and first.objective and any("objective" in run.summary for run in comparison.runs):
        rival = first.objective_tag.rpartition("/")[2]
    words = "mean winnings" if comparison.stakes else "share of wins"
    return Measure(f"eval/{kind}/{rival}", f"{words} against {'the pool' if rival == POOL else rival}")


def final_values(comparison: Comparison, tag: str) -> dict[str, np.ndarray]:
    """By setting, from its finished runs."""
    values = {
        label: [run.results.get(tag) for run in runs if run.finished] for label, runs in comparison.settings.items()
    }
    return {label: np.array(found, float) for label, found in values.items() if found}


def ranking(comparison: Comparison) -> list[str]:
    """The settings, best first. Those without a finished run come last."""
    values = final_values(comparison, main_measure(comparison).tag)
    return [
        *sorted(values, key=lambda label: -interquartile_mean(values[label])),
        *(label for label in comparison.settings if label not in values),
    ]


def results(comparison: Comparison) -> Table:
    """A row for each setting and each baseline. Every comparison has the same columns, of which some may be empty."""
    tag, losses = main_measure(comparison).tag, ("eval/points_lost", "eval/exploitability")
    finals, rows = final_values(comparison, tag), Table()
    for label in (label for label in ranking(comparison) if label in finals):
        runs, values = [run for run in comparison.settings[label] if run.finished], finals[label]
        middle, spread = float(interquartile_mean(values)), values.std(ddof=1) if len(values) > 1 else None
        statistics = len(values), middle, values.mean(), *(mean_interval(values) or (None, None)), spread
        lost, exploitability = (_mean(run.results.get(loss) for run in runs) for loss in losses)
        effort = (round(float(np.mean([run.summary[key] for run in runs]))) for key in ("steps", "seconds"))
        own = _mean(run.results.get(run.objective_tag) for run in runs)
        rows.append([label, *statistics, lost, *effort, exploitability, None if comparison.has_one_objective else own])
    for name, line in comparison.baselines.items():
        if tag in line:
            lost, exploitability = map(line.get, losses)
            rows.append(
                [f"{name} (baseline)", None, None, line[tag], *[None] * 3, lost, None, None, exploitability, None]
            )
    return [["setting", *_STATISTICS, "points lost", "steps", "seconds", "exploitability", OWN_OPPONENT], *rows]


def without_empty_columns(table: Table) -> Table:
    kept = [index for index in range(len(table[0])) if not index or any(row[index] is not None for row in table[1:])]
    return [[row[index] for index in kept] for row in table]


def chances(comparison: Comparison) -> Table:
    """For the best settings: the probability that a run of the row's beats a run of the column's."""
    finals, best = final_values(comparison, main_measure(comparison).tag), ranking(comparison)[:MOST_SHOWN]
    values = {label: own for label, own in finals.items() if label in best}
    rows = ([a, *(None if a == b else chance_of_beating(values[a], values[b]) for b in values)] for a in values)
    return [["setting", *values], *rows]


def differences(comparison: Comparison) -> Table:
    keys = comparison.differences
    return [
        ["setting", *keys],
        *([label, *map(runs[0].settings.get, keys)] for label, runs in comparison.settings.items()),
    ]


def all_runs(comparisons: Sequence[Comparison]) -> Table:
    runs = list(_labelled_runs(comparisons))
    tags = sorted({tag for *_, run in runs for tag in run.results})
    rows: Table = [["game", "setting", "run", "seed", "finished", "steps", "seconds", *tags, "trained with"]]
    for game, label, run in runs:
        effort = run.summary["steps"], run.summary["seconds"]
        rows.append(
            [game, label, str(run.path), run.seed, run.finished, *effort, *map(run.results.get, tags), run.compute]
        )
    return rows


def all_curves(comparisons: Sequence[Comparison]) -> Table:
    rows: Table = [["game", "setting", "run", "tag", "step", "seconds", "value"]]
    for game, label, run in _labelled_runs(comparisons):
        seconds = run.curves.get("time/seconds", {})
        for tag, points in run.curves.items():
            if tag != "time/seconds":
                rows += ([game, label, str(run.path), tag, step, seconds.get(step), points[step]] for step in points)
    return rows


def _mean(values: Iterable[float | None]) -> float | None:
    """None unless every run has the figure."""
    mean = float(np.array(list(values), float).mean())
    return None if np.isnan(mean) else mean


def _labelled_runs(comparisons: Sequence[Comparison]) -> Iterable[tuple[str, str, Run]]:
    return ((game.title, label, run) for game in comparisons for label, runs in game.settings.items() for run in runs)
