"""The agents that play by the solvers' values."""

import numpy as np

from agents.games.dice.duel import solved_duel
from agents.games.dice.solver import Values, optimal_values
from agents.games.kit import ROUNDING
from general_env.agent import Agent
from general_env.errors import UserError
from general_env.game import View
from general_env.games.dice.game import DiceGame


class Optimal(Agent):
    """Plays for the highest mean score."""

    game: DiceGame
    sweepable = True

    def __init__(self, game: DiceGame) -> None:
        super().__init__(game)
        self._values = optimal_values(game)
        self.known_mean = self._values.value

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._values.best_actions(observation, self.game.taking_any_win(observation, mask))


class OptimalDuel(Agent):
    """Plays to win against one opponent. Between equal chances, it plays for the higher mean score."""

    def __init__(self, game: DiceGame) -> None:
        if game.players != 2:
            raise UserError(f"optimal-duel plays with two players, and not {game}")
        super().__init__(game)
        self._duel, self._values = solved_duel(game), optimal_values(game)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        chances = np.where(mask, self._duel.action_values(observation), -np.inf)
        best = chances >= chances.max(axis=1, keepdims=True) - ROUNDING
        return self._values.best_actions(observation, mask & best)


class Greedy(Agent):
    """Plays for the most points this turn, whatever that leaves for later."""

    game: DiceGame
    sweepable = True

    def __init__(self, game: DiceGame) -> None:
        super().__init__(game)
        self._values = Values(game, np.zeros(0))

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._values.best_actions(observation, self.game.taking_any_win(observation, mask))
