"""One turn, for a row of positions at once. The solvers and the lookahead share it.

A turn ends in one of a few outcomes: a box, and the points written in it. Given what each outcome is worth, the values
of all holds follow by adding one die at a time, and each hand's best hold by taking one away at a time.
"""

import functools
from typing import NamedTuple

import numpy as np

from general_env.compiling import compiled_unchecked
from general_env.games.dice.actions import FACES, N_DICE, N_FACES
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import FIVE_EQUAL, HAND_OF_THROW, HANDS, HOLDS, N_HANDS, N_HOLDS
from general_env.lanes import add, larger, load, rows_of_lanes, scale, store

FIVES = np.flatnonzero(FIVE_EQUAL)  # The hands of five equal dice.

# Holds, then hands: every set of up to five dice, the smaller ones first.
_SETS = HOLDS + HANDS
_INDEX = {dice: index for index, dice in enumerate(_SETS)}
_WITH_ONE_MORE = np.array([[_INDEX[tuple(sorted((*hold, face)))] for face in FACES] for hold in HOLDS], np.int16)
_WITH_ONE_LESS = np.array(  # A set of fewer than five dice repeats some entries, to fill its row.
    [np.resize([_INDEX[dice[:die] + dice[die + 1 :]] for die in range(len(dice))], N_DICE) for dice in _SETS], np.int16
)
_HAND_CHANCES = np.bincount(HAND_OF_THROW) / len(HAND_OF_THROW)


class Turn(NamedTuple):
    """The rules as tables, and one thread's working memory."""

    rolls: int
    any_full_throw: bool
    points: np.ndarray  # (outcomes,): box by box, each from 0 upwards.
    first_outcome: np.ndarray  # (boxes + 1,): where each box's outcomes begin.
    outcome_of: np.ndarray  # (plain or served, hands, boxes)
    paying: np.ndarray  # Hand by hand, the outcomes in which it scores when it is not served.
    first_paying: np.ndarray  # (hands + 1,)
    special: np.ndarray  # The hands that may be worth more when they are served.
    outcomes: np.ndarray  # What each outcome is worth. The caller fills these in, with -1 for a filled box.
    fives: np.ndarray  # Where the rules look back: the best record of each of FIVES, plain and then served.
    served: np.ndarray  # For each special hand: its best outcome when it is served.
    win_at_once: np.ndarray  # What five equal dice are worth on the first throw, if that wins. Else it stays 0.
    sets: np.ndarray  # For each hold and hand: its value at the throw that is being worked out.


def new_turn(game: DiceGame, dtype: type) -> Turn:
    tables = outcome_tables(game)
    rows = len(tables[0]), 2 * len(FIVES) * game.looks_back, N_HANDS, 1, len(_SETS)
    return Turn(game.rules.rolls, game.any_full_throw, *tables, *(rows_of_lanes(count, dtype) for count in rows))


@functools.lru_cache(maxsize=8)
def outcome_tables(game: DiceGame) -> tuple[np.ndarray, ...]:
    """The fields of a `Turn` from `points` to `special`."""
    scores = np.moveaxis(game.score_table, 2, 0)
    points = [np.union1d(box, [0]) for box in scores]
    first = np.cumsum([0, *map(len, points)])
    places = [start + np.searchsorted(own, box) for start, own, box in zip(first, points, scores, strict=False)]
    outcome_of, (plain, served) = np.stack(places, axis=2).astype(np.int16), game.score_table
    first_paying = np.cumsum([0, *(plain > 0).sum(axis=1)])
    special = np.flatnonzero((plain != served).any(axis=1) | FIVE_EQUAL)
    return np.concatenate(points), first, outcome_of, outcome_of[0][plain > 0], first_paying, special


@compiled_unchecked
def value_holds(turn: Turn, throws_left: int) -> None:
    """Value each hold in `turn.sets`. Call it for 1 throw left, then for 2, and so on.

    With all of a turn's throws left, the empty hold's value is that of the turn.
    """
    if throws_left == 1:
        _value_last_throw(turn)
    else:
        _value_earlier_throw(turn)
    if throws_left == turn.rolls:
        for hand in FIVES:
            store(turn.served, hand, larger(load(turn.served, hand), load(turn.win_at_once, 0)))
    sets = turn.sets
    for hold in range(N_HOLDS - 1, -1, -1):
        total = load(sets, _WITH_ONE_MORE[hold, 0])
        for face in range(1, N_FACES):
            total = add(total, load(sets, _WITH_ONE_MORE[hold, face]))
        store(sets, hold, scale(total, 1 / N_FACES))
    if turn.any_full_throw or throws_left == turn.rolls:  # The empty hold can give a served hand.
        total = load(sets, 0)
        for hand in turn.special:
            unserved = load(sets, N_HOLDS + hand)
            bonus = add(larger(load(turn.served, hand), unserved), scale(unserved, -1.0))
            total = add(total, scale(bonus, _HAND_CHANCES[hand]))
        store(sets, 0, total)


@compiled_unchecked
def _value_last_throw(turn: Turn) -> None:
    """Value each hand at its best outcome. More points never hurt, so a hand may as well be offered every 0."""
    outcomes, sets, boxes = turn.outcomes, turn.sets, len(turn.first_outcome) - 1
    zero = load(outcomes, 0)
    for box in range(1, boxes):
        zero = larger(zero, load(outcomes, turn.first_outcome[box]))
    for hand in range(N_HANDS):
        best = zero
        for index in range(turn.first_paying[hand], turn.first_paying[hand + 1]):
            best = larger(best, load(outcomes, turn.paying[np.uint64(index)]))
        store(sets, N_HOLDS + hand, best)
    for hand in turn.special:
        best = zero
        for box in range(boxes):
            best = larger(best, load(outcomes, turn.outcome_of[1, hand, box]))
        store(turn.served, hand, best)
    for index in range(len(turn.fives) // 2):
        store(sets, N_HOLDS + FIVES[index], load(turn.fives, index))
        store(turn.served, FIVES[index], load(turn.fives, len(FIVES) + index))


@compiled_unchecked
def _value_earlier_throw(turn: Turn) -> None:
    """Value each hand one throw earlier: the best of every hold within it, and of the hand's value so far.

    That value stands for recording it. It may also be that of a hold with fewer throws left, which is never better.
    """
    sets = turn.sets
    for index in range(1, N_HOLDS + N_HANDS):
        best = load(sets, index)
        for die in range(N_DICE):
            best = larger(best, load(sets, _WITH_ONE_LESS[index, die]))
        store(sets, index, best)
