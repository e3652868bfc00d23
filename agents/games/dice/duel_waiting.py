"""The two-player table for those who cannot wait for it: they ask, and play on until it is there."""

import contextlib
import os
import queue
import sys
import threading

import numpy as np

from agents.games.dice.duel import Duel, is_cached, solved_duel, table_size, why_unsolved
from agents.system.cache import can_keep
from agents.system.errors import RunError
from agents.system.processes import ChildProcess
from general_env.errors import UserError
from general_env.games.dice.game import DiceGame
from general_env.games.dice.rules import DiceRules

_KEPT = 4

_tables: dict[DiceRules, Duel | None] = {}  # None for rules whose table cannot be had.
_wanted: set[DiceRules] = set()
_requests: queue.LifoQueue[DiceGame] = queue.LifoQueue()  # The newest game is the one being played.
_lock = threading.Lock()
_worker: threading.Thread | None = None


def duel_if_ready(game: DiceGame) -> Duel | None:
    """The table, or None for now. Asking starts the work."""
    global _worker
    if why_unsolved(game):
        return None
    with _lock:
        if game.rules in _tables or game.rules in _wanted:
            return _tables.get(game.rules)
        _wanted.add(game.rules)
        if not (cached := is_cached(game)):
            _requests.put(game)
            if _worker is None:
                _worker = threading.Thread(target=_work, daemon=True)
                _worker.start()
    return _open(game) if cached else None


def is_being_solved(game: DiceGame) -> bool:
    return game.rules in _wanted


def _work() -> None:
    while True:
        game = _requests.get()
        if can_keep(table_size(game)):
            # In a process of its own it leaves the answers to moves quick, and ends at once when we do.
            try:
                with contextlib.closing(ChildProcess()) as solver:
                    solver.call(_solve_quietly, game)
            except (UserError, RunError):
                _settle(game, None)
                continue
        _open(game)


def _open(game: DiceGame) -> Duel | None:
    duel = None
    with contextlib.suppress(UserError, MemoryError):
        duel = _ready_to_answer(game)
    _settle(game, duel)
    return duel


def _settle(game: DiceGame, duel: Duel | None) -> None:
    with _lock:
        _tables[game.rules] = duel
        _wanted.discard(game.rules)
        if len(_tables) > _KEPT:
            del _tables[next(iter(_tables))]


def _ready_to_answer(game: DiceGame) -> Duel:
    duel, state = solved_duel(game), game.start(1, np.random.default_rng(0))
    duel.action_values(game.view(state, game.seat(state)))  # Compiles it.
    return duel


def _solve_quietly(game: DiceGame) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    nothing = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nothing, stream.fileno())
    _ready_to_answer(game)
