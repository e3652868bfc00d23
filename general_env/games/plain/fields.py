"""A plain game's fields: as the columns of a batch, as each game's own object, and as what a seat may see."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import make_dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from general_env.errors import UserError, quoted
from general_env.game import State, View
from general_env.games.plain.rules import Field

_TAKEN = ("seat", "over", "moves", "to_move", "legal")
_LARGEST = 2**31 - 1


class Fields:
    def __init__(self, fields: Mapping[str, Field], players: int) -> None:
        for name, field in fields.items():
            _check(name, field)
        self._own, self._players = dict(fields), players
        self._all = self._own | {"seat": Field(0, players - 1), "over": Field(0, 1)}
        self._shapes = {name: (players,) * field.per_seat + _shape(field) for name, field in self._all.items()}
        self.dtype = np.dtype([*((name, np.int32, shape) for name, shape in self._shapes.items()), ("moves", np.int32)])
        self._object = make_dataclass("State", self._all, slots=True)  # So that a misspelt field is an error.
        self.hides = any(field.seen_by != "all" for field in fields.values())

    def blank(self, games: int) -> State:
        state = np.zeros(games, self.dtype)
        for name, field in self._own.items():
            state[name] = np.clip(0, field.low, field.high)
        return state

    def objects(self, state: State) -> list[Any]:
        """Copies, of plain numbers and lists."""
        return list(map(self._object, *(state[name].tolist() for name in self._all)))

    def store(self, objects: Sequence[Any], state: State, rows: Any) -> None:
        for name, field in self._all.items() if len(objects) else ():
            given = [getattr(one, name) for one in objects]
            try:
                values = np.array(given)
            except ValueError:
                values = np.array(None)
            if values.dtype.kind not in "biu" or values.shape[1:] != self._shapes[name]:
                odd = next((one for one in given if np.array(one, object).shape != self._shapes[name]), given[0])
                raise UserError(
                    f"state.{name} must hold whole numbers in the shape {self._shapes[name]}, not {quoted(odd)}"
                )
            if (outside := (values < field.low) | (values > field.high)).any():
                raise UserError(
                    f"state.{name} must stay from {field.low} to {field.high}, and became {values[outside][0]}"
                )
            state[name][rows] = values

    def boxes(self) -> dict[str, spaces.Box]:
        seen = {name: field for name, field in self._own.items() if field.seen_by != "nobody"}
        shapes = {name: self._shapes[name][field.seen_by == "owner" :] or (1,) for name, field in seen.items()}
        return {name: spaces.Box(field.low, field.high, shapes[name], np.int32) for name, field in seen.items()}

    def seen(self, state: State, seats: np.ndarray) -> View:
        view, rows = {}, np.arange(len(state))[:, np.newaxis]
        for name, field in self._own.items():
            values = state[name][rows, self._from(seats)] if field.per_seat else state[name].copy()
            values = values[:, 0] if field.seen_by == "owner" else values
            if field.seen_by != "nobody":
                view[name] = values if values.ndim > 1 else values[:, np.newaxis]
        return view

    def as_far_as_seen(self, view: View, seats: np.ndarray) -> State:
        """The reverse of `seen`. What the view hides is as in a blank state."""
        state, rows = self.blank(len(seats)), np.arange(len(seats))[:, np.newaxis]
        for name in self._own.keys() & view.keys():
            field = self._own[name]
            owners = self._from(seats)[:, : 1 if field.seen_by == "owner" else None]
            place = (rows, owners) if field.per_seat else slice(None)
            state[name][place] = view[name].reshape(state[name][place].shape)
        return state

    def _from(self, seats: np.ndarray) -> np.ndarray:
        return (seats[:, np.newaxis] + np.arange(self._players)) % self._players


def _shape(field: Field) -> tuple[int, ...]:
    return (field.shape,) if isinstance(field.shape, int) else tuple(field.shape)


def _check(name: str, field: Field) -> None:
    if not (isinstance(field, Field) and isinstance(name, str) and name.isidentifier()):
        raise UserError(f"fields must map names to Fields, unlike {quoted(name)}: {quoted(field)}")
    limits = field.low, field.high
    causes = {
        "has a name that every game uses itself": name in _TAKEN,
        "needs whole numbers as its limits, the lower first": not all(
            isinstance(end, numbers.Integral) for end in limits
        )
        or not -_LARGEST <= field.low <= field.high <= _LARGEST,
        "can be seen by 'all', 'owner' or 'nobody'": field.seen_by not in ("all", "owner", "nobody"),
        "has an owner only with per_seat=True": field.seen_by == "owner" and not field.per_seat,
    }
    for cause in filter(causes.get, causes):
        raise UserError(f"the field '{name}' {cause}")
