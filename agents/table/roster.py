"""The agents that can take a seat. Requests and saved games hold only their keys, never a path or a name to import."""

import contextlib
import hashlib
import os
import threading
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from agents.config.schema import Config
from agents.games.adapter import Adapter, Data
from agents.games.catalogue import KITS
from agents.games.kit import GUIDED, LOOKAHEAD, UNGUIDED
from agents.lookup.lookaheads import is_at_hand
from agents.lookup.names import Kind, built_in_names, kind_of
from agents.lookup.resolving import agent_for, existing_run, ships_for
from agents.runs.fitting import suits_rules
from agents.runs.folder import CONFIG, MODEL, SUMMARY, RunFolder
from agents.scoring.measuring import measure
from general_env.agent import Agent
from general_env.errors import UserError

_STRENGTH_GAMES, _WITHOUT_A_SOLVER = 2000, 100


class Entry(NamedTuple):
    name: str
    group: str  # level, trained, baseline or own
    source: str | Path  # What `load_agent` takes.
    env: str | None = None  # For a run folder, the id of the game that it trained on.


class Roster:
    def __init__(self, runs: Path) -> None:
        self._runs = runs
        self._own: dict[str, Entry] = {}
        self.damaged_runs: dict[Path, str] = {}  # What is wrong with each of them, as last seen.
        self._lock = threading.Lock()
        self.typed: set[str] = set()  # The keys of those that were named on the command line.
        self._loaded = lru_cache(maxsize=16)(lambda source, adapter, saved_at: agent_for(source, adapter.game))
        self._strength = lru_cache(maxsize=32)(self._measure_strength)

    def add_typed(self, name: str, adapter: Adapter) -> str:
        """List an agent that was named on the command line, and so may be the user's code. Returns its key."""
        kind = kind_of(name)
        if name.lower() == LOOKAHEAD:  # If it must be trained, that is shown now, and no stand-in plays for it.
            self._load(LOOKAHEAD, adapter)
        if (name.lower() in adapter.levels or kind is Kind.BUILT_IN) and name.lower() in _built_in(adapter):
            return name.lower()
        self._load(adapter.levels.get(name.lower(), name), adapter)  # So that a mistake is reported at once.
        if kind is Kind.RUN_FOLDER:
            key = self._add_run(existing_run(name, adapter.game.id))
        else:
            self._own[key := _key(f"{Path.cwd()} {name}")] = Entry(Path(name).name, "own", name)
        self.typed.add(key)
        return key

    def look_for_runs(self) -> None:
        # A hidden folder is a run that is only now being set up.
        folders = {file.parent for name in (SUMMARY, CONFIG, MODEL) for file in self._runs.glob(f"[!.]*/{name}")}
        damaged = {}
        for folder in sorted(folders):
            try:
                if "algo" in RunFolder(folder).summary():
                    self._add_run(RunFolder(folder))
            except UserError as error:
                damaged[folder] = str(error)
        self.damaged_runs = damaged
        self._own = {key: entry for key, entry in self._own.items() if key in self.typed or Path(entry.source).is_dir()}

    def entries(self, adapter: Adapter) -> dict[str, Entry]:
        return _built_in(adapter) | self._own

    def listing(self, adapter: Adapter) -> list[Data]:
        return [
            {"key": key, "name": entry.name, "group": entry.group}
            for key, entry in self.entries(adapter).items()
            if entry.env is None or _may_play(entry, adapter)
        ]

    def agent(self, key: str, adapter: Adapter) -> Agent:
        """The agent with that key. Raises a `UserError` if it is unknown, gone, or unfit for this game."""
        if key not in self.entries(adapter):
            self.look_for_runs()
        if (entry := self.entries(adapter).get(key)) is None:
            if (name := adapter.levels.get(key, key)) in built_in_names(adapter.game.id):
                agent_for(name, adapter.game)  # It says why it cannot play these rules.
            reasons = {_key(str(folder.resolve())): reason for folder, reason in self.damaged_runs.items()}
            raise UserError(reasons.get(key, "that agent is not on the table's list"))
        source = entry.source
        with (
            self._lock if entry.group in ("trained", "own") else contextlib.nullcontext()
        ):  # Networks load one at a time.
            return self._load(adapter.agent_for_now(source) if isinstance(source, str) else source, adapter)

    def has_a_stand_in(self, key: str, adapter: Adapter) -> bool:
        """Whether an agent that does not play to win moves for that one, which is not ready."""
        source = entry.source if (entry := _built_in(adapter).get(key)) else None
        return isinstance(source, str) and adapter.agent_for_now(source) not in (source, LOOKAHEAD)

    def why_gone(self, key: str, adapter: Adapter) -> str | None:
        """Why the agent can no longer be loaded, or None if it can."""
        try:
            if key not in _built_in(adapter):
                self.agent(key, adapter)
        except UserError as error:
            return str(error)
        return None

    def _load(self, source: str | Path, adapter: Adapter) -> Agent:
        """A run is loaded anew once it has been trained on."""
        weights = source / MODEL if isinstance(source, Path) else None
        return self._loaded(source, adapter, weights.stat().st_mtime_ns if weights and weights.is_file() else None)

    def _add_run(self, run: RunFolder) -> str:
        name = Path(str(RunFolder(run.path.resolve(), run.step)))
        self._own[_key(str(name))] = Entry(name.name, "own", name, run.summary()["env"])
        return _key(str(name))

    def strengths(self, adapter: Adapter) -> Data:
        """Each level's mean score under the adapter's rules. It is measured on demand, and trains nobody."""
        levels = [level for level, name in adapter.levels.items() if name != LOOKAHEAD or is_at_hand(adapter.game)]
        return {level: self._strength(level, adapter) for level in levels if adapter.coach}

    def _measure_strength(self, level: str, adapter: Adapter) -> Data:
        # A lookahead is slow, but it takes the luck out, so that a few games are enough.
        is_slow = LOOKAHEAD in adapter.levels.values() and is_at_hand(adapter.game)
        games = _WITHOUT_A_SOLVER if is_slow else _STRENGTH_GAMES
        result = measure(adapter.game, self.agent(level, adapter), games=games, sweep=False, luck_free_games=games)
        return {"mean": result.best_estimate, "percent": result.percent_of_optimum}


@lru_cache(maxsize=32)
def _built_in(adapter: Adapter) -> dict[str, Entry]:
    game, kit = adapter.game, KITS[adapter.game.id]
    levels = {
        level: UNGUIDED if source == GUIDED and not ships_for(game, GUIDED) else source
        for level, source in adapter.levels.items()
        if kit.can_seat(game, source)
    }
    entries = {level: Entry(level, "level", source) for level, source in levels.items()}
    for name in built_in_names(game.id):
        if name != "random" and name not in kit.agents:
            entries |= {name: Entry(name, "trained", name)} if ships_for(game, name) else {}
        elif kit.can_seat(game, name):
            entries.setdefault(name, Entry(name, "baseline", name))
    return entries


@lru_cache(maxsize=1024)
def _may_play(entry: Entry, adapter: Adapter) -> bool:
    """Whether to offer the agent. A damaged run is offered, and says why when it is chosen."""
    if KITS.get(str(entry.env)) is not KITS[adapter.game.id] and entry.env != adapter.game.more_seats_in:
        return False
    with contextlib.suppress(UserError):
        return suits_rules(_config_of(entry), adapter.game)
    return True


@lru_cache(maxsize=1024)
def _config_of(entry: Entry) -> Config:
    return existing_run(entry.source, str(entry.env)).config()


def _key(source: str) -> str:
    return "own-" + hashlib.sha256(os.fsencode(source)).hexdigest()[:16]
