"""What a new or resumed run is to do, checked before torch is imported or anything is written."""

import copy
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from agents.lookup.names import Kind, built_in_names, kind_of, shipped_folder, shipped_folders
from agents.lookup.resolving import existing_run
from agents.runs.config import Config, NetworkConfig
from agents.runs.custom_code import CustomCode
from agents.runs.folder import CONFIG, RunFolder
from agents.runs.layers import (
    INIT_FROM,
    OPPONENT,
    ConfigSource,
    Overrides,
    complete_config,
    is_bundled,
    open_changed_config,
    read_overrides,
)
from agents.runs.memory import training_needs
from agents.runs.merging import apply_changes
from agents.runs.recorded_settings import require_last_value
from general_env.errors import UserError, quoted, unknown
from general_env.machine import require_memory
from general_env.opponents import SELF
from general_env.settings.document import Document
from general_env.settings.parsing import Line
from general_env.settings.text import user_path

_TOTAL_STEPS = ("total_steps",)


@dataclass(frozen=True)
class Plan:
    config: Config  # As the run folder records it.
    custom: CustomCode
    opponent: str | Path | None
    copies: Mapping[str, RunFolder] = field(default_factory=dict)  # Other runs that it needs, by subfolder.

    def memory_needs(self) -> dict[str, int]:
        game = self.config.env.game()
        shape = self.custom.encoder(self.config, game).space.shape
        assert shape
        return training_needs(self.config, shape[0], game.n_actions)

    def write_to(self, folder: RunFolder) -> None:
        """The config, beside copies of the runs that it names."""
        for name, run in self.copies.items():
            run.copy_agent_to(folder.path / name)
        folder.write_config(self.config)

    @property
    def resume_words(self) -> list[str]:
        """What must be typed again on resuming."""
        own_code = self.opponent not in (None, SELF) and kind_of(self.opponent or "").runs_code
        return [f"env.opponent={self.opponent}"] if own_code else []


def plan_new_run(source: ConfigSource, overrides: Overrides, custom: CustomCode) -> Plan:
    return plan_from(open_changed_config(source, read_overrides(overrides)), custom)


def plan_from(document: Document, custom: CustomCode) -> Plan:
    for path in (OPPONENT, INIT_FROM):
        if isinstance(value := document.get(path), os.PathLike):
            document.put(path, str(user_path(value).absolute()), {(): Line(None, text=str(value))})
    if document.get(("custom",)):
        custom.require(complete_config(document).custom, "this config", "train")
    document.data["custom"] = custom.names()
    config = complete_config(document)
    opponent, copies = _opponent(document, config), {}
    # The runs that it depends on are copied in, so the folder works without them.
    if isinstance(opponent, Path):
        copies["opponent"] = RunFolder(opponent)
        config = config.model_copy(update={"env": config.env.model_copy(update={"opponent": "./opponent"})})
    if config.init_from:
        copies["init_from"] = _starting_run(document, config)
        network = _network_for(copies["init_from"], document, config)
        config = config.model_copy(update={"init_from": "./init_from", "network": network})
    return _checked(Plan(config, custom, opponent, copies))


def plan_resumed_run(folder: RunFolder, overrides: Overrides, custom: CustomCode) -> Plan:
    changes = read_overrides(overrides)
    for path, (_, lines) in changes.items():
        if path not in (_TOTAL_STEPS, OPPONENT, ("device",), ("threads",)):
            raise lines[()].error(
                "a resumed run keeps its settings, except total_steps, device and threads. "
                f"To change others, start a new run from its weights with init_from={folder}"
            )
    document = folder.document()
    recorded = complete_config(copy.deepcopy(document))
    if "config" not in folder.summary():
        require_last_value(folder.path / CONFIG, recorded)
    custom.require(recorded.custom, folder, "resume")
    document.data.pop("earlier_stages", None)
    apply_changes(document, changes)
    wanted = complete_config(document)
    if wanted.total_steps < recorded.total_steps:
        raise document.error(
            _TOTAL_STEPS, f"this run is set to {recorded.total_steps:,} steps, and can only be extended"
        )
    opponent_was_code = recorded.env.opponent and kind_of(recorded.env.opponent, folder.path).runs_code
    if wanted.env.opponent != recorded.env.opponent and not (
        opponent_was_code and kind_of(wanted.env.opponent or "").runs_code
    ):
        raise document.error(OPPONENT, f"a resumed run keeps its opponent, which is {quoted(recorded.env.opponent)}")
    stages = recorded.stage_ends if wanted.total_steps > recorded.total_steps else recorded.earlier_stages
    config = recorded.model_copy(
        update={"earlier_stages": stages} | wanted.model_dump(include={"total_steps", "device", "threads"})
    )
    finished = folder.has_reached(config.total_steps)
    return Plan(config, custom, None) if finished else _checked(Plan(config, custom, _opponent(document, wanted)))


def _opponent(document: Document, config: Config) -> str | Path | None:
    """A name, or the path of a run folder."""
    name, file = config.env.opponent, document.file_of(OPPONENT)
    if name is None or name == SELF:
        return name
    kind = kind_of(name, file.parent if file else None)
    if kind.runs_code and file:
        raise document.error(
            OPPONENT,
            "this opponent is code, which is never run because a file names it. "
            f"If you trust it, type it on the command line: env.opponent={name}",
        )
    if kind is not Kind.RUN_FOLDER:
        return name
    path = document.path_at(OPPONENT)
    if not os.path.exists(path) and "/" not in name:
        raise document.error(OPPONENT, unknown("opponent", name, [SELF, *built_in_names(config.env.id)]))
    return _run_at(document, OPPONENT, config).path


def _starting_run(document: Document, config: Config) -> RunFolder:
    shipped = shipped_folder(config.env.game(), str(config.init_from))
    if shipped in shipped_folders(config.env.id) and not document.path_at(INIT_FROM).is_dir():
        return RunFolder(shipped)
    return _run_at(document, INIT_FROM, config)


def _network_for(start: RunFolder, document: Document, config: Config) -> NetworkConfig:
    """A bundled recipe's size gives way to that of the weights to start from, which an earlier recipe may have made."""
    theirs = start.config().network
    sizes = {key: getattr(theirs, key) for key in ("width", "depth") if is_bundled(document.file_of(("network", key)))}
    return config.network.model_copy(update=sizes)


def _run_at(document: Document, key: tuple[str, ...], config: Config) -> RunFolder:
    try:
        return existing_run(document.path_at(key).absolute(), config.env.id)
    except UserError as error:
        raise document.error(key, str(error)) from None


def _checked(plan: Plan) -> Plan:
    needs = plan.memory_needs()
    require_memory(sum(needs.values()), "this run", f"Most of it is for {max(needs, key=needs.__getitem__)}.")
    return plan
