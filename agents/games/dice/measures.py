"""What the coach counts in: points or winning chances, from a solver where there is one, and else from a lookahead."""

import functools
from collections.abc import Callable, Hashable
from typing import NamedTuple, Protocol

import numpy as np

from agents.games.dice.duel import Duel
from agents.games.dice.judge import points_of
from agents.games.dice.solver import Values
from agents.games.kit import ROUNDING
from general_env.game import View
from general_env.games.dice.game import DiceGame
from general_env.games.dice.positions import all_totals

# An estimate is no ground to call a move a mistake if it costs less than this.
_LEAST_ESTIMATED_COST = {"points": 0.05, "chances": 0.0005, "stakes": 0.0005}


class Estimates(Hashable, Protocol):
    """What a lookahead offers."""

    game: DiceGame

    def points(self, view: View) -> np.ndarray:
        """(games, actions): the points that each action leads to, -inf where it is illegal."""

    def chances(self, view: View) -> np.ndarray:
        """(games, actions, seats): each seat's share of the win after each action, from the mover's on."""

    def points_to_come(self, summaries: np.ndarray) -> np.ndarray: ...
    def first_points(self) -> float: ...
    def first_chances(self) -> list[float]: ...


class Measure(NamedTuple):
    unit: str  # "points", "chances" or, where the columns are won apart, "stakes": a share of the game points.
    # (games, actions, seats): the prospects after each action, from the mover's on. In points, only the mover has any.
    prospects: Callable[[View], np.ndarray]
    at_start: list[float]  # By seat.
    is_estimated: bool = False
    to_come: Callable[[np.ndarray], np.ndarray] = np.zeros_like  # In points: those to come, by a card's summaries.

    def values(self, view: View) -> np.ndarray:
        """(games, actions): the mover's winning chances or expected final score, -inf for an illegal action."""
        return self.prospects(view)[..., 0].astype(float)

    @property
    def least_cost(self) -> float:
        return _LEAST_ESTIMATED_COST[self.unit] if self.is_estimated else ROUNDING


def in_exact_points(game: DiceGame, solved: Values) -> Measure:
    prospects = functools.partial(_expected_scores, game, solved.action_values)
    return Measure("points", prospects, [solved.value] * game.players, False, solved.to_come)


def in_estimated_points(game: DiceGame, lookahead: Estimates) -> Measure:
    prospects = functools.partial(_expected_scores, game, lookahead.points)
    return Measure("points", prospects, [lookahead.first_points()] * game.players, True, lookahead.points_to_come)


def _expected_scores(game: DiceGame, to_come: Callable[[View], np.ndarray], view: View) -> np.ndarray:
    return (points_of(to_come, game, view) + all_totals(game.cards, view)[:, :1])[..., np.newaxis]


def in_exact_chances(duel: Duel) -> Measure:
    def prospects(view: View) -> np.ndarray:
        own = duel.action_values(view).astype(float)
        return np.stack([own, 1 - own], axis=2)

    return Measure("chances", prospects, [duel.value, 1 - duel.value])


@functools.lru_cache(maxsize=8)
def in_estimated_chances(lookahead: Estimates) -> Measure:
    unit = "stakes" if lookahead.game.stakes else "chances"
    return Measure(unit, lookahead.chances, lookahead.first_chances(), is_estimated=True)
