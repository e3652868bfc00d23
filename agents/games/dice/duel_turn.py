"""One turn of the two-player game, for a row of leads or positions at once.

A turn ends in one of a few outcomes: a box, and the points written in it. Given the mover's chances after each, the
values of all holds follow by adding one die at a time, and each hand's best hold by taking one away at a time.
"""

import functools
from typing import NamedTuple

import numpy as np

from agents.games.dice.lanes import add, larger, load, rows_of_lanes, scale, store
from general_env.compiling import compiled_unchecked
from general_env.games.dice.actions import N_BOXES, N_DICE, N_FACES
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import FACES, HAND_OF_THROW, HANDS, HOLDS, N_HANDS, N_HOLDS

MOST_OUTCOMES = N_DICE + 1  # A box can hold at most this many different scores.

# Holds, then hands: every set of up to five dice, the smaller ones first.
_SETS = HOLDS + HANDS
_INDEX = {dice: index for index, dice in enumerate(_SETS)}
_WITH_ONE_MORE = np.array([[_INDEX[tuple(sorted((*hold, face)))] for face in FACES] for hold in HOLDS], np.int16)
_WITH_ONE_LESS = np.array(  # A set of fewer than five dice repeats some entries, to fill its row.
    [np.resize([_INDEX[dice[:die] + dice[die + 1 :]] for die in range(len(dice))], N_DICE) for dice in _SETS], np.int16
)
_WITHOUT_TOP_FACE = np.array([_INDEX[tuple(face for face in dice if face < dice[-1])] for dice in _SETS], np.int16)
_TOP_FACE_OUTCOME = np.array(
    [0] + [(dice[-1] - 1) * MOST_OUTCOMES + dice.count(dice[-1]) for dice in _SETS[1:]], np.int16
)
_HAND_CHANCES = (np.bincount(HAND_OF_THROW) / len(HAND_OF_THROW)).astype(np.float32)


class Turn(NamedTuple):
    """The rules as tables, and one thread's working memory."""

    rolls: int
    any_full_throw: bool
    points: np.ndarray  # (boxes, outcomes): each outcome's points; -1 where a box has fewer outcomes.
    outcome_of: np.ndarray  # (plain or served, hands, boxes): a row of `outcomes`.
    patterns: np.ndarray  # The hands that score in a pattern box.
    outcomes: np.ndarray  # The mover's chances after each outcome. The caller fills these in, with -1 for a filled box.
    served: np.ndarray  # For each hand in `patterns`: the chances after its best outcome when it is served.
    sets: np.ndarray  # For each hold and hand: its value at the throw that is being worked out.


def new_turn(game: DiceGame) -> Turn:
    memory = map(rows_of_lanes, (N_BOXES * MOST_OUTCOMES, N_HANDS, len(_SETS)))
    return Turn(game.rules.rolls, game.any_full_throw, *_outcome_tables(game), *memory)


@functools.lru_cache(maxsize=8)
def _outcome_tables(game: DiceGame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    scores = game.score_table
    points, outcome_of = np.full((N_BOXES, MOST_OUTCOMES), -1), np.zeros(scores.shape, np.int16)
    for box in range(N_BOXES):
        distinct = np.unique(scores[..., box])
        points[box, : len(distinct)] = distinct
        outcome_of[..., box] = box * MOST_OUTCOMES + np.searchsorted(distinct, scores[..., box])
    patterns = np.flatnonzero(scores[1, :, N_FACES:].any(axis=1))
    return points, outcome_of, patterns


@compiled_unchecked
def value_last_throw(turn: Turn) -> None:
    """Value each hand at its best outcome. More points never hurt, so that best can be built up face by face."""
    outcomes, sets = turn.outcomes, turn.sets
    best = load(outcomes, 0)
    for box in range(1, N_BOXES):
        best = larger(best, load(outcomes, box * MOST_OUTCOMES))  # Writing a 0.
    store(sets, 0, best)
    for index in range(1, N_HOLDS + N_HANDS):
        store(sets, index, larger(load(sets, _WITHOUT_TOP_FACE[index]), load(outcomes, _TOP_FACE_OUTCOME[index])))
    for hand in turn.patterns:
        plain = served = load(sets, N_HOLDS + hand)
        for box in range(N_FACES, N_BOXES):
            plain = larger(plain, load(outcomes, turn.outcome_of[0, hand, box]))
            served = larger(served, load(outcomes, turn.outcome_of[1, hand, box]))
        store(sets, N_HOLDS + hand, plain)
        store(turn.served, hand, served)


@compiled_unchecked
def value_holds(turn: Turn, full_throw_serves: bool) -> None:
    """Value each hold, before the other dice are thrown, as the mean of the hands that it can lead to."""
    sets = turn.sets
    for hold in range(N_HOLDS - 1, -1, -1):
        total = load(sets, _WITH_ONE_MORE[hold, 0])
        for face in range(1, N_FACES):
            total = add(total, load(sets, _WITH_ONE_MORE[hold, face]))
        store(sets, hold, scale(total, 1 / N_FACES))
    if full_throw_serves:
        total = load(sets, 0)
        for hand in turn.patterns:
            unserved = load(sets, N_HOLDS + hand)
            bonus = add(larger(load(turn.served, hand), unserved), scale(unserved, -1))
            total = add(total, scale(bonus, _HAND_CHANCES[hand]))
        store(sets, 0, total)


@compiled_unchecked
def value_earlier_throw(turn: Turn) -> None:
    """Value each hand one throw earlier: the best of every hold within it, and of the hand's value so far.

    That value stands for recording it. It may also be that of a hold with fewer throws left, which is never better.
    """
    sets = turn.sets
    for index in range(1, N_HOLDS + N_HANDS):
        best = load(sets, index)
        for die in range(N_DICE):
            best = larger(best, load(sets, _WITH_ONE_LESS[index, die]))
        store(sets, index, best)
