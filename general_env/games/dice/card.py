"""A card's rules as tables for compiled code, and what recording a hand does.

Between turns, all that matters of a scorecard is its "summary", one whole number. From the highest bits down it holds
the open boxes, whether five of a kind has scored, and the face boxes' sum up to the bonus. A card whose rules do not
look back leaves out the last two.
"""

import functools
from typing import Any

import numpy as np

from general_env.compiling import compiled
from general_env.games.dice.actions import MAX_BOXES, N_DICE, N_FACES, OPEN
from general_env.games.dice.boxes import ALL_DICE, Box
from general_env.games.dice.hands import FIVE_EQUAL, HANDS, N_HANDS
from general_env.games.dice.patterns import FIVE, PATTERNS, SECOND_FIVE, STRAIGHT, Dice, dice_that_meet
from general_env.games.dice.rules import DiceRules, by_box

JOKERS = ("none", "free", "forced")
NO_JOKER, FREE_JOKER, FORCED_JOKER = range(len(JOKERS))

# One record, since each argument of a compiled function costs time at every call. Sets of boxes are bits.
CARD = np.dtype(
    [
        *((name, np.int64) for name in ("boxes", "rolls", "joker", "extra_bonus", "bonus_at", "bonus_points")),
        *((name, np.int64) for name in ("face_boxes", "five_box", "second_five_boxes")),
        ("box_of_face", np.int64, N_FACES + 1),
        ("open_shift", np.int64),  # Where a summary's open boxes begin.
        ("scored_bit", np.int64),  # A summary's bit for five of a kind having scored, or 0.
        ("upper_bits", np.int64),
        ("face", np.int64, MAX_BOXES),  # Whose box each one is, or 0.
        ("points", np.int16, (2, 2, N_HANDS, MAX_BOXES)),  # By whether the hand is a joker, and whether it is served.
        ("any_full_throw", np.bool_),
        ("served_five_wins", np.bool_),
    ],
    align=True,
)
Card = np.void
Cards = np.ndarray  # An array of one `Card`, which is how Python hands it to compiled code.


@functools.lru_cache(maxsize=64)
def compiled_card(rules: DiceRules) -> Cards:
    cards, boxes = np.zeros(1, CARD), rules.boxes
    card, bits = cards[0], 1 << np.arange(len(boxes))
    for key in ("rolls", "extra_bonus", "served_five_wins"):
        card[key] = getattr(rules, key)
    card["boxes"], card["joker"] = len(boxes), JOKERS.index(rules.joker)
    card["any_full_throw"] = rules.served == "any_full_throw"
    card["five_box"], card["second_five_boxes"] = (
        bits @ [box.needs == it for box in boxes] for it in (FIVE, SECOND_FIVE)
    )
    for index, box in enumerate(boxes):
        card["face"][index] = box.face
        card["box_of_face"][box.face] = bits[index] * bool(box.face)
        card["points"][..., index] = _points(rules, box)
    card["face_boxes"] = card["box_of_face"].sum()
    if rules.upper_bonus.points:
        card["bonus_at"], card["bonus_points"] = rules.upper_bonus.at, rules.upper_bonus.points
    upper_width, looks_at_five = (
        int(card["bonus_at"]).bit_length(),
        bool(rules.extra_bonus or card["second_five_boxes"]),
    )
    card["upper_bits"], card["scored_bit"] = 2**upper_width - 1, looks_at_five << upper_width
    card["open_shift"] = upper_width + looks_at_five
    return cards


def sets_that_meet(rules: DiceRules, box: Box) -> tuple[Dice, ...]:
    return rules.straights if box.needs == STRAIGHT else PATTERNS.get(box.needs, box.needs)


def _points(rules: DiceRules, box: Box) -> np.ndarray:
    """(plain or joker, plain or served, hands): what the box pays."""
    table, sets = np.zeros((2, 2, N_HANDS), np.int16), sets_that_meet(rules, box)
    prize = [by_box(points).get(box.name) for points in (rules.points, rules.served_points)]

    def paid(hand: Dice, dice: Dice | None) -> Any:
        return 0 if dice is None else prize if box.is_prize else sum(hand if box.scores == ALL_DICE else dice)

    for index, hand in enumerate(HANDS):
        dice = as_joker = dice_that_meet(hand, sets)
        if FIVE_EQUAL[index] and not box.face:
            as_joker = dice or hand
            if box.needs in ("four_of_a_kind", "full_house"):
                dice = as_joker if box.needs in rules.five_counts_as else None
        table[0, :, index], table[1, :, index] = paid(hand, dice), paid(hand, as_joker)
    return table


@compiled
def upper_total(card: Card, scorecard: np.ndarray) -> int:
    total = 0
    for box in range(card["boxes"]):
        total += max(scorecard[box], 0) * (card["face"][box] > 0)
    return total


@compiled
def upper_bonus(card: Card, scorecard: np.ndarray) -> int:
    return card["bonus_points"] if card["bonus_points"] and upper_total(card, scorecard) >= card["bonus_at"] else 0


@compiled
def points_in_boxes(card: Card, scorecard: np.ndarray) -> int:
    total = 0
    for box in range(card["boxes"]):
        total += max(scorecard[box], 0)
    return total


@compiled
def summary_of(card: Card, scorecard: np.ndarray) -> int:
    unfilled = scored = 0
    for box in range(card["boxes"]):
        unfilled |= int(scorecard[box] == OPEN) << box
        scored |= int(scorecard[box] > 0) << box
    upper = min(upper_total(card, scorecard), card["bonus_at"]) if card["bonus_points"] else 0
    return unfilled << card["open_shift"] | card["scored_bit"] * (scored & card["five_box"] > 0) | upper


@compiled
def summaries_of(cards: Cards, scorecards: np.ndarray) -> np.ndarray:
    return np.array([summary_of(cards[0], scorecard) for scorecard in scorecards], np.int64)


@compiled
def open_boxes(card: Card, summary: int) -> int:
    return summary >> card["open_shift"]


@compiled
def is_joker(card: Card, summary: int, hand: int) -> bool:
    """Five equal dice are a joker once the boxes of five of a kind and of their own face are both filled."""
    face = FIVE_EQUAL[hand]
    own_boxes = card["five_box"] | card["box_of_face"][face]
    return face > 0 and card["joker"] != NO_JOKER and not open_boxes(card, summary) & own_boxes


@compiled
def allowed_boxes(card: Card, summary: int, hand: int) -> int:
    unfilled, face = open_boxes(card, summary), FIVE_EQUAL[hand]
    if not face or card["joker"] != FORCED_JOKER or unfilled & card["five_box"]:
        return unfilled
    return unfilled & card["box_of_face"][face] or unfilled & ~card["face_boxes"] or unfilled


@compiled
def box_points(card: Card, summary: int, served: bool, hand: int, box: int) -> int:
    """What recording the hand writes in the box. The summary matters to five equal dice alone."""
    if not FIVE_EQUAL[hand]:
        return card["points"][0, int(served), hand, box]
    if card["second_five_boxes"] >> box & 1 and not summary & card["scored_bit"]:
        return 0
    return card["points"][int(is_joker(card, summary, hand)), int(served), hand, box]


@compiled
def points_by_box(cards: Cards, scorecard: np.ndarray, served: bool, hand: int) -> np.ndarray:
    summary = summary_of(cards[0], scorecard)
    return np.array([box_points(cards[0], summary, served, hand, box) for box in range(len(scorecard))], np.int64)


@compiled
def extra_bonus(card: Card, summary: int, hand: int) -> int:
    """What recording the hand pays on top, in whichever box."""
    return card["extra_bonus"] if FIVE_EQUAL[hand] and summary & card["scored_bit"] else 0


@compiled
def after_writing(card: Card, summary: int, box: int, points: int) -> tuple[int, int]:
    """What these points add to the total, with the upper bonus if they earn it, and the next summary."""
    following, upper = summary ^ 1 << box + card["open_shift"], summary & card["upper_bits"]
    if points and card["five_box"] >> box & 1:
        following |= card["scored_bit"]
    if card["face"][box] and upper < card["bonus_at"]:
        following += min(points, card["bonus_at"] - upper)
        points += card["bonus_points"] * (upper + points >= card["bonus_at"])
    return points, following


@compiled
def after_recording(card: Card, summary: int, served: bool, hand: int, box: int) -> tuple[int, int]:
    """All that recording the hand adds to the total, and the next summary."""
    gain, following = after_writing(card, summary, box, box_points(card, summary, served, hand, box))
    return gain + extra_bonus(card, summary, hand), following


@compiled
def wins_at_once(card: Card, roll: int, dice: np.ndarray) -> bool:
    """Whether recording these dice would win a game against others."""
    return card["served_five_wins"] and roll == 1 and dice[0] == dice[N_DICE - 1]
