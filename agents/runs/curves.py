"""A run's curves, read back from metrics.jsonl or, for a run that has none, from TensorBoard's files."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np

from agents.runs.folder import BASELINES, EVENTS, METRICS
from agents.runs.metrics import Rows, read_metrics
from agents.system.console import notice

Curves = dict[str, dict[int, float]]  # By tag, then by step.

_OF_EVALUATIONS = re.compile(
    r"eval/(mean_(score|sampled|luck_free)|percent_of_optimum|points_lost|exploitability)"
    r"|eval/(share|share_luck_free|share_estimate|winnings)/.*"
    r"|(at_a_glance|box_rate|box_points)/.*|time/seconds"
)
_OF_TRAINERS = re.compile(  # Ours, and Stable-Baselines3's.
    r"time/fps|rollout/(ep_rew_mean|ep_len_mean|exploration_rate)|train/(learning_rate|n_updates|ent_coef|approx_kl"
    r"|clip_fraction|clip_range|explained_variance|((policy_gradient|policy|value|entropy)_)?loss|chances_loss/.*)"
)


def read_rows(run: Path, summary: dict[str, Any]) -> Rows | None:
    """All that the run has logged, or None if that is lost. A damaged file gets a notice."""
    if summary.get("metrics_bytes") is not None:
        rows = read_metrics(run / METRICS, summary["metrics_bytes"])
        if rows is not None:
            return rows
        if summary["metrics_bytes"]:
            notice(f"{run / METRICS} is missing or cut short. Using TensorBoard's files.")
    rows = _rows_in_events(run)
    cut = _shrunk(run, run, summary) or ([] if _match_summary(rows, summary) else _files_in(run))
    if cut:
        notice(f"{_names(cut)} is missing or cut short. The run's curves are left out, and its summary's results used.")
        return None
    return rows


def read_curves(run: Path, summary: dict[str, Any], further: Sequence[str] | None = None) -> Curves:
    """The evaluations' curves, the clock, and those whose tags match `further`. By default those are the user's own.

    Our trainer's point at step 0 is no result, and would squash the plots.
    """
    rows, is_ours = read_rows(run, summary) or {}, "algo" in summary
    tags = {tag for figures in rows.values() for tag in figures}
    if further is None:
        wanted = {
            tag for tag in tags if not (_OF_EVALUATIONS.fullmatch(tag) or (is_ours and _OF_TRAINERS.fullmatch(tag)))
        }
    else:
        wanted = {tag for tag in tags if any(fnmatchcase(tag, pattern) for pattern in further)}
    wanted |= {tag for tag in tags if tag.startswith("eval/") or tag == "time/seconds"}
    curves: Curves = {}
    for step, figures in rows.items():
        for tag, value in figures.items():
            if tag in wanted and not isinstance(value, str) and (step or not is_ours):
                curves.setdefault(tag, {})[step] = as_logged(value)
    return curves


def is_standard(tag: str) -> bool:
    """Whether every run that is evaluated has curves of this kind."""
    return bool(_OF_EVALUATIONS.fullmatch(tag))


def read_baselines(run: Path, summary: dict[str, Any]) -> tuple[dict[str, dict[str, float]], bool]:
    """The sound reference lines, by name and then by tag, and whether those are all."""
    if baselines := summary.get("baselines"):
        return {name: {tag: as_logged(value) for tag, value in line.items()} for name, line in baselines.items()}, True
    recorded = (run / name for name in summary.get("events", ()) if name.startswith(BASELINES))
    folders = sorted({*run.glob(f"{BASELINES}/*/"), *(path.parent for path in recorded)})
    found = {folder: _last_results(_rows_in_events(folder)) for folder in folders}
    tags, lines = {tag for line in found.values() for tag in line}, {}
    for folder, line in found.items():
        if cut := _shrunk(run, folder, summary) or ([] if line and line.keys() == tags else _files_in(folder)):
            notice(f"{_names(cut)} is missing or cut short, so this run gives no line for {folder.name}.")
        else:
            lines[folder.name] = line
    return lines, 0 < len(lines) == len(found)


def as_logged(value: float) -> float:
    """In single precision, as TensorBoard's files hold it, so that a report does not depend on which file it read."""
    return float(np.float32(value))


def _rows_in_events(folder: Path) -> Rows:
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator  # It is slow to import.

    if not folder.is_dir():
        return {}
    rows: Rows = {}
    events = EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()
    for tag in events.Tags()["scalars"]:
        for event in events.Scalars(tag):
            rows.setdefault(event.step, {})[tag] = event.value
    return dict(sorted(rows.items()))


def _last_results(rows: Rows) -> dict[str, float]:
    return {tag: float(value) for figures in rows.values() for tag, value in figures.items() if tag.startswith("eval/")}


def _shrunk(run: Path, folder: Path, summary: dict[str, Any]) -> list[Path]:
    """The event files in that folder that are smaller than the summary knows them to have been."""
    sizes = {run / name: size for name, size in summary.get("events", {}).items() if (run / name).parent == folder}
    return [path for path, size in sizes.items() if not path.is_file() or path.stat().st_size < size]


def _match_summary(rows: Rows, summary: dict[str, Any]) -> bool:
    """Whether the curves hold each of the summary's results. A file can be damaged within, at its full size."""
    return all(
        np.isclose([row[tag] for row in rows.values() if tag in row], as_logged(result), 0, 0, equal_nan=True).any()
        for tag, result in summary["results"].items()
    )


def _files_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{EVENTS}*")) or [folder / f"{EVENTS}*"]


def _names(paths: Iterable[Path]) -> str:
    return " or ".join(map(str, paths))
