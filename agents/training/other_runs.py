"""The other runs that a config names: its opponents, and the one whose weights it starts from."""

import os
from collections.abc import Sequence
from pathlib import Path

from agents.config.reading import INIT_FROM, OPPONENT, is_bundled
from agents.config.schema import PAST, Config
from agents.config.sections import NetworkConfig
from agents.games.kit import GUIDE, GUIDED
from agents.lookup.names import Kind, built_in_names, kind_of, shipped_folder, shipped_folders
from agents.lookup.resolving import existing_run
from agents.runs.folder import RunFolder
from agents.system.console import notice_once
from general_env.errors import UserError, unknown
from general_env.observations import WITH_FEATURES
from general_env.opponents import SELF
from general_env.settings.document import Document
from general_env.settings.text import user_path

_THE_OPPONENTS = "env.opponent"  # As init_from.


def link_to_other_runs(
    document: Document, config: Config
) -> tuple[Config, list[str | RunFolder], dict[str, RunFolder]]:
    """Returns the config as the run's folder records it, the opponents, and the runs to copy in, by subfolder.

    That config names the copies, so that the folder works without the originals.
    """
    opponents = [find_opponent(document, config, name) for name in config.env.opponents]
    places = ["opponent"] if len(opponents) == 1 else [f"opponent/{number + 1}" for number in range(len(opponents))]
    copies = {place: run for place, run in zip(places, opponents, strict=True) if isinstance(run, RunFolder)}
    changes: dict[str, object] = {"init_from": None}
    env = config.env
    if copies:
        names = tuple(f"./{place}" if place in copies else name for place, name in zip(places, opponents, strict=True))
        env = env.model_copy(update={"opponent": names if len(names) > 1 else names[0]})
    start = _starting_run(document, config, opponents) if config.init_from else None
    if start:
        copies["init_from"] = start
        changes |= {"init_from": "./init_from", "network": _network_for(start, document, config)}
        env = env.model_copy(update={"observation": _observation_for(start, document, config)})
    return config.model_copy(update=changes | {"env": env}), opponents, copies


def is_code(name: str, base: Path | None = None) -> bool:
    return kind_of(name, base).runs_code


def find_opponent(document: Document, config: Config, name: str) -> str | RunFolder:
    """The run that the name stands for, or else the name, which an env will look up."""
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
    if kind is Kind.ONNX_MODEL:
        return str(path.absolute())
    if not kind.is_run:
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


def _starting_run(document: Document, config: Config, opponents: Sequence[str | RunFolder]) -> RunFolder | None:
    if config.init_from == _THE_OPPONENTS:
        victim = _victim(opponents, config)
        if victim is None:
            notice_once(
                f"The opponent has no {config.algo} weights to start from, so this run starts from scratch, and may "
                "never see a win to learn from. init_from= names another start, such as a shipped agent."
            )
        return victim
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


def _observation_for(start: RunFolder, document: Document, config: Config) -> str:
    """A graph network goes on reading all that it has read, unless the user names an observation."""
    theirs, key = start.config(), ("env", "observation")
    is_named = document.get(key) is not None and not is_bundled(document.file_of(key))
    if is_named or not (theirs.fits_any_map and theirs.reads_game_features and config.reads_game_features):
        return config.env.observation
    return max(config.env.observation, theirs.env.observation, key=WITH_FEATURES.index)


def _run_at(document: Document, key: tuple[str, ...], path: Path, config: Config) -> RunFolder:
    try:
        return existing_run(path.absolute(), config.env.id)
    except UserError as error:
        raise document.error(key, str(error)) from None
