"""The actions: below 32, each bit holds one die; from 32 on, each records a box."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from general_env.errors import UserError, quoted

FACE_BOXES = ("ones", "twos", "threes", "fours", "fives", "sixes")
BOXES = (*FACE_BOXES, "straight", "full_house", "four_of_a_kind", "five_of_a_kind")  # General's, for users alone.

N_DICE, N_FACES, MAX_PLAYERS = 5, 6, 8
MAX_BOXES = 24  # In a column.
FACES = range(1, N_FACES + 1)
HOLD_ALL = 2**N_DICE - 1
FIRST_RECORD = 2**N_DICE
OPEN = -1  # Marks a box that is not yet filled, on a scorecard.


def hold_action(dice: Sequence[int] | np.ndarray | Mapping[str, Any], faces: Iterable[int]) -> int:
    """The action that holds these faces and throws the rest. `dice` is an observation, or its dice."""
    shown = np.asarray(dice["dice"] if isinstance(dice, Mapping) else dice)
    if shown.shape != (N_DICE,):
        raise UserError(f"expected the {N_DICE} dice of one position, not {quoted(dice)}")
    free, wanted, action = sorted(shown.tolist()), list(faces), 0
    for face in wanted:
        if face not in free:
            raise UserError(f"cannot hold {' '.join(map(str, wanted))} from the dice {shown.tolist()}")
        index = free.index(face)
        free[index] = None
        action |= 1 << index
    if action == HOLD_ALL:
        raise UserError("holding all five dice throws nothing: record a box instead")
    return action


def held_faces(dice: Iterable[int], action: int) -> list[int]:
    return [int(face) for index, face in enumerate(dice) if action >> index & 1]
