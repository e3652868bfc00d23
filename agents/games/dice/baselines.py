"""The agents that play by the one-player solver's values."""

import numpy as np

from agents.games.dice.solver import best_choice, optimal_values, sweep
from general_env.agent import Agent, best_legal
from general_env.game import View
from general_env.games.dice.game import DiceGame


class Optimal(Agent):
    """Plays for the highest mean score."""

    sweepable = True

    def __init__(self, game: DiceGame) -> None:
        super().__init__(game)
        self._values = optimal_values(game)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return best_legal(self._values.action_values(observation), mask)


class Greedy(Agent):
    """Plays for the most points this turn, whatever that leaves for later."""

    sweepable = True

    def __init__(self, game: DiceGame) -> None:
        super().__init__(game)
        self._values = sweep(game, best_choice, foresight=False)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        # Many moves are equal here. Rounding lets the first of them win on every processor.
        return best_legal(self._values.action_values(observation).round(9), mask)
