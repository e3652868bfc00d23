"""A whole view in one array, so that a single compiled call can fill or read all of its keys."""

import itertools
import math
from collections.abc import Mapping

import numpy as np

from general_env.game import Position, View

_INT = np.dtype(np.int32)


class Packing:
    """The first key's values for all games, then the second key's, and so on. So each key is a contiguous slice."""

    def __init__(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        *starts, self.width = itertools.accumulate(map(math.prod, shapes.values()), initial=0)
        self._keys = [
            (key, start, start + math.prod(shape), shape)
            for (key, shape), start in zip(shapes.items(), starts, strict=True)
        ]
        self._slices = [(key, slice(start, end)) for key, start, end, _ in self._keys]
        self._matrices = [(key, shape) for key, shape in shapes.items() if len(shape) > 1]

    def spans(self, keys: tuple[str, ...]) -> np.ndarray:
        """(keys, 2): where each starts among one game's values, and how many it has. One that is not shown has none."""
        shown = {key: (start, end - start) for key, start, end, _ in self._keys}
        return np.array([shown.get(key, (0, 0)) for key in keys], np.int64)

    def empty(self, games: int) -> np.ndarray:
        return np.empty(games * self.width, _INT)

    def pack(self, view: View) -> np.ndarray:
        return np.concatenate([view[key] for key, _ in self._slices], axis=None, dtype=_INT, casting="unsafe")

    def view(self, packed: np.ndarray) -> View:
        games = len(packed) // self.width
        return {
            key: packed[start * games : end * games].reshape(games, *shape) for key, start, end, shape in self._keys
        }

    def position(self, packed: np.ndarray) -> Position:
        """The row of a view of one game."""
        position = {}
        for key, part in self._slices:
            position[key] = packed[part]
        for key, shape in self._matrices:
            position[key] = position[key].reshape(shape)
        return position
