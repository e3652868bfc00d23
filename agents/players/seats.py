"""An agent's seat in a batch of games. Most agents only answer positions, but some follow each game through."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from general_env.agent import Agent, ask, offence
from general_env.game import Position, State, View


class Seat:
    """`rows` are always the numbers of some games within the batch, in ascending order."""

    listens = False  # Whether it must `hear` of every step, which makes the games slower.
    retried = 0  # The illegal moves in place of which it could make another.

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def choose(self, rows: np.ndarray, view: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """An action for each game, which may be illegal."""
        return ask(self.agent, view, mask, rng)[0]

    def offence(self, row: int, position: Position, action: int) -> str:
        """What was wrong with the last choice in that game."""
        return offence(self.agent.game, position, action)

    def rest_of_move(self, row: int) -> list[int]:
        """The actions that it has settled on, to follow its last choice in that game."""
        return []

    def take_up(self, row: int, rest_of_move: Sequence[int]) -> None:
        """A choice of an earlier run was made for it in that game, with this to follow."""

    def hear(self, rows: np.ndarray, games: State, events: Sequence[Sequence[dict[str, Any]]]) -> None:
        """Any seat has made a step in these games, which all saw as those events."""

    def leave(self, state: State, returns: np.ndarray, offended: np.ndarray) -> None:
        """All games are over. The last two are (games, seats): the rewards, and who made an illegal move."""


class Follower(Agent):
    """An agent that brings its own kind of `Seat`."""

    @abstractmethod
    def seat(self, number: int, games: int) -> Seat: ...


def seat_of(agent: Agent, number: int, games: int) -> Seat:
    return agent.seat(number, games) if isinstance(agent, Follower) else Seat(agent)
