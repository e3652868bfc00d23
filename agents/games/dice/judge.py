"""Works out what each of an agent's decisions costs, compared with the best one.

The costs of a game's decisions add up, on average, to the points that it loses. That estimate is unbiased,
and nearly free of the dice's noise.
"""

from collections import defaultdict

import numpy as np

from agents.games.dice.duel import ROUNDING, Duel, solved_duel
from agents.games.dice.exact import exact_mean
from agents.games.dice.solver import optimal_values
from agents.games.kit import Box, Verdict
from agents.system.console import notice
from general_env.agent import Agent
from general_env.errors import UserError
from general_env.game import State, View
from general_env.games.dice.actions import BOXES, FIRST_RECORD, N_ACTIONS, N_BOXES
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import HANDS, HOLD_OF_ACTION, N_HANDS, hands_of
from general_env.games.dice.rules import MAX_ROLLS

_MISTAKES_SHOWN = 5
_KINDS = N_HANDS, MAX_ROLLS + 1, N_ACTIONS, N_ACTIONS  # A mistake's hand, throw, move, and the best move.

# (hands, actions): the first action that does the same, so that equal holds count as one mistake.
FIRST_EQUAL = np.tile(np.arange(N_ACTIONS), (N_HANDS, 1))
FIRST_EQUAL[:, :FIRST_RECORD] = (HOLD_OF_ACTION[:, :, np.newaxis] == HOLD_OF_ACTION[:, np.newaxis]).argmax(axis=2)


class DiceJudge:
    def __init__(self, game: DiceGame, price_chances: bool) -> None:
        self._game, self._values = game, optimal_values(game)
        self._duel = _duel_if_possible(game) if price_chances and game.players == 2 else None
        self._points_lost = 0.0
        self._costs: dict[int, float] = defaultdict(float)  # In winning chances if those are known, else in points.
        self._games, self._points, self._scored = 0, np.zeros(N_BOXES), np.zeros(N_BOXES)

    def see_moves(self, view: View, actions: np.ndarray) -> None:
        best, costs = costs_of(self._values.action_values(view), actions)
        self._points_lost += costs.sum()
        if self._duel:
            best, costs = costs_of(self._duel.action_values(view), actions)
        wrong = np.flatnonzero(costs)
        hands = hands_of(view["dice"][wrong])
        kinds = hands, view["roll"][wrong, 0], FIRST_EQUAL[hands, actions[wrong]], best[wrong]
        keys, groups = np.unique(np.ravel_multi_index(kinds, _KINDS), return_inverse=True)
        for key, cost in zip(keys.tolist(), np.bincount(groups, costs[wrong]).tolist(), strict=True):
            self._costs[key] += cost

    def see_endings(self, state: State, seat: int) -> None:
        cards = state["cards"][:, seat]
        self._games += len(cards)
        self._points += cards.sum(axis=0)
        self._scored += (cards > 0).sum(axis=0)

    def verdict(self, sweepable: Agent | None) -> Verdict:
        optimum = self._values.value
        exact = None if sweepable is None else exact_mean(self._game, sweepable)
        costliest = sorted(self._costs, key=self._costs.__getitem__, reverse=True)[:_MISTAKES_SHOWN]
        boxes = zip(BOXES, (self._points / self._games).tolist(), (self._scored / self._games).tolist(), strict=True)
        return Verdict(
            exact=exact,
            share_lost=sum(self._costs.values()) / self._games if self._duel else None,
            points_lost=float(self._points_lost) / self._games
            if exact is None
            else max(round(optimum - exact, 10), 0.0),
            optimum=optimum,
            boxes={name: Box(mean, rate) for name, mean, rate in boxes},
            mistakes=tuple(map(self._in_words, costliest)),
        )

    def _in_words(self, key: int) -> str:
        hand, roll, taken, best = map(int, np.unravel_index(key, _KINDS))
        position = {"dice": np.array(HANDS[hand])}
        move, better = (self._game.action_name(position, action) for action in (taken, best))
        cost = self._costs[key] / self._games
        amount = f"{cost:.3%} of a win" if self._duel else f"{cost:.3f} points"
        return (
            f"with {self._game.show_faces(HANDS[hand])} on throw {roll} it {move.replace(' ', 's ', 1)}; "
            f"best is to {better}; this costs {amount} a game"
        )


def costs_of(values: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best actions, and how much less the given ones are worth. A difference within rounding counts as 0."""
    best, rows = values.argmax(axis=1), np.arange(len(actions))
    costs = (values[rows, best] - values[rows, actions]).astype(float)
    return best, np.where(costs > ROUNDING, costs, 0)


def _duel_if_possible(game: DiceGame) -> Duel | None:
    try:
        return solved_duel(game)
    except UserError as error:
        notice(f"The winning chances are left out: {error}")
        return None
