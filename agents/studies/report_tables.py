"""A comparison's tables, and writing them as Markdown and CSV so that names stay text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from agents.games.kit import RIVALS
from agents.studies.comparisons import Comparison, Run
from agents.studies.statistics import chance_of_beating, interquartile_mean, mean_interval
from agents.system.console import printable

Table = list[list[Any]]  # The first row holds the headings.


def main_measure(comparison: Comparison) -> tuple[str, str]:
    """The tag by which settings are ranked, and its name."""
    if comparison.players > 1:
        results = next(iter(comparison.settings.values()))[0].results
        rival = next((name for name in RIVALS if f"eval/share/{name}" in results), RIVALS[0])
        return f"eval/share/{rival}", f"share of wins against {rival}"
    if "eval/percent_of_optimum" in next(iter(comparison.settings.values()))[0].results:
        return "eval/percent_of_optimum", "percent of optimum"
    return "eval/mean_score", "mean score"


def final_values(comparison: Comparison, tag: str) -> dict[str, np.ndarray]:
    """By setting, from its finished runs."""
    values = {
        label: [run.results.get(tag) for run in runs if run.finished] for label, runs in comparison.settings.items()
    }
    return {label: np.array(found, float) for label, found in values.items() if found}


def results(comparison: Comparison) -> Table:
    tag = main_measure(comparison)[0]
    lost, rows = final_values(comparison, "eval/points_lost"), Table()
    for label, values in sorted(final_values(comparison, tag).items(), key=lambda item: -interquartile_mean(item[1])):
        runs = [run.summary for run in comparison.settings[label] if run.finished]
        middle, spread = float(interquartile_mean(values)), values.std(ddof=1) if len(values) > 1 else None
        effort = (round(float(np.mean([run[key] for run in runs]))) for key in ("steps", "seconds"))
        interval = mean_interval(values) or (None, None)
        points_lost = None if np.isnan(lost[label]).any() else lost[label].mean()
        rows.append([label, len(values), middle, values.mean(), *interval, spread, points_lost, *effort])
    for name, line in comparison.baselines.items():
        if tag in line:
            rows.append(
                [f"{name} (baseline)", None, None, line[tag], *[None] * 3, line.get("eval/points_lost"), None, None]
            )
    headings = "setting", "runs", "IQM", "mean", "95% low", "95% high", "deviation", "points lost", "steps", "seconds"
    return [list(headings), *rows]


def chances(comparison: Comparison) -> Table:
    values = final_values(comparison, main_measure(comparison)[0])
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
    rows = (
        [
            game,
            label,
            str(run.path),
            run.seed,
            run.finished,
            run.summary["steps"],
            run.summary["seconds"],
            *map(run.results.get, tags),
        ]
        for game, label, run in runs
    )
    return [["game", "setting", "run", "seed", "finished", "steps", "seconds", *tags], *rows]


def all_curves(comparisons: Sequence[Comparison]) -> Table:
    rows: Table = [["game", "setting", "run", "tag", "step", "seconds", "value"]]
    for game, label, run in _labelled_runs(comparisons):
        seconds = run.curves.get("time/seconds", {})
        for tag in (tag for tag in run.curves if tag.startswith("eval/")):
            rows += (
                [game, label, str(run.path), tag, step, seconds.get(step), value]
                for step, value in run.curves[tag].items()
            )
    return rows


def as_markdown(table: Table) -> str:
    lines = ["| " + " | ".join(map(_markdown_cell, row)) + " |" for row in table]
    return "\n".join([lines[0], "|---" * len(table[0]) + "|", *lines[1:]])


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!#]", lambda mark: f"\\{mark[0]}", " ".join(printable(text).split()))


def as_csv(table: Table) -> str:
    """A spreadsheet would run a cell that starts like a formula, so such text gets an apostrophe."""
    text = io.StringIO()
    guarded = (
        [f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell for cell in row]
        for row in table
    )
    csv.writer(text).writerows(guarded)
    return "\ufeff" + text.getvalue()  # The mark tells Excel that this is UTF-8.


def _markdown_cell(cell: object) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.3f}"
    return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else markdown_text(str(cell))


def _labelled_runs(comparisons: Sequence[Comparison]) -> Iterable[tuple[str, str, Run]]:
    return ((game.title, label, run) for game in comparisons for label, runs in game.settings.items() for run in runs)
