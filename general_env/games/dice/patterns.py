"""What a box can ask of the dice. Each pattern is the sets of dice that meet it."""

from itertools import combinations, permutations

from general_env.games.dice.actions import FACE_BOXES, FACES, N_DICE

Dice = tuple[int, ...]

STRAIGHT = "straight"  # Its sets are a house rule.
FIVE = "five_of_a_kind"
SECOND_FIVE = "second_five_of_a_kind"  # It scores only while the card's five of a kind holds points.
CHANCE = "chance"


def _equal(count: int) -> tuple[Dice, ...]:
    return tuple((face,) * count for face in FACES)


def _in_a_row(count: int) -> tuple[Dice, ...]:
    return tuple(tuple(range(low, low + count)) for low in FACES if low + count - 1 in FACES)


PATTERNS: dict[str, tuple[Dice, ...]] = {
    **{name: tuple((face,) * count for count in range(1, N_DICE + 1)) for face, name in enumerate(FACE_BOXES, 1)},
    "one_pair": _equal(2),
    "two_pairs": tuple((low, low, high, high) for low, high in combinations(FACES, 2)),
    "three_of_a_kind": _equal(3),
    "four_of_a_kind": _equal(4),
    FIVE: _equal(5),
    SECOND_FIVE: _equal(5),
    "full_house": tuple((three,) * 3 + (two,) * 2 for three, two in permutations(FACES, 2)),
    "small_straight": _in_a_row(4),
    "large_straight": _in_a_row(5),
    STRAIGHT: _in_a_row(5),
    CHANCE: ((),),
}


def dice_that_meet(hand: Dice, sets: tuple[Dice, ...]) -> Dice | None:
    """The highest of the sets that the hand holds, or None. An empty set stands for any five dice."""
    held = (dice or hand for dice in sets if all(dice.count(face) <= hand.count(face) for face in dice))
    return max(held, key=sum, default=None)
