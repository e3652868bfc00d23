"""A yardstick for cards with columns. It values each column as if that were played alone."""

import numpy as np

from agents.games.dice.solver import Values, can_solve, optimal_values
from agents.system.threads import for_shares_of
from general_env.agent import Agent, best_legal
from general_env.game import View
from general_env.games.dice.card import summaries_of
from general_env.games.dice.columns import Column
from general_env.games.dice.endings import endings_of, moments_of, values_at
from general_env.games.dice.game import DiceGame

_GAMES_AT_ONCE = 1024
_DIGITS = 6  # Moves that agree in so many count as equal, so that every processor picks the same one.


class Columnwise(Agent):
    """Works each turn out exactly, for the points now and the best mean of each column, without jokers, later.

    A point counts for its column's multiplier or, where the columns are won apart, for its game points. It takes the
    jokers and bonuses that come its way, and never looks at the other cards.
    """

    game: DiceGame

    def __init__(self, game: DiceGame) -> None:
        super().__init__(game)
        self._solved: list[Values] = [optimal_values(alone) for alone in _each_column_alone(game)]
        self._weights = game.card["game_points"][: game.columns] if game.stakes else game.multipliers

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        game, values = self.game, np.empty(mask.shape)
        summaries = summaries_of(game.cards, observation["scorecard"])
        moments = moments_of(game).after_actions(observation, may_win=False)

        def fill(share: slice) -> None:
            for start in range(share.start, share.stop, _GAMES_AT_ONCE):
                rows = slice(start, min(start + _GAMES_AT_ONCE, share.stop))
                values[rows] = self._values_at(summaries[rows], moments[rows])

        for_shares_of(len(mask), fill)
        return best_legal(values.round(_DIGITS), game.taking_any_win(observation, mask))

    def _values_at(self, summaries: np.ndarray, moments: np.ndarray) -> np.ndarray:
        endings = endings_of(self.game, summaries)
        later = sum(
            weight * self._to_come(solved, column)
            for weight, solved, column in zip(self._weights, self._solved, endings.summaries.T, strict=True)
        )
        now = endings.gains * (self._weights / self.game.multipliers)[endings.columns[endings.cards]]
        worth = np.append(now + np.take(later, endings.cards), 0)
        return values_at(self.game, endings, worth[np.newaxis], moments)[0]

    def _to_come(self, solved: Values, summaries: np.ndarray) -> np.ndarray:
        """Without the extra bonus, a summary may have one bit less."""
        card, plain = self.game.card, solved.game.card
        rest = summaries & (plain["upper_bits"] | plain["scored_bit"])
        return solved.to_come((summaries >> card["open_shift"] << plain["open_shift"] | rest)[:, np.newaxis])


def can_value_columns(game: DiceGame) -> bool:
    return all(map(can_solve, _each_column_alone(game)))


def _each_column_alone(game: DiceGame) -> list[DiceGame]:
    plain = {"joker": "none", "extra_bonus": 0, "won_by": "total", "sweep_bonus": 0}
    changes = (plain | {"columns": (Column(order=own.order),)} for own in game.rules.columns)
    return [type(game)(game.rules.model_copy(update=own), 1) for own in changes]
