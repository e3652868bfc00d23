"""Listing a plain game's chance, by replaying a move with a stand-in for its random generator."""

from collections.abc import MutableSequence
from typing import Any

import numpy as np

from general_env.errors import UserError

Picks = tuple[int, ...]  # For each draw of one move in turn, the number of its outcome.


class ListedDraws:
    """Stands in for a `numpy.random.Generator`. It gives the outcomes in `picks`, and after those always the first.

    Each outcome that it passes over is noted in `alternatives`, so replaying all of those lists every way in which the
    move can go.
    """

    def __init__(self, picks: Picks, most_outcomes: int) -> None:
        self._given, self._most_outcomes = picks, most_outcomes
        self._made: list[int] = []
        self._outcomes = 1  # Of the whole move, if all its branches are like this one.
        self.chance = 1.0
        self.alternatives: list[Picks] = []

    def integers(self, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: Any = 0) -> Any:
        low, high = (0, low) if high is None else (low, high)
        shape = np.broadcast(low, high).shape if size is None else size
        lows, highs = (np.broadcast_to(end, shape).ravel().tolist() for end in (low, high))
        drawn = [first + self._pick(last + endpoint - first) for first, last in zip(lows, highs, strict=True)]
        return np.array(drawn, dtype).reshape(shape)[()]

    def choice(
        self, a: Any, size: Any = None, replace: bool = True, p: Any = None, axis: int = 0, shuffle: bool = True
    ) -> Any:
        items = np.arange(a) if np.ndim(a) == 0 else np.asarray(a)
        weights = np.ones(items.shape[axis]) if p is None else np.array(p, float)
        drawn = np.zeros(() if size is None else size, np.int64)
        for place in np.ndindex(drawn.shape):
            possible = np.flatnonzero(weights)
            drawn[place] = possible[self._pick(len(possible), weights[possible] / weights.sum())]
            if not replace:
                weights[drawn[place]] = 0
        return items.take(drawn, axis)

    def permutation(self, x: Any, axis: int = 0) -> np.ndarray:
        items = np.arange(x) if np.ndim(x) == 0 else np.asarray(x)
        return items.take(self._order(items.shape[axis]), axis)

    def shuffle(self, x: MutableSequence[Any] | np.ndarray, axis: int = 0) -> None:
        if isinstance(x, np.ndarray):
            x[:] = self.permutation(x, axis)
        else:
            x[:] = [x[index] for index in self._order(len(x))]

    def __getattr__(self, name: str) -> Any:
        raise UserError(f"the outcomes of rng.{name} cannot be listed, unlike those of integers, choice and the like")

    def _order(self, items: int) -> list[int]:
        left = list(range(items))
        return [left.pop(self._pick(len(left))) for _ in range(items)]

    def _pick(self, outcomes: int, chances: np.ndarray | None = None) -> int:
        self._outcomes *= outcomes
        if self._outcomes > self._most_outcomes:
            raise UserError(f"its draws can fall in more than {self._most_outcomes:,} ways")
        if len(self._made) < len(self._given):
            pick = self._given[len(self._made)]
        else:
            pick = 0
            self.alternatives += [(*self._made, other) for other in range(1, outcomes)]
        self._made.append(pick)
        self.chance *= 1 / outcomes if chances is None else chances[pick]
        return pick
