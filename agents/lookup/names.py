"""What kind of agent a name stands for, decided without loading anything."""

import enum
import functools
import os
import re
from pathlib import Path

from agents.games.catalogue import KITS
from agents.games.kit import GUIDED
from agents.programs.link import PREFIX
from general_env.game import Game
from general_env.settings.text import user_path

SHIPPED = Path(__file__).parent.parent / "shipped"
AGAINST_OTHERS = "seats"  # The folder of an agent whose namesake plays alone.


class Kind(enum.Enum):
    BUILT_IN = enum.auto()
    RUN_FOLDER = enum.auto()
    PYTHON_FILE = enum.auto()
    MODULE = enum.auto()
    SB3_MODEL = enum.auto()
    ZIPPED_RUN = enum.auto()
    ONNX_MODEL = enum.auto()
    PROGRAM = enum.auto()

    @property
    def is_run(self) -> bool:
        return self in (Kind.RUN_FOLDER, Kind.ZIPPED_RUN)

    @property
    def is_isolated(self) -> bool:
        """Whether it could hang or crash, and so is scored in a process of its own."""
        return self is not Kind.BUILT_IN and not self.is_run

    @property
    def runs_code(self) -> bool:
        """Whether loading the agent runs the user's code. Such a name is never accepted from a file."""
        return self.is_isolated and self is not Kind.ONNX_MODEL


_BY_ENDING = {".zip": Kind.ZIPPED_RUN, ".onnx": Kind.ONNX_MODEL}


def built_in_names(env_id: str) -> list[str]:
    kit, trained = KITS[env_id], sorted({folder.name for folder in shipped_folders(env_id)})
    return ["random", *kit.agents, *trained, *[GUIDED] * kit.guided]


@functools.cache
def shipped_folders(env_id: str) -> list[Path]:
    """Without the runs that they hold: those that they started from, or trained against."""
    folders = {summary.parent for summary in SHIPPED.glob(f"{env_id}/**/summary.json")}
    return sorted(folder for folder in folders if folders.isdisjoint(folder.parents))


def shipped_folder(game: Game, name: str) -> Path:
    """Where the agent of that name is for the game's variant, if there is one. A specialist comes first."""
    places = [
        *[SHIPPED / game.id / AGAINST_OTHERS] * (game.players > 1),
        SHIPPED / game.id / game.variant,
        *(SHIPPED / env_id for env_id in (game.id, game.more_seats_in) if env_id),
    ]
    return next(
        (place / name for place in places if (place / name / "summary.json").is_file()),
        SHIPPED / game.id / game.variant / name,
    )


def kind_of(name: str | os.PathLike[str], base: Path | None = None) -> Kind:
    text = os.fspath(name)
    if isinstance(name, str) and any(text.lower() in built_in_names(env_id) for env_id in KITS):
        return Kind.BUILT_IN
    if os.path.isdir(user_path(text, base)):
        return Kind.RUN_FOLDER
    if text.startswith("sb3:"):
        return Kind.SB3_MODEL
    if text.startswith(PREFIX):
        return Kind.PROGRAM
    if kind := _BY_ENDING.get(Path(text).suffix.lower()):
        return kind
    if re.fullmatch(r".+\.py(:\w+)?", text, re.IGNORECASE):
        return Kind.PYTHON_FILE
    # A single letter before the colon is a drive.
    return Kind.MODULE if re.fullmatch(r"[^\W\d][\w.]+:\w+", text) else Kind.RUN_FOLDER


def file_of(name: str) -> str:
    """The path within the name of an agent that is a file."""
    return re.sub(r"(?i)(?<=\.py):\w+$", "", name.removeprefix("sb3:"))
