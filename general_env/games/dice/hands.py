"""Every hand and every hold, numbered, and what each hand scores."""

from collections import Counter
from itertools import combinations_with_replacement, product

import numpy as np

from general_env.compiling import compiled
from general_env.games.dice.actions import BOXES, FIRST_RECORD, HOLD_ALL, N_BOXES, N_DICE, N_FACES, held_faces
from general_env.games.dice.rules import DiceRules

FACES = range(1, N_FACES + 1)

HANDS = list(combinations_with_replacement(FACES, N_DICE))  # 252, each in ascending order.
HOLDS = [hold for size in range(N_DICE) for hold in combinations_with_replacement(FACES, size)]  # 210.
N_HANDS, N_HOLDS = len(HANDS), len(HOLDS)
HAND_INDEX = {hand: index for index, hand in enumerate(HANDS)}
HOLD_INDEX = {hold: index for index, hold in enumerate(HOLDS)}

# The hand of each of the 7,776 throws, which are numbered by reading their dice in base six.
HAND_OF_THROW = np.array([HAND_INDEX[tuple(sorted(throw))] for throw in product(FACES, repeat=N_DICE)], np.int16)

# (hands, 32): what each holding action keeps. Holding all five is never legal, and points at the empty hold.
HOLD_OF_ACTION = np.array(
    [[HOLD_INDEX[tuple(held_faces(hand, action % HOLD_ALL))] for action in range(FIRST_RECORD)] for hand in HANDS]
)


def hands_of(dice: np.ndarray) -> np.ndarray:
    """`hand_of` for a batch."""
    return HAND_OF_THROW[np.ravel_multi_index(tuple(dice.T - 1), (N_FACES,) * N_DICE)]


@compiled
def hand_of(dice: np.ndarray) -> int:
    throw = 0
    for face in dice:
        throw = throw * N_FACES + face - 1
    return HAND_OF_THROW[throw]


@compiled
def is_served(roll: int, locked: np.ndarray, any_full_throw: bool) -> bool:
    return roll == 1 or (any_full_throw and not locked.any())


def score_table(rules: DiceRules) -> np.ndarray:
    """(plain or served, hands, boxes): the points that recording would write."""
    table = np.zeros((2, N_HANDS, N_BOXES), np.int32)
    for index, hand in enumerate(HANDS):
        table[:, index, :N_FACES] = [face * hand.count(face) for face in FACES]
        for box in _patterns(hand, rules):
            table[:, index, BOXES.index(box)] = getattr(rules.points, box), getattr(rules.served_points, box)
    return table


def _patterns(hand: tuple[int, ...], rules: DiceRules) -> tuple[str, ...]:
    match sorted(Counter(hand).values()):
        case [5]:
            return ("five_of_a_kind", *rules.five_counts_as)
        case [1, 4]:
            return ("four_of_a_kind",)
        case [2, 3]:
            return ("full_house",)
    return ("straight",) if hand in rules.straights else ()
