"""What all searches share."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from agents.system.console import notice_once
from general_env.agent import Agent
from general_env.game import State, View

_SLOW_BATCH = 500


class Advice(NamedTuple):
    action: int
    expected: float  # The mover's return.
    endings: State | None = None  # How the turn ended in each try, if the search plays whole turns.


class Searcher(Agent):
    """An agent that tries its moves out, and so can advise on them."""

    simulations: int  # About how many it makes for a decision.

    @abstractmethod
    def advice(self, view: View, mask: np.ndarray, rng: np.random.Generator, at_least: int) -> list[Advice]:
        """For a batch of one game: the moves that were tried, with the one that it would make first."""

    @abstractmethod
    def outcomes(self, state: State, rng: np.random.Generator) -> np.ndarray:
        """(games, players): the returns that come of these games, by one simulation each. It may change them."""

    def _warn_if_slow(self, positions: int) -> None:
        if positions > _SLOW_BATCH:
            notice_once("The search takes seconds for each game, so this will be slow. --games 100 is quicker.")
