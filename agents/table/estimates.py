"""Hints and reviews for the games that are not solved. They come from the shipped network, and are only estimates."""

import contextlib
import functools
import itertools
import os
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from agents.games.adapter import Adapter, Data, Played, Refusal
from agents.games.catalogue import KITS
from agents.games.kit import GUIDED
from agents.lookup.resolving import agent_for, ships_for
from agents.players.turn_search import finish_turns
from agents.system.errors import RunError
from agents.system.processes import ChildProcess
from agents.table.adapters import stored_adapter

_SWINGS = 5
_TRIES = 8
_LEAST_SWING = 0.02


class Estimator:
    """`apart` works in a process of its own, so that a long search holds up nobody's moves."""

    def __init__(self, *, apart: bool = False) -> None:
        self._apart, self._lock = apart, threading.Lock()
        self._child: ChildProcess | None = None

    def hint(self, adapter: Adapter, position: Data, rng: np.random.Generator) -> Data:
        if not KITS[adapter.game.id].guided:
            return adapter.hint(position, rng)
        return self._call(_hint, adapter, position, int(rng.integers(2**63)))

    def review(self, adapter: Adapter, history: Sequence[Played], last: Data) -> Data:
        """The "chart" of each seat's winning chances, the moves that were the largest "swings", and any "plans"."""
        if not can_review(adapter):
            raise Refusal("missing", f"no network ships for {adapter.game}, so it has no review")
        starts = [index for index, played in enumerate(history) if _begins_a_step(adapter, played.position)]
        positions = [*(history[index].position for index in starts), last]
        chances, as_seen_next = self._call(_chances, adapter, positions)
        swings: list[Data] = []
        for step, (start, end) in enumerate(itertools.pairwise([*starts, len(history)])):
            seat, lines = history[start].seat, adapter.log(history[start:end], positions[step + 1])
            before, after = float(as_seen_next[step, seat]), float(chances[step + 1, seat])
            if lines and abs(after - before) >= _LEAST_SWING and _was_a_choice(adapter, positions[step]):
                swings.append({"step": step, "seat": seat, "before": before, "after": after, "lines": lines})
        largest = sorted(swings, key=lambda swing: -abs(swing["after"] - swing["before"]))[:_SWINGS]
        chart = {"unit": "chances", "estimated": True, "series": chances.T.tolist()}
        plans = self._call(_plans, adapter, positions)
        return {"chart": chart, "swings": [swing for swing in swings if swing in largest], "plans": plans}

    def close(self) -> None:
        if self._child:
            self._child.close()

    def _call(self, function: Callable[..., Any], adapter: Adapter, *arguments: Any) -> Any:
        game = adapter.game.id, adapter.game.rules.model_dump_json(), adapter.game.players
        if not self._apart:
            return function(game, *arguments)
        with self._lock:
            try:
                if self._child is None or not self._child.is_alive():
                    self._child = ChildProcess()
                    self._child.call(_give_way)
                return self._child.call(function, game, *arguments)
            except RunError as error:
                raise Refusal("agent", f"the search {error}") from None


@functools.lru_cache(maxsize=32)
def can_review(adapter: Adapter) -> bool:
    return KITS[adapter.game.id].guided and ships_for(adapter.game, GUIDED)


def _give_way() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    with contextlib.suppress(AttributeError):  # Windows has no such call.
        os.nice(5)


@functools.lru_cache(maxsize=8)
def _adviser(adapter: Adapter) -> Any:
    return agent_for(GUIDED, adapter.game) if can_review(adapter) else None


def _hint(game: tuple[str, str, int], position: Data, seed: int) -> Data:
    adapter: Any = stored_adapter(*game)
    return adapter.hint(position, np.random.default_rng(seed), _adviser(adapter))


def _plans(game: tuple[str, str, int], positions: list[Data]) -> list[Data]:
    adapter: Any = stored_adapter(*game)
    return adapter.reviewed_plans(positions, _adviser(adapter))


def _chances(game: tuple[str, str, int], positions: list[Data]) -> list[np.ndarray]:
    """(positions, seats): the chances as each mover sees them, and the same as the mover of the next position would.

    The network's view shifts from seat to seat, so only two of one seat's views show what a move changed. It knows
    only the view of a seat that is to move, though. So where the turn passes, the move is set beside the network's own.
    """
    adapter: Any = stored_adapter(*game)
    state, guide = np.concatenate([adapter.game.layout.from_data(one) for one in positions]), _adviser(adapter).guide
    own = guide.estimates(state)
    passes = np.flatnonzero(np.diff(adapter.game.seat(state)) * ~adapter.game.over(state[1:]))
    next_movers = own.copy()
    if len(passes):
        tries, rng = state[passes].repeat(_TRIES), np.random.default_rng(0)
        finish_turns(adapter.game, guide, tries, adapter.game.seat(tries), rng, until_another_moves=True)
        next_movers[passes] = guide.estimates(tries).reshape(len(passes), _TRIES, -1).mean(axis=1)
    both = ((returns + 1).clip(1e-9, 2) for returns in (own, next_movers))
    return [chances / chances.sum(axis=1, keepdims=True) for chances in both]


def _begins_a_step(adapter: Any, position: Data) -> bool:
    """A set-up's moves and an answer within another's turn would show little but whose view an estimate is from."""
    if adapter.half_made(position) or adapter.is_routine(position):
        return False
    state = adapter.game.layout.from_data(position)
    return adapter.game.seat(state)[0] == adapter.game.turn_of(state)[0]


def _was_a_choice(adapter: Any, position: Data) -> bool:
    """Which set of cards to trade is none, where one must be traded."""
    moves = [choice["move"] for choice in adapter.choices(position)]
    return len(moves) > 1 and not all(move["action"].startswith("trade") for move in moves)
