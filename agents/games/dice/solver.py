"""The one-player game, solved by a sweep from the last round back to the first.

Between turns only the set of open boxes matters. Such a set is a "card": bit b is 1 while box b is open.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from general_env.compiling import compiled, compiled_unchecked
from general_env.game import View
from general_env.games.dice.actions import FIRST_RECORD, HOLD_ALL, N_ACTIONS, N_BOXES, N_DICE, OPEN
from general_env.games.dice.game import DiceGame, own_parts
from general_env.games.dice.hands import FACES, HAND_INDEX, HOLD_OF_ACTION, HOLDS, N_HANDS, N_HOLDS, hand_of, is_served
from general_env.games.dice.rules import DiceRules

N_CARDS = 2**N_BOXES
EMPTY_CARD = N_CARDS - 1
BITS = 1 << np.arange(N_BOXES)
_CARDS_AT_ONCE = 32  # More would only take more memory.
IS_OPEN = np.arange(N_CARDS)[:, np.newaxis] & BITS > 0  # (cards, boxes)

# A way of deciding. It takes (cards, throw, served, holds or None, records), and values each (card, hand).
# `holds` is (cards, holds) and `records` is (cards, hands, boxes), with -inf for a filled box.
Decide = Callable[[np.ndarray, int, bool, np.ndarray | None, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Values:
    """The expected points still to come, from every position."""

    cards: np.ndarray  # (cards,): before a turn's first throw.
    holds: np.ndarray  # (cards, throws made, holds): before the other dice are thrown.
    scores: np.ndarray
    any_full_throw: bool

    @property
    def value(self) -> float:
        return float(self.cards[EMPTY_CARD])

    def action_values(self, view: View) -> np.ndarray:
        """(games, actions): the points that each action leads to, -inf where it is illegal."""
        values = np.full((len(view["dice"]), N_ACTIONS), -np.inf)
        self._weigh(view, np.ones(values.shape, bool), values)
        return values

    def best_actions(self, view: View, mask: np.ndarray) -> np.ndarray:
        """The first of the most valuable actions that the mask allows, without the cost of listing every value."""
        return self._weigh(view, mask, None)

    def _weigh(self, view: View, mask: np.ndarray, values: np.ndarray | None) -> np.ndarray:
        return _weigh(*own_parts(view), mask, self.cards, self.holds, self.scores, self.any_full_throw, values)


def sweep(game: DiceGame, decide: Decide, *, foresight: bool = True) -> Values:
    """Value every position under one way of deciding. Without `foresight`, later turns count for nothing."""
    rolls, throws = game.rules.rolls, _throw_matrix()
    card_values, hold_values = np.zeros(N_CARDS), np.full((N_CARDS, rolls + 1, N_HOLDS), -np.inf)
    rounds = (np.flatnonzero(IS_OPEN.sum(axis=1) == boxes_left) for boxes_left in range(1, N_BOXES + 1))
    for cards in (part for each in rounds for part in np.array_split(each, 1 + len(each) // _CARDS_AT_ONCE)):
        later = np.where(IS_OPEN[cards], card_values[cards[:, np.newaxis] & ~BITS], -np.inf)
        plain, served = (scores + later[:, np.newaxis] for scores in game.score_table)
        holds = None
        for roll in range(rolls, 1, -1):
            earlier = decide(cards, roll, False, holds, plain) @ throws
            if game.any_full_throw:  # Holding nothing can still give a served hand.
                earlier[:, 0] = decide(cards, roll, True, holds, served) @ throws[:, 0]
            hold_values[cards, roll - 1] = holds = earlier
        if foresight:
            card_values[cards] = decide(cards, 1, True, holds, served) @ throws[:, 0]
    return Values(card_values, hold_values, game.score_table, game.any_full_throw)


def optimal_values(game: DiceGame) -> Values:
    return _solved(type(game), game.rules)


@functools.lru_cache(maxsize=4)
def _solved(game_type: type[DiceGame], rules: DiceRules) -> Values:
    return sweep(game_type(rules), best_choice)


def best_choice(
    cards: np.ndarray, roll: int, served: bool, holds: np.ndarray | None, records: np.ndarray
) -> np.ndarray:
    best = records.max(axis=2)
    return best if holds is None else np.maximum(best, holds.T[HOLD_OF_ACTION.T].max(axis=0).T)


def random_choice(
    cards: np.ndarray, roll: int, served: bool, holds: np.ndarray | None, records: np.ndarray
) -> np.ndarray:
    total, choices = records.sum(axis=2, where=np.isfinite(records)), IS_OPEN[cards[0]].sum()
    if holds is None:
        return total / choices
    return (total + holds[:, HOLD_OF_ACTION[:, :HOLD_ALL]].sum(axis=2)) / (choices + HOLD_ALL)


@functools.cache
def _throw_matrix() -> np.ndarray:
    """(hands, holds): the chance of each hand when the dice beside a hold are thrown."""
    chances = np.zeros((N_HANDS, N_HOLDS))
    for index, hold in enumerate(HOLDS):
        for thrown in product(FACES, repeat=N_DICE - len(hold)):
            chances[HAND_INDEX[tuple(sorted(hold + thrown))], index] += 1
    return chances / chances.sum(axis=0)


@compiled
def card_of(scorecard: np.ndarray) -> int:
    card = 0
    for box in range(N_BOXES):
        card |= int(scorecard[box] == OPEN) << box
    return card


@compiled_unchecked
def _best_hold(holds: np.ndarray, hand: int, allowed: np.ndarray) -> tuple[int, float]:
    """The best allowed hold and its value. It avoids branches, which the processor would mispredict."""
    best, most = 0, -1.0  # No value is negative.
    for action in range(min(HOLD_ALL, len(allowed))):
        value = holds[HOLD_OF_ACTION[hand, action]] * allowed[action] - (not allowed[action])
        best, most = best + (action - best) * (value > most), max(most, value)
    return best, most


@compiled
def _weigh(
    dice: np.ndarray,
    roll: np.ndarray,
    locked: np.ndarray,
    scorecard: np.ndarray,
    mask: np.ndarray,
    card_values: np.ndarray,
    hold_values: np.ndarray,
    scores: np.ndarray,
    any_full_throw: bool,
    values: np.ndarray | None,
) -> np.ndarray:
    """Each game's best action. The value of every action goes into `values`, if that is given."""
    actions = np.zeros(len(dice), np.int64)
    for game in range(len(dice)):
        card, hand, throws = card_of(scorecard[game]), hand_of(dice[game]), roll[game, 0]
        served, best, most = int(is_served(throws, locked[game], any_full_throw)), 0, -np.inf
        if throws < hold_values.shape[1] - 1:
            holds = hold_values[card, throws]
            best, most = _best_hold(holds, hand, mask[game])
            if values is not None:
                for action in range(HOLD_ALL):
                    values[game, action] = holds[HOLD_OF_ACTION[hand, action]]
        for box in range(N_BOXES):
            if card >> box & 1:
                value = scores[served, hand, box] + card_values[card ^ 1 << box]
                if values is not None:
                    values[game, FIRST_RECORD + box] = value
                if mask[game, FIRST_RECORD + box] and value > most:
                    best, most = FIRST_RECORD + box, value
        if values is not None and card == 0:
            values[game, 0] = 0
        actions[game] = best
    return actions
