"""A game as the line protocol tells it: states by absolute seat, whole moves and public events, all as JSON data."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from agents.games.adapter import Data
from general_env.errors import UserError
from general_env.game import Game, State, View

Step = tuple[View, int]  # One of the game's own actions, with the position in which it is taken.


class BadMove(UserError):
    """A move that is illegal, or none at all. The message says why."""


class Wire(ABC):
    """Each view here is of one game. Everything but `step` is made from a view, and so can leak nothing."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def rules(self) -> Data:
        """The value in force of each rule."""
        return self.game.rules.model_dump(mode="json")

    @abstractmethod
    def fixtures(self) -> Data:
        """What else a program is told once, such as the map."""

    def mover(self, view: View) -> int:
        """The seat whose view this is, which must be the mover's."""
        return int(view["seat"][0, 0])

    @abstractmethod
    def state(self, view: View, seat: int) -> Data:
        """All that the seat's view shows."""

    @abstractmethod
    def view(self, state: Data, seat: int) -> dict[str, Any]:
        """The inverse of `state`, as an observation that is still to be checked."""

    @abstractmethod
    def moves(self, view: View) -> list[Data]:
        """The legal moves. Each can be sent as it is."""

    @abstractmethod
    def steps(self, view: View, move: Data) -> list[Step]:
        """The actions that make a whole move. Raises a `BadMove`."""

    @abstractmethod
    def whole_move(self, view: View, act: Callable[[View], int]) -> Data:
        """The inverse of `steps`: the move whose actions `act` chooses."""

    @abstractmethod
    def step(self, state: State, actions: np.ndarray, rng: np.random.Generator) -> list[list[Data]]:
        """Exactly `Game.step`. Returns for each game the events that all players saw."""

    def require_to_move(self, view: View, seat: int) -> None:
        """Refuse a stranger's view if no game has it, or if it is not the seat's turn in it."""
        state = self.game.state_from(view, np.random.default_rng(0))
        if self.game.over(state)[0] or self.game.seat(state)[0] != seat:
            raise UserError(f"seat {seat} is not to move in that state")

    def require_legal(self, view: View, action: int) -> Step:
        if reason := self.game.legal(view)[0, action]:
            raise BadMove(self.game.reasons[reason])
        return view, action
