"""A run's config.yaml, held against the settings that the run itself recorded, since a cut file is still valid YAML."""

import copy
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agents.config.idle_keys import effective_settings
from agents.config.resolving import resolve
from agents.config.schema import Config
from agents.config.writing import as_yaml
from agents.runs.upgrades.format_1_config import read_stored_config, require_whole
from general_env.errors import UserError, quoted
from general_env.settings.document import Document
from general_env.settings.parsing import Line

# These say where a run trains and how it is watched, and not what it learns.
FREE_TO_EDIT = ("device", "threads", "precision", "checkpoint_steps", "keep_checkpoints", "log_steps", "evaluation")


def checked_document(path: Path, summary: dict[str, Any], record: Path, tell: Callable[[str], None]) -> Document:
    """The run's settings. `summary` is what the file `record` holds, which in format 1 has no config."""
    if (recorded := summary.get("config")) is None:
        document = read_stored_config(path, summary["rules"])
        require_whole(document, path)
        return document
    original = Document(copy.deepcopy(recorded), {(): Line(record)})
    written = as_yaml(recorded).encode()
    if _beginning(path, written) == written:
        return original
    if is_cut_short(path, recorded):
        tell(f"{path} is missing or cut short. Using the settings in {record}.")
        return original
    edited, before = read_stored_config(path, summary["rules"]), resolve(original)
    advice = f"Undo the edit, or delete the file, since {record.name} has the settings too."
    if lost := [key for key in recorded if key not in edited.data]:
        raise UserError(f"{path} lacks '{lost[0]}', so it was cut short or edited. {advice}")
    config = resolve(copy.deepcopy(edited))
    if config.total_steps > before.total_steps and config.earlier_stages == before.earlier_stages:
        edited.data["earlier_stages"] = list(before.stage_ends)  # As `total_steps=N` extends a run.
        config = config.model_copy(update={"earlier_stages": before.stage_ends})
    if change := first_change(before, config):
        key, was = change
        raise edited.error(
            tuple(key.split(".")),
            f"this run was trained with {key}={quoted(was)}. {advice} "
            f"To train on with other settings, start a new run with init_from={path.parent}",
        )
    return edited


def is_cut_short(path: Path, recorded: dict[str, Any] | None) -> bool:
    """Whether the file holds no more than the beginning of what was written to it."""
    written = as_yaml(recorded or {}).encode()
    found = _beginning(path, written)
    return found != written and written.startswith(found)


def first_change(before: Config, after: Config) -> tuple[str, Any] | None:
    """A setting that keeps `after` from being the same run, perhaps extended, with the value that it had."""
    extended = after.stage_ends[: len(before.stage_ends)] == before.stage_ends
    free = FREE_TO_EDIT + ("total_steps", "earlier_stages") * extended
    old, new = effective_settings(before), effective_settings(after)
    changed = (key for key in old | new if key.partition(".")[0] not in free and old.get(key) != new.get(key))
    return next(((key, old.get(key)) for key in changed), None)


def _beginning(path: Path, written: bytes) -> bytes:
    """Enough of the file to tell whether it is what was written."""
    try:
        with path.open("rb") as file:
            return file.read(len(written) + 1)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
