"""Which parts of a state each seat sees. A view is copied from those cells alone, so it cannot leak the others."""

import enum
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from general_env.compiling import compiled_unchecked
from general_env.game import State, View

ONE_HOT = 0  # A `Key` with this as its unit is one-hot in `flat`.
_INT = np.dtype(np.int32)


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


class _Copy(NamedTuple):
    """How a key gets from the states to a view, and back. Both take the states as a matrix, seats, cells and values."""

    into_view: Callable[..., None]
    into_state: Callable[..., None]
    cells: np.ndarray


def state_type(**fields: int | tuple[int, ...]) -> np.dtype:
    """A state's dtype, from each field's shape. Sized for the largest map, it lets maps share one compilation."""
    return np.dtype([(name, _INT, shape) for name, shape in fields.items()])


class Layout:
    def __init__(self, dtype: np.dtype, keys: Sequence[Key], players: int) -> None:
        self.dtype, self._keys, self._players = dtype, keys, players
        self._width = dtype.itemsize // _INT.itemsize
        numbered = np.arange(self._width, dtype=_INT).view(dtype)[0]
        self._shapes: dict[str, tuple[int, ...]] = {}
        self._copies: dict[str, _Copy] = {}
        for key in keys:
            if key.sides is Sides.HELD:
                self._shapes[key.name] = players, key.size
                cells = np.stack([numbered[field][: key.size] for field in ("owner", key.name)])
                self._copies[key.name] = _Copy(_spread, _collect, cells)
            else:
                cells = np.stack([_seen(numbered[key.name], key, seat, players) for seat in range(players)])
                self._shapes[key.name] = cells.shape[1:]
                self._copies[key.name] = _Copy(_gather, _scatter, cells.reshape(players, -1))
        self.space = spaces.Dict(
            [(key.name, spaces.Box(key.low, key.high, self._shapes[key.name], np.int32)) for key in keys]
        )
        self._sizes = {name: math.prod(shape) for name, shape in self._shapes.items()}

    def view(self, state: State, seats: np.ndarray) -> View:
        matrix, seats = self._matrix(np.ascontiguousarray(state)), np.asarray(seats, np.int64)
        view = {}
        for name, (into_view, _, cells) in self._copies.items():
            view[name] = np.empty((len(state), *self._shapes[name]), _INT)
            into_view(matrix, seats, cells, view[name].reshape(len(state), self._sizes[name]))
        return view

    def known(self, view: View) -> State:
        """The states as far as the view shows them, and 0 elsewhere."""
        seats = view["seat"][:, 0].astype(np.int64)
        state = np.zeros(len(seats), self.dtype)
        matrix = self._matrix(state)
        for name, (_, into_state, cells) in self._copies.items():
            values = np.ascontiguousarray(view[name], _INT).reshape(len(seats), self._sizes[name])
            into_state(matrix, seats, cells, values)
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
        state = np.zeros(1, self.dtype)
        for key in (key for key in self._keys if key.name in data):
            (_, into_state, cells), values = self._copies[key.name], np.array(data[key.name], _INT).ravel()
            if key.sides is Sides.OWN:
                self._matrix(state)[0, cells.ravel()] = values
            else:
                into_state(self._matrix(state), np.zeros(1, np.int64), cells, values.reshape(1, self._sizes[key.name]))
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


@compiled_unchecked
def _gather(matrix: np.ndarray, seats: np.ndarray, cells: np.ndarray, out: np.ndarray) -> None:
    assert len(seats) == len(matrix)
    for game, seat in enumerate(seats):
        assert 0 <= seat < len(cells)
        for index in range(cells.shape[1]):
            out[game, index] = matrix[game, np.uint32(cells[seat, index])]


@compiled_unchecked
def _scatter(matrix: np.ndarray, seats: np.ndarray, cells: np.ndarray, values: np.ndarray) -> None:
    for game, seat in enumerate(seats):
        assert 0 <= seat < len(cells)
        for index in range(cells.shape[1]):
            matrix[game, np.uint32(cells[seat, index])] = values[game, index]


@compiled_unchecked
def _spread(matrix: np.ndarray, seats: np.ndarray, cells: np.ndarray, out: np.ndarray) -> None:
    size, players = cells.shape[1], out.shape[1] // cells.shape[1]
    for game, seat in enumerate(seats):
        owners, pieces = matrix[game, cells[0, 0] :], matrix[game, cells[1, 0] :]
        for later in range(players):
            shown, holder = out[game, later * size :], np.int32((seat + later) % players)
            for place in range(size):
                shown[place] = pieces[place] * (owners[place] == holder)


@compiled_unchecked
def _collect(matrix: np.ndarray, seats: np.ndarray, cells: np.ndarray, values: np.ndarray) -> None:
    size, players = cells.shape[1], values.shape[1] // cells.shape[1]
    for game, seat in enumerate(seats):
        owners, pieces = matrix[game, cells[0, 0] :], matrix[game, cells[1, 0] :]
        for later in range(players):
            shown, holder = values[game, later * size :], np.int32((seat + later) % players)
            for place in range(size):  # Without a branch, which the processor could not foresee.
                owners[place] = max(owners[place], np.int32(holder * (shown[place] != 0)))
            for place in range(size):
                pieces[place] += shown[place]
