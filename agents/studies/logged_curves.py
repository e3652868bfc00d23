"""A run's curves, read back from TensorBoard's files. Those may be cut anywhere, and then read as shorter curves."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from agents.runs.config import Config
from agents.runs.folder import BASELINES, EVENTS
from agents.system.console import notice

Curves = dict[str, dict[int, float]]  # By tag, then by step.
_Points = dict[str, list[tuple[int, float]]]  # The same, as they were written.


def read_curves(run: Path, summary: dict[str, Any], config: Config | None) -> Curves:
    """No curves at all if they fall short of what the summary knows. Format 1's gaps are found by its `config`."""
    points = _points(run)
    cut = _shrunk(run, run, summary) or ([] if _bear_out(points, summary) else _files_in(run))
    if cut:
        notice(f"{_names(cut)} is missing or cut short. The run's curves are left out, and its summary's results used.")
        return {}
    if "algo" in summary:  # Our trainer's point at step 0 is no result, and would squash the plots.
        points = {tag: later for tag, found in points.items() if (later := [point for point in found if point[0]])}
    curves = {tag: dict(found) for tag, found in points.items() if tag.startswith("eval/") or tag == "time/seconds"}
    if config and _has_gaps(curves.get("eval/mean_score", {}), config, summary["steps"]):
        notice(f"The curves of {run} lack some points. {_names(_files_in(run))} may be cut short.")
    return curves


def read_baselines(run: Path, summary: dict[str, Any]) -> tuple[dict[str, dict[str, float]], bool]:
    """The sound reference lines, by name and then by tag, and whether those are all."""
    recorded = (run / name for name in summary.get("events", ()) if name.startswith(BASELINES))
    folders = {*run.glob(f"{BASELINES}/*/"), *(path.parent for path in recorded)}
    found = {
        folder: {tag: values for tag, values in _points(folder).items() if tag.startswith("eval/")}
        for folder in sorted(folders)
    }
    tags, lines = {tag for points in found.values() for tag in points}, {}
    for folder, points in found.items():
        if cut := _shrunk(run, folder, summary) or ([] if points and points.keys() == tags else _files_in(folder)):
            notice(f"{_names(cut)} is missing or cut short, so this run gives no line for {folder.name}.")
        else:
            lines[folder.name] = {tag: values[-1][1] for tag, values in points.items()}
    return lines, 0 < len(lines) == len(found)


def as_logged(value: float) -> float:
    """TensorBoard's files hold single precision."""
    return float(np.float32(value))


def _points(folder: Path) -> _Points:
    if not folder.is_dir():
        return {}
    events = EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()
    return {tag: [(event.step, event.value) for event in events.Scalars(tag)] for tag in events.Tags()["scalars"]}


def _shrunk(run: Path, folder: Path, summary: dict[str, Any]) -> list[Path]:
    sizes = {run / name: size for name, size in summary.get("events", {}).items() if (run / name).parent == folder}
    return [path for path, size in sizes.items() if not path.is_file() or path.stat().st_size < size]


def _bear_out(points: _Points, summary: dict[str, Any]) -> bool:
    """Format 1 recorded no sizes, and a file can be damaged within."""
    last_step = max((step for found in points.values() for step, _ in found), default=0)
    return ("algo" in summary or "events" in summary or last_step >= summary["steps"]) and all(
        np.isclose([value for _, value in points.get(tag, ())], as_logged(result), 0, 0, equal_nan=True).any()
        for tag, result in summary["results"].items()
    )


def _has_gaps(scores: dict[int, float], config: Config, steps: int) -> bool:
    every = max(config.evaluation.steps, config.steps_per_update)
    return len({step // every for step in scores} - {0}) < steps // every


def _files_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{EVENTS}*")) or [folder / f"{EVENTS}*"]


def _names(paths: Iterable[Path]) -> str:
    return " or ".join(map(str, paths))
