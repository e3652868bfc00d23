"""What takes long to make, such as the two-player table, for those who ask for it and play on until it is there."""

import contextlib
import os
import queue
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from agents.games.dice.duel import Duel, is_cached, solved_duel, table_size
from agents.system.cache import can_keep
from agents.system.console import notice, progress
from agents.system.errors import RunError
from agents.system.processes import ChildProcess
from general_env.errors import UserError
from general_env.games.dice.game import DiceGame
from general_env.games.dice.rules import DiceRules

Made = TypeVar("Made")
Watch = Callable[[float], None]  # Hears what share of the work is done.

_KEPT = 4
_SECONDS_BETWEEN_LOOKS = 0.2


class Workshop(Generic[Made]):
    """Makes one kind of thing for any game, in the background, and keeps the last few.

    `make` must leave its result in the cache. `is_at_hand` says whether it is there, and `can_be_kept` if it could be.
    """

    def __init__(
        self,
        make: Callable[[DiceGame, Watch], Made],
        is_at_hand: Callable[[DiceGame], bool],
        can_be_kept: Callable[[DiceGame], bool] = lambda game: can_keep(0),
    ) -> None:
        self._make, self._is_at_hand, self._can_be_kept = make, is_at_hand, can_be_kept
        self._made: dict[tuple[DiceRules, int], Made | None] = {}  # None where it cannot be had.
        self._wanted: dict[tuple[DiceRules, int], Path | None] = {}  # With the file that tells how far it is.
        self._requests: queue.LifoQueue[DiceGame] = queue.LifoQueue()  # The newest game is the one being played.
        self._lock = threading.RLock()
        self._worker = threading.Thread(target=self._work, daemon=True)

    def if_at_hand(self, game: DiceGame) -> Made | None:
        """It, or None. This starts no work."""
        with self._lock:
            if _key(game) not in self._made and _key(game) not in self._wanted and self._is_at_hand(game):
                self._open(game)
            return self._made.get(_key(game))

    def if_ready(self, game: DiceGame) -> Made | None:
        """It, or None for now. Asking starts the work."""
        with self._lock:
            made = self.if_at_hand(game)
            if _key(game) not in self._made and _key(game) not in self._wanted:
                self._wanted[_key(game)] = None
                self._requests.put(game)
                if not self._worker.is_alive():
                    self._worker.start()
            return made

    def when_ready(self, game: DiceGame, title: str) -> Made | None:
        """Wait for it, with a progress bar of that title. None means that it cannot be had."""
        if (made := self.if_ready(game)) is None:
            with progress(title, 1, lasting=False) as report:
                while (made := self.if_ready(game)) is None and self.is_making(game):
                    report(self.share_done(game), "")
                    time.sleep(_SECONDS_BETWEEN_LOOKS)
        return made or self.if_ready(game)

    def is_making(self, game: DiceGame) -> bool:
        return _key(game) in self._wanted

    def share_done(self, game: DiceGame) -> float:
        with contextlib.suppress(OSError):
            if tally := self._wanted.get(_key(game)):
                return tally.stat().st_size / 100
        return 0.0

    def _work(self) -> None:
        while True:
            game = self._requests.get()
            try:
                if self._can_be_kept(game):
                    # In a process of its own it leaves the answers to moves quick, and ends at once when we do.
                    with tempfile.TemporaryDirectory() as folder, contextlib.closing(ChildProcess()) as child:
                        (tally := Path(folder, "done")).touch()
                        self._wanted[_key(game)] = tally
                        child.call(_make_quietly, self._make, game, tally)
            except (UserError, RunError, OSError):
                self._settle(game, None)
            else:
                self._open(game)

    def _open(self, game: DiceGame) -> None:
        made = None
        try:
            made = self._make(game, lambda share: None)
        except Exception as error:  # Those who wait must hear of any failure, and the worker must go on.
            notice(f"The coach could not prepare {game}: {error}")
        self._settle(game, made)

    def _settle(self, game: DiceGame, made: Made | None) -> None:
        with self._lock:
            self._made[_key(game)] = made
            self._wanted.pop(_key(game), None)
            if len(self._made) > _KEPT:
                del self._made[next(iter(self._made))]


def _key(game: DiceGame) -> tuple[DiceRules, int]:
    return game.rules, game.players


def _make_quietly(make: Callable[[DiceGame, Watch], object], game: DiceGame, tally: Path) -> None:
    """The length of the file `tally` is the percentage that is done."""
    if hasattr(os, "nice"):
        os.nice(10)
    nothing = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nothing, stream.fileno())
    make(game, lambda share: os.truncate(tally, int(100 * min(share, 1))))


def _duel_ready_to_answer(game: DiceGame, watch: Watch) -> Duel:
    duel, state = solved_duel(game), game.start(1, np.random.default_rng(0))
    duel.action_values(game.view(state, game.seat(state)))  # Compiles it.
    return duel


DUELS = Workshop(_duel_ready_to_answer, is_cached, lambda game: can_keep(table_size(game)))
