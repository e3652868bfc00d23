"""Every hand and every hold, numbered."""

from itertools import combinations_with_replacement, product

import numpy as np

from general_env.compiling import compiled
from general_env.games.dice.actions import FACES, FIRST_RECORD, HOLD_ALL, N_DICE, N_FACES, held_faces

HANDS = list(combinations_with_replacement(FACES, N_DICE))  # 252, each in ascending order.
HOLDS = [hold for size in range(N_DICE) for hold in combinations_with_replacement(FACES, size)]  # 210.
N_HANDS, N_HOLDS = len(HANDS), len(HOLDS)
HAND_INDEX = {hand: index for index, hand in enumerate(HANDS)}
HOLD_INDEX = {hold: index for index, hold in enumerate(HOLDS)}
FIVE_EQUAL = np.array([hand[0] * (hand[0] == hand[-1]) for hand in HANDS], np.int8)  # Their face, or else 0.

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
