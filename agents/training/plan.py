"""What a new or resumed run is to do, checked before torch is imported or anything is written."""

import copy
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agents.games.kit import GUIDE, GUIDED
from agents.lookup.names import Kind, built_in_names, kind_of, shipped_folder, shipped_folders
from agents.lookup.resolving import existing_run
from agents.runs.code_records import CodeRecords, records_of, require_registered
from agents.runs.config import PAST, Config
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
from agents.runs.mix import drawn_game
from agents.runs.recorded_settings import require_last_value
from agents.runs.sections import NetworkConfig, StockConfig
from agents.system.console import notice_once
from agents.system.registry import lookup
from agents.system.user_code import code_flags
from general_env.errors import UserError, quoted, unknown
from general_env.machine import require_memory
from general_env.opponents import SELF
from general_env.settings.document import Document
from general_env.settings.parsing import Line
from general_env.settings.text import user_path

_TOTAL_STEPS = ("total_steps",)
_THE_OPPONENTS = "env.opponent"  # As init_from.


@dataclass(frozen=True)
class Plan:
    config: Config  # As the run folder records it.
    custom: CustomCode
    opponents: Sequence[str | RunFolder] = ()
    copies: Mapping[str, RunFolder] = field(default_factory=dict)  # Other runs that it needs, by subfolder.

    @property
    def opponent(self) -> object:
        """As an env takes it."""
        names = [one if isinstance(one, str) else Path(str(one)) for one in self.opponents]
        return names if len(names) > 1 else next(iter(names), None)

    @property
    def code(self) -> CodeRecords:
        return records_of(part for parts in self.config.named_parts().values() for part in parts)

    def memory_needs(self) -> dict[str, int]:
        env = self.config.env
        game = max([env.game(), *(drawn_game(env, table, max) for table in env.mix)], key=lambda one: one.n_actions)
        shape, graph = self.custom.encoder(self.config, game).space.shape, self.config.fits_any_map and game.graph()
        assert shape
        return training_needs(self.config, shape[0], game.n_actions, len(graph.borders) if graph else 1)

    def write_to(self, folder: RunFolder) -> None:
        """The config, beside copies of the runs that it names."""
        for name, run in self.copies.items():
            run.copy_agent_to(folder.path / name)
        folder.write_config(self.config)

    @property
    def resume_words(self) -> list[str]:
        """What must be typed again on resuming."""
        names = self.config.env.opponents
        typed = names[0] if len(names) == 1 else json.dumps(names)
        code = code_flags() if self.code else []
        return [f"env.opponent={typed}"] * any(map(_is_code, names)) + code


def plan_new_run(source: ConfigSource, overrides: Overrides, custom: CustomCode) -> Plan:
    return plan_from(open_changed_config(source, read_overrides(overrides)), custom)


def plan_from(document: Document, custom: CustomCode) -> Plan:
    for path in (OPPONENT, INIT_FROM):
        if isinstance(value := document.get(path), os.PathLike):
            document.put(path, str(user_path(value).absolute()), {(): Line(None, text=str(value))})
    if isinstance(pool := document.get(OPPONENT), list | tuple):
        document.data["env"]["opponent"] = [
            str(user_path(one).absolute()) if isinstance(one, os.PathLike) else one for one in pool
        ]
    if document.get(("custom",)):
        custom.require(complete_config(document).custom, "this config", "train")
    document.data["custom"] = custom.names()
    config = complete_config(document)
    for key, parts in config.named_parts().items():
        try:
            [lookup(*part) for part in parts]
        except UserError as error:
            raise document.error(key, str(error)) from None
    if isinstance(config.settings, StockConfig):
        notice_once(
            f"{config.algo} is a stock class. Of network.* and optimizer.*, it uses only width, depth and policy."
        )
    opponents = _opponents(document, config)
    if PAST in opponents and config.env.past_steps >= config.total_steps:
        notice_once("The past selves will stay untrained, since env.past_steps is not below total_steps.")
    # The runs that it depends on are copied in, so the folder works without them.
    places = ["opponent"] if len(opponents) == 1 else [f"opponent/{number + 1}" for number in range(len(opponents))]
    copies = {place: run for place, run in zip(places, opponents, strict=True) if isinstance(run, RunFolder)}
    if copies:
        names = tuple(f"./{place}" if place in copies else name for place, name in zip(places, opponents, strict=True))
        env = config.env.model_copy(update={"opponent": names if len(names) > 1 else names[0]})
        config = config.model_copy(update={"env": env})
    if config.init_from == _THE_OPPONENTS and not (start := _victim(opponents, config)):
        notice_once(
            f"The opponent has no {config.algo} weights to start from, so this run starts from scratch, and may never "
            "see a win to learn from. init_from= names another start, such as a shipped agent."
        )
        config = config.model_copy(update={"init_from": None})
    if config.init_from:
        copies["init_from"] = start if config.init_from == _THE_OPPONENTS and start else _starting_run(document, config)
        network = _network_for(copies["init_from"], document, config)
        config = config.model_copy(update={"init_from": "./init_from", "network": network})
    return _checked(Plan(config, custom.completed(config), opponents, copies))


def plan_resumed_run(folder: RunFolder, overrides: Overrides, custom: CustomCode) -> Plan:
    changes = read_overrides(overrides)
    for path, (_, lines) in changes.items():
        if path not in (_TOTAL_STEPS, OPPONENT, ("device",), ("threads",)):
            raise lines[()].error(
                "a resumed run keeps its settings, except total_steps, device and threads. "
                f"To change others, start a new run from its weights with init_from={folder}"
            )
    document = folder.document()
    require_registered(folder.summary(), folder)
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
    before, now = recorded.env.opponents, wanted.env.opponents
    if len(before) != len(now) or not all(
        old == new or (_is_code(old, folder.path) and _is_code(new)) for old, new in zip(before, now, strict=True)
    ):
        raise document.error(OPPONENT, f"a resumed run keeps its opponent, which is {quoted(recorded.env.opponent)}")
    stages = recorded.stage_ends if wanted.total_steps > recorded.total_steps else recorded.earlier_stages
    config = recorded.model_copy(
        update={"earlier_stages": stages} | wanted.model_dump(include={"total_steps", "device", "threads"})
    )
    finished = folder.has_reached(config.total_steps)
    if finished:
        return Plan(config, custom)
    # A pool that was typed again names its copies as the folder's config does.
    copies = {name: RunFolder(folder.path / name) for name in before if name.startswith("./opponent/")}
    opponents = [copies.get(name) or _opponent(document, wanted, name) for name in now]
    return _checked(Plan(config, custom.completed(config), opponents))


def _is_code(name: str, base: Path | None = None) -> bool:
    return kind_of(name, base).runs_code


def _opponents(document: Document, config: Config) -> list[str | RunFolder]:
    return [_opponent(document, config, name) for name in config.env.opponents]


def _opponent(document: Document, config: Config, name: str) -> str | RunFolder:
    file = document.file_of(OPPONENT)
    path = user_path(name, file.parent if file else None)
    if name == SELF or (name == PAST and not path.is_dir()):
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
    if not os.path.exists(path) and not {"/", "@"} & set(name):
        raise document.error(OPPONENT, unknown("opponent", name, [SELF, PAST, *built_in_names(config.env.id)]))
    return _run_at(document, OPPONENT, path, config)


def _victim(opponents: Sequence[str | RunFolder], config: Config) -> RunFolder | None:
    """The first opponent's run, if this one can start from its weights."""
    if isinstance(run := next(iter(opponents), ""), str):
        game, name = config.env.game(), GUIDE if run.lower() == GUIDED else run.lower()
        if (folder := shipped_folder(game, name)) not in shipped_folders(game.id):
            if game.more_seats_in and folder in shipped_folders(game.more_seats_in):
                raise UserError(f"{run} was trained on {game.more_seats_in}, so exploit it with that as env.id")
            return None
        run = RunFolder(folder)
    return run if run.config().algo == config.algo else None


def _starting_run(document: Document, config: Config) -> RunFolder:
    shipped = shipped_folder(config.env.game(), str(config.init_from))
    if shipped in shipped_folders(config.env.id) and not document.path_at(INIT_FROM).is_dir():
        return RunFolder(shipped)
    return _run_at(document, INIT_FROM, document.path_at(INIT_FROM), config)


def _network_for(start: RunFolder, document: Document, config: Config) -> NetworkConfig:
    """A bundled recipe's size gives way to that of the weights to start from, which an earlier recipe may have made."""
    theirs = start.config().network
    keys = [key for key in ("kind", "width", "depth") if is_bundled(document.file_of(("network", key)))]
    return config.network.model_copy(
        update={key: getattr(theirs, key) for key in keys if key != "kind" or not config.env.mix}
    )


def _run_at(document: Document, key: tuple[str, ...], path: Path, config: Config) -> RunFolder:
    try:
        return existing_run(path.absolute(), config.env.id)
    except UserError as error:
        raise document.error(key, str(error)) from None


def _checked(plan: Plan) -> Plan:
    needs = plan.memory_needs()
    require_memory(sum(needs.values()), "this run", f"Most of it is for {max(needs, key=needs.__getitem__)}.")
    return plan
