"""Which parts of a state each seat sees. A view is copied from those cells alone, so it cannot leak the others."""

import enum
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from general_env.compiling import compiled_unchecked
from general_env.game import State, View
from general_env.packing import Packing

ONE_HOT = 0  # A `Key` with this as its unit is one-hot in `flat`.
_INT = np.dtype(np.int32)
_U: Any = np.uint64


class Sides(enum.Enum):
    SHARED = enum.auto()
    EACH = enum.auto()  # The state has a row for each seat. A view has its own row first, and the rest in turn order.
    HELD = enum.auto()  # The state has one row, and an `owner` for each of its cells. A view is as for `EACH`.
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
    """A state's dtype, from each field's shape. Sized for the largest map, it lets maps share one compilation."""
    return np.dtype([(name, _INT, shape) for name, shape in fields.items()])


class Layout:
    def __init__(self, dtype: np.dtype, keys: Sequence[Key], players: int) -> None:
        self.dtype, self._keys, self._players = dtype, keys, players
        self._width = dtype.itemsize // _INT.itemsize
        numbered = np.arange(self._width, dtype=_INT).view(dtype)[0]
        self._shapes: dict[str, tuple[int, ...]] = {}
        cells, held = [], []
        for key in keys:
            if key.sides is Sides.HELD:
                self._shapes[key.name] = players, key.size
                own = np.tile(numbered[key.name][: key.size], (players, players))
                held.append(numbered["owner"][0] - numbered[key.name][0])
            else:
                own = np.stack([_seen(numbered[key.name], key, seat, players) for seat in range(players)])
                self._shapes[key.name] = own.shape[1:]
                held.append(0)
            cells.append(own.reshape(players, -1))
        self.packing = Packing(self._shapes)
        # For each viewer, the cell of the state behind each of its values.
        self._cells = np.concatenate(cells, axis=1).astype(np.uint32)
        # For each key: its span, and for a `HELD` one how far from each cell its owner's lies.
        self._spans = np.column_stack([self.packing.spans(tuple(self._shapes)), held])
        self.space = spaces.Dict(
            [(key.name, spaces.Box(key.low, key.high, self._shapes[key.name], np.int32)) for key in keys]
        )

    def view(self, state: State, seats: np.ndarray) -> View:
        return self.packing.view(self.packed_view(state, seats))

    def packed_view(self, state: State, seats: np.ndarray) -> np.ndarray:
        matrix, packed = self._matrix(np.ascontiguousarray(state)), self.packing.empty(len(state))
        _gather(matrix, np.asarray(seats, np.int64), self._cells, self._spans, packed)
        return packed

    def known(self, view: View) -> State:
        """The states as far as the view shows them, and 0 elsewhere."""
        seats = view["seat"][:, 0].astype(np.int64)
        state = np.zeros(len(seats), self.dtype)
        _scatter(self._matrix(state), seats, self._cells, self._spans, self.packing.pack(view))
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
        views = self.view(state.repeat(self._players), np.arange(self._players))
        return {
            key.name: list(map(_plain, views[key.name])) if key.sides is Sides.OWN else _plain(views[key.name][0])
            for key in self._keys
        }

    def from_data(self, data: Mapping[str, Any]) -> State:
        """The inverse of `as_data`. A key that was added after the data was stored is 0."""
        shared = {key.name for key in self._keys if key.name in data and key.sides is not Sides.OWN}
        view = {
            name: np.reshape(data[name], shape) if name in shared else np.zeros(shape)
            for name, shape in self._shapes.items()
        }
        state = np.zeros(1, self.dtype)
        _scatter(self._matrix(state), np.zeros(1, np.int64), self._cells, self._spans, self.packing.pack(view))
        for key in self._keys:
            if key.name in data and key.sides is Sides.OWN:
                state[key.name][0, : self._players] = data[key.name]
        return state

    def _matrix(self, state: State) -> np.ndarray:
        return state.view(_INT).reshape(len(state), self._width)


def _seen(cells: np.ndarray, key: Key, seat: int, players: int) -> np.ndarray:
    if key.sides is Sides.EACH:
        rows = cells[(seat + np.arange(players)) % players]
        return rows if cells.ndim == 1 else rows[:, : key.size]
    return np.atleast_1d(cells[seat] if key.sides is Sides.OWN else cells)[: key.size]


def _plain(values: np.ndarray) -> Any:
    return values.item() if values.shape == (1,) else values.tolist()


# Unsigned indices spare these loops the test for a negative one.


@compiled_unchecked
def _gather(matrix: np.ndarray, seats: np.ndarray, cells: np.ndarray, spans: np.ndarray, packed: np.ndarray) -> None:
    """From the states, as a matrix, into their packed view."""
    games, players = _checked_sizes(matrix, seats, cells, packed)
    for key in range(len(spans)):
        start, size, to_owner = spans[key, 0], spans[key, 1], spans[key, 2]
        for game, seat in enumerate(seats):
            first = start * games + size * game
            if not to_owner:
                for index in range(size):
                    packed[_U(first + index)] = matrix[game, cells[seat, _U(start + index)]]
                continue
            places, pieces = size // players, np.int64(cells[0, start])
            for later in range(players):
                side, holder = first + later * places, np.int32((seat + later) % players)
                for place in range(places):
                    is_held = matrix[game, _U(pieces + to_owner + place)] == holder
                    packed[_U(side + place)] = matrix[game, _U(pieces + place)] * is_held


@compiled_unchecked
def _scatter(matrix: np.ndarray, seats: np.ndarray, cells: np.ndarray, spans: np.ndarray, packed: np.ndarray) -> None:
    """The inverse of `_gather`, into states that are 0 or hold the same games."""
    games, players = _checked_sizes(matrix, seats, cells, packed)
    for key in range(len(spans)):
        start, size, to_owner = spans[key, 0], spans[key, 1], spans[key, 2]
        for game, seat in enumerate(seats):
            first = start * games + size * game
            if not to_owner:
                for index in range(size):
                    matrix[game, cells[seat, _U(start + index)]] = packed[_U(first + index)]
                continue
            places, pieces = size // players, np.int64(cells[0, start])
            for later in range(players):
                side, holder = first + later * places, np.int32((seat + later) % players)
                for place in range(places):  # Without a branch, which the processor could not foresee.
                    owner = _U(pieces + to_owner + place)
                    matrix[game, owner] = max(matrix[game, owner], np.int32(holder * (packed[_U(side + place)] != 0)))
                for place in range(places):
                    matrix[game, _U(pieces + place)] = max(matrix[game, _U(pieces + place)], packed[_U(side + place)])


@compiled_unchecked
def _checked_sizes(matrix: np.ndarray, seats: np.ndarray, cells: np.ndarray, packed: np.ndarray) -> tuple[int, int]:
    """The numbers of games and of players."""
    assert len(seats) == len(matrix) and len(packed) == len(matrix) * cells.shape[1]
    for seat in seats:
        assert 0 <= seat < len(cells)
    return len(matrix), len(cells)
