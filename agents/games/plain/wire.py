"""A game in plain Python in the line protocol."""

from collections.abc import Callable
from typing import Any

import numpy as np

from agents.games.adapter import Data, Played
from agents.games.plain.adapter import PlainAdapter, as_data
from agents.games.wire import BadMove, Step, Wire
from general_env.errors import UserError, quoted
from general_env.game import State, View
from general_env.games.plain.game import LoopedGame


class PlainWire(Wire):
    game: LoopedGame

    def __init__(self, game: LoopedGame) -> None:
        super().__init__(game)
        self._adapter, fields = PlainAdapter(game), game.plain.fields
        self._by_seat = {name for name, field in fields.items() if field.per_seat and field.seen_by == "all"}
        self._single = {name for name, field in fields.items() if field.shape == () and name not in self._by_seat}

    def fixtures(self) -> Data:
        return {"actions": list(map(str, self.game.plain.actions))}

    def state(self, view: View, seat: int) -> Data:
        state = {key: values[0] for key, values in view.items() if key not in ("seat", "to_move")}
        state |= {key: np.roll(state[key], seat, axis=0) for key in self._by_seat}
        state |= {key: state[key][0] for key in self._single & state.keys()}
        later = int(view["to_move"][0, 0])
        mover = None if later < 0 else (seat + later) % self.game.players
        return {key: values.tolist() for key, values in state.items()} | {"to_move": mover}

    def view(self, state: Data, seat: int) -> dict[str, Any]:
        return state | {key: np.roll(state[key], -seat, axis=0) for key in self._by_seat} | {"seat": seat, "to_move": 0}

    def require_to_move(self, view: View, seat: int) -> None:
        if not self.game.mask(view).any():
            raise UserError("'legal' must allow an action")

    def moves(self, view: View) -> list[Data]:
        return [self._adapter.move_for({}, action) for action in np.flatnonzero(self.game.mask(view)[0]).tolist()]

    def steps(self, view: View, move: Data) -> list[Step]:
        if type(action := move.get("action")) is not int or not 0 <= action < self.game.n_actions:
            raise BadMove(f"an 'action' is a number from 0 to {self.game.n_actions - 1}, unlike {quoted(action)}")
        return [self.require_legal(view, action)]

    def whole_move(self, view: View, act: Callable[[View], int]) -> Data:
        return self._adapter.move_for({}, act(view))

    def step(self, state: State, actions: np.ndarray, rng: np.random.Generator) -> list[list[Data]]:
        before = state.copy()
        self.game.step(state, actions, rng)
        return [
            [self._event(as_data(before[[index]]), action, as_data(state[[index]]))] if action >= 0 else []
            for index, action in enumerate(actions.tolist())
        ]

    def _event(self, before: Data, action: int, after: Data) -> Data:
        played = Played(0, before["seat"], before, self._adapter.move_for(before, action), None)
        return {"event": "chose", "seat": played.seat} | self._adapter.public_move(played, after)
