"""A game whose rules are compiled, so that other compiled code can play it without a return to Python."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np

from general_env.draws import source_of
from general_env.game import Game, Position, State, View
from general_env.packing import Packing


class Kernels(NamedTuple):
    """`Game`'s methods as functions. Each takes a state and the game's `tables`, and then what is named beside it."""

    step: Callable[..., None]  # actions, a `draws.Source`
    seat: Callable[..., np.ndarray]
    ended: Callable[..., np.ndarray]  # seats, and whether to ignore them and ask if the whole game is over
    fill_returns: Callable[..., None]  # the (games, players) result
    fill_reasons: Callable[..., None]  # the viewers' seats, the (games, actions) result


_NO_SEATS = np.zeros(0, np.int64)


class CompiledGame(Game):
    kernels: ClassVar[Kernels]
    tables: np.ndarray  # One record: the rules, as compiled code reads them.
    packing: Packing

    @abstractmethod
    def packed_view(self, state: State, seats: np.ndarray) -> np.ndarray:
        """The view, as `packing` lays it out."""

    def step(self, state: State, actions: np.ndarray, rng: np.random.Generator) -> None:
        self.kernels.step(state, self.tables, actions, source_of(rng))

    def seat(self, state: State) -> np.ndarray:
        return self.kernels.seat(state, self.tables)

    def over(self, state: State) -> np.ndarray:
        return self.kernels.ended(state, self.tables, _NO_SEATS, True)

    def over_for(self, state: State, seats: np.ndarray) -> np.ndarray:
        return self.kernels.ended(state, self.tables, seats, False)

    def returns(self, state: State) -> np.ndarray:
        self.kernels.fill_returns(state, self.tables, returns := np.empty((len(state), self.players)))
        return returns

    def view(self, state: State, seats: np.ndarray) -> View:
        return self.packing.view(self.packed_view(state, seats))

    def position(self, state: State, seats: np.ndarray) -> Position:
        return self.packing.position(self.packed_view(state, seats))
