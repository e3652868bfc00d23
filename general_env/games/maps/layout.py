"""Which parts of a state each seat sees. A view is copied from those cells alone, so it cannot leak the others."""

import enum
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from general_env.compiling import compiled_unchecked
from general_env.game import State, View

ONE_HOT = 0  # A `Key` with this as its unit is one-hot in `flat`.
_INT = np.dtype(np.int32)


class Sides(enum.Enum):
    SHARED = enum.auto()
    BOTH = enum.auto()  # The state has a row for each seat, and a view has its own row first.
    OWN = enum.auto()  # The state has a row for each seat, and a view has its own row alone.


class Key(NamedTuple):
    """A field of the state, and the key of the observation that shows it."""

    name: str
    high: int
    sides: Sides = Sides.SHARED
    size: int = 1  # How much of the field this map uses.
    low: int = 0
    unit: int = 1  # `flat` divides the values by this. A power of two causes no rounding.


def state_type(**fields: int | tuple[int, ...]) -> np.dtype:
    """A state's dtype, from each field's shape. Sized for the largest map, it lets all maps share one compilation."""
    return np.dtype([(name, _INT, shape) for name, shape in fields.items()])


class Layout:
    def __init__(self, dtype: np.dtype, keys: Sequence[Key]) -> None:
        self._dtype, self._keys, self._width = dtype, keys, dtype.itemsize // _INT.itemsize
        numbered = np.arange(self._width, dtype=_INT).view(dtype)[0]
        cells = {key.name: np.stack([_seen(numbered[key.name], key, seat) for seat in (0, 1)]) for key in keys}
        self._shapes = {name: both.shape[1:] for name, both in cells.items()}
        self._cells = {name: both.reshape(2, -1) for name, both in cells.items()}
        self.space = spaces.Dict(
            [(key.name, spaces.Box(key.low, key.high, self._shapes[key.name], np.int32)) for key in keys]
        )

    def view(self, state: State, seats: np.ndarray) -> View:
        matrix, seats = self._matrix(np.ascontiguousarray(state)), np.asarray(seats, np.int64)
        view = {}
        for name, cells in self._cells.items():
            view[name] = np.empty((len(state), *self._shapes[name]), _INT)
            _gather(matrix, seats, cells, view[name].reshape(len(state), cells.shape[1]))
        return view

    def known(self, view: View) -> State:
        """The states as far as the view shows them, and 0 elsewhere."""
        seats = view["seat"][:, 0].astype(np.int64)
        state = np.zeros(len(seats), self._dtype)
        matrix = self._matrix(state)
        for name, cells in self._cells.items():
            _scatter(matrix, seats, cells, np.ascontiguousarray(view[name], _INT).reshape(len(seats), cells.shape[1]))
        return state

    def flat(self, view: View) -> np.ndarray:
        columns = []
        for key in self._keys:
            values = view[key.name].reshape(len(view[key.name]), math.prod(self._shapes[key.name]))
            if key.unit == ONE_HOT:
                choices = np.arange(key.low, key.high + 1)
                columns.append((values[..., np.newaxis] == choices).reshape(len(values), key.size * len(choices)))
            else:
                columns.append(values / np.float32(key.unit))
        return np.concatenate(columns, axis=1, dtype=np.float32)

    def as_data(self, state: State) -> dict[str, Any]:
        """One whole game, secrets included, as JSON data under the observation's keys. Seat 0's rows come first."""
        first, second = (self.view(state, np.array([seat])) for seat in (0, 1))
        return {
            key.name: [_plain(first[key.name][0]), _plain(second[key.name][0])]
            if key.sides is Sides.OWN
            else _plain(first[key.name][0])
            for key in self._keys
        }

    def from_data(self, data: Mapping[str, Any]) -> State:
        """The inverse of `as_data`. A key that was added after the data was stored is 0."""
        state = np.zeros(1, self._dtype)
        for key in (key for key in self._keys if key.name in data):
            cells = self._cells[key.name]
            self._matrix(state)[0, cells.ravel() if key.sides is Sides.OWN else cells[0]] = np.ravel(data[key.name])
        return state

    def _matrix(self, state: State) -> np.ndarray:
        return state.view(_INT).reshape(len(state), self._width)


def _seen(cells: np.ndarray, key: Key, seat: int) -> np.ndarray:
    if key.sides is Sides.BOTH:
        return cells[[seat, 1 - seat]] if cells.ndim == 1 else cells[[seat, 1 - seat], : key.size]
    return np.atleast_1d(cells[seat] if key.sides is Sides.OWN else cells)[: key.size]


def _plain(values: np.ndarray) -> Any:
    return values.item() if values.shape == (1,) else values.tolist()


@compiled_unchecked
def _gather(matrix: np.ndarray, seats: np.ndarray, cells: np.ndarray, out: np.ndarray) -> None:
    assert len(seats) == len(matrix)
    for game, seat in enumerate(seats):
        assert 0 <= seat <= 1
        for index in range(cells.shape[1]):
            out[game, index] = matrix[game, np.uint32(cells[seat, index])]


@compiled_unchecked
def _scatter(matrix: np.ndarray, seats: np.ndarray, cells: np.ndarray, values: np.ndarray) -> None:
    for game, seat in enumerate(seats):
        assert 0 <= seat <= 1
        for index in range(cells.shape[1]):
            matrix[game, np.uint32(cells[seat, index])] = values[game, index]
