"""Run folders, read and sorted into comparisons: one for each game, with a setting for each config."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from agents.runs.folder import SUMMARY, RunFolder
from agents.system.console import notice
from general_env.errors import UserError
from general_env.game import Game
from general_env.registry import game_from
from general_env.settings.document import Document, dotted

Curves = dict[str, dict[int, float]]  # By tag, then by step.


@dataclass(frozen=True)
class Run:
    path: Path
    summary: dict[str, Any]
    game: Game  # With the defaults of any rules keys that were added since.
    settings: dict[str, str]  # By dotted key, without the seed.
    seed: object
    finished: bool
    curves: Curves


@dataclass(frozen=True)
class Comparison:
    title: str
    players: int
    settings: dict[str, list[Run]]  # By label.
    baselines: dict[str, dict[str, float]]  # By name, then by tag.

    @property
    def differences(self) -> list[str]:
        return _differing_keys([runs[0] for runs in self.settings.values()])


def read_comparisons(folders: Iterable[Path]) -> list[Comparison]:
    by_game: dict[str, list[Run]] = defaultdict(list)
    paths = {path.resolve(): path for folder in folders for path in _runs_under(folder)}
    for path in paths.values():
        try:
            run = _read_run(path)
            if not run.curves.get("eval/mean_score"):
                raise UserError("it has no evaluation yet")
            by_game[json.dumps([run.game.id, run.game.players, run.game.rules.model_dump_json()])].append(run)
        except UserError as error:
            notice(f"{path} is left out: {error}")
    if not by_game:
        raise UserError("none of these runs has an evaluation to report")
    return [_comparison(runs) for runs in by_game.values()]


def _runs_under(folder: Path) -> list[Path]:
    found = []
    for parent, children, files in os.walk(folder):
        is_run = SUMMARY in files
        children[:] = [] if is_run else sorted(child for child in children if not child.startswith("."))
        found += [Path(parent)] * is_run
    if not found:
        raise UserError(f"there is no run folder in {folder}")
    return found


def _read_run(path: Path) -> Run:
    folder = RunFolder(path)
    summary = folder.summary()
    settings = _settings(folder) if "algo" in summary else dict(dotted(summary.get("settings", {})))
    finished = summary["steps"] >= settings["total_steps"] if "algo" in summary else summary.get("finished", True)
    texts = {key: str(value) for key, value in settings.items() if key.rpartition(".")[2] != "seed"}
    game = game_from(summary["env"], Document(summary["rules"]), summary["players"])
    return Run(path, summary, game, texts, settings.get("seed"), finished, _curves(path))


def _settings(folder: RunFolder) -> dict[str, Any]:
    """With those of the runs that it holds copies of, since all such copies have the same name."""
    settings = dict(dotted(folder.config().as_data()))
    for name in ("init_from", "opponent"):
        if (folder.path / name / SUMMARY).exists():
            settings |= dotted(RunFolder(folder.path / name).config().as_data(), f"{name}.")
    return settings


def _curves(path: Path) -> Curves:
    events = EventAccumulator(str(path), size_guidance={"scalars": 0}).Reload()
    tags = (tag for tag in events.Tags()["scalars"] if tag.startswith("eval/") or tag == "time/seconds")
    return {tag: {event.step: event.value for event in events.Scalars(tag)} for tag in tags}


def _comparison(runs: list[Run]) -> Comparison:
    groups: dict[str, list[Run]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: not run.finished):
        unnamed = _label([run], [])  # Runs that name no settings cannot be taken for the same.
        group = groups[json.dumps(run.settings, sort_keys=True) if run.settings else unnamed]
        if twin := next((other for other in group if run.seed is not None and other.seed == run.seed), None):
            notice(
                f"{run.path} is left out: it has the settings and the seed of {twin.path}, so it is no further sample"
            )
        else:
            group.append(run)
    keys, settings = _differing_keys(runs), dict[str, list[Run]]()
    for group in groups.values():
        label = _label(group, keys)
        settings[label if label not in settings else f"{label} ({len(settings) + 1})"] = group
    lines = {path.name: _curves(path) for path in sorted(runs[0].path.glob("baselines/*"))}
    baselines = {name: {tag: points[max(points)] for tag, points in curves.items()} for name, curves in lines.items()}
    return Comparison(str(runs[0].game), runs[0].game.players, settings, baselines)


def _label(group: Sequence[Run], keys: Sequence[str]) -> str:
    """A study's name for the setting, a lone run's own name, or what sets it apart."""
    first = group[0].path.resolve()
    if first.name.startswith("seed-"):
        return first.parent.name
    differences = ", ".join(f"{key}={group[0].settings[key]}" for key in keys if key in group[0].settings)
    return differences if len(group) > 1 and 0 < len(differences) <= 60 else first.name


def _differing_keys(runs: Sequence[Run]) -> list[str]:
    """A key that only one algorithm has differs only if its own runs differ in it."""
    keys = dict.fromkeys(key for run in runs for key in run.settings)
    return [key for key in keys if len({run.settings[key] for run in runs if key in run.settings}) > 1]
