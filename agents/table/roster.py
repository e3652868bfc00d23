"""The agents that can take a seat. Requests and saved games hold only their keys, never a path or a name to import."""

import contextlib
import hashlib
import os
import threading
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from agents.evaluation import measure
from agents.games.kits import KITS
from agents.learning.run_folder import SUMMARY, RunFolder
from agents.names import Kind, built_in_names, kind_of, shipped_folder
from agents.registry import agent_for
from agents.table.board import Board, Data
from general_env.agent import Agent
from general_env.errors import UserError
from general_env.settings.text import user_path

STAND_IN = "heuristic"  # Plays on for an agent that has gone.
_STRENGTH_GAMES = 2000


class Entry(NamedTuple):
    name: str
    group: str  # level, trained, baseline or own
    source: str | Path  # What `load_agent` takes.
    env: str | None = None  # A run's own game.


class Roster:
    def __init__(self, runs: Path) -> None:
        self._runs = runs
        self._own: dict[str, Entry] = {}
        self._lock = threading.Lock()
        self._load = lru_cache(maxsize=32)(lambda source, board: agent_for(source, board.game))
        self.strengths = lru_cache(maxsize=8)(self._strengths)

    def add_typed(self, name: str, board: Board) -> str:
        """The key of an agent named on the command line, which may be the user's code."""
        kind = kind_of(name)
        if name.lower() in board.levels or (kind is Kind.BUILT_IN and name.lower() in _built_in(board)):
            return name.lower()
        self._load(name, board)  # So that a slip is reported now.
        if kind is Kind.RUN_FOLDER:
            return self._add_run(user_path(name))
        key = _key(f"{Path.cwd()} {name}")
        self._own[key] = Entry(Path(name).name, "own", name)
        return key

    def look_for_runs(self) -> None:
        for summary in sorted(self._runs.glob(f"*/{SUMMARY}")):
            with contextlib.suppress(UserError):
                if "algo" in RunFolder(summary.parent).summary():
                    self._add_run(summary.parent)

    def entries(self, board: Board) -> dict[str, Entry]:
        return _built_in(board) | self._own

    def listing(self, board: Board) -> list[Data]:
        return [
            {"key": key, "name": entry.name, "group": entry.group}
            for key, entry in self.entries(board).items()
            if KITS.get(entry.env or board.game.id) is KITS[board.game.id]
        ]

    def agent(self, key: str, board: Board) -> Agent:
        """Raises a `UserError` if it is unknown, gone, or unfit for this game."""
        if key not in self.entries(board):
            self.look_for_runs()
        if (entry := self.entries(board).get(key)) is None:
            raise UserError("that agent is not on the table's list")
        source = entry.source
        with (
            self._lock if entry.group in ("trained", "own") else contextlib.nullcontext()
        ):  # Torch loads one at a time.
            return self._load(board.agent_for_now(source) if isinstance(source, str) else source, board)

    def is_gone(self, key: str, board: Board) -> bool:
        if key in _built_in(board):
            return False
        try:
            self.agent(key, board)
        except UserError:
            return True
        return False

    def _add_run(self, folder: Path) -> str:
        folder = folder.resolve()
        self._own[_key(str(folder))] = Entry(folder.name, "own", folder, RunFolder(folder).summary()["env"])
        return _key(str(folder))

    def _strengths(self, board: Board) -> Data:
        """Measured under the board's rules, when first asked for."""
        agents = {level: self.agent(level, board) for level in board.levels}
        results = {
            level: measure(board.game, agent, games=_STRENGTH_GAMES, sweep=False) for level, agent in agents.items()
        }
        return {
            level: {"mean": result.best_estimate, "percent": result.percent_of_optimum}
            for level, result in results.items()
        }


@lru_cache(maxsize=64)
def _built_in(board: Board) -> dict[str, Entry]:
    entries = {level: Entry(level, "level", source) for level, source in board.levels.items()}
    for name in built_in_names(board.game.id):
        if name == "random" or name in KITS[board.game.id].agents:
            entries.setdefault(name, Entry(name, "baseline", name))
        elif shipped_folder(board.game, name).is_dir():
            entries[name] = Entry(name, "trained", name)
    return entries


def _key(source: str) -> str:
    return "own-" + hashlib.sha256(os.fsencode(source)).hexdigest()[:16]
