"""A card's rules as tables for compiled code, and what recording a hand does.

Between turns, all that matters of a scorecard's column is its "summary", one whole number. From the highest bits down
it holds the open boxes, whether five of a kind has scored, and the face boxes' sum up to the bonus. A card whose rules
do not look back leaves out the last two. Jokers and extra bonuses go by the "joint" summary of all columns, in which a
box is open if it is so in any, and five of a kind has scored if it has in all. With one column, the two are the same.

Here, a box's number is that within its column, and points are those before the column's multiplier.
"""

import functools
from typing import Any

import numpy as np

from general_env.compiling import compiled
from general_env.games.dice.actions import MAX_BOXES, N_DICE, N_FACES, OPEN
from general_env.games.dice.boxes import ALL_DICE, Box
from general_env.games.dice.columns import MAX_COLUMNS
from general_env.games.dice.hands import FIVE_EQUAL, HANDS, N_HANDS
from general_env.games.dice.patterns import FIVE, PATTERNS, SECOND_FIVE, STRAIGHT, Dice, dice_that_meet
from general_env.games.dice.rules import DiceRules, by_box

JOKERS = ("none", "free", "forced")
NO_JOKER, FREE_JOKER, FORCED_JOKER = range(len(JOKERS))
ORDERS = ("any", "down", "up")
ANY_ORDER, DOWN, UP = range(len(ORDERS))

# One record, since each argument of a compiled function costs time at every call. Sets of boxes are bits.
CARD = np.dtype(
    [
        *((name, np.int64) for name in ("boxes", "rolls", "joker", "extra_bonus", "bonus_at", "bonus_points")),
        *((name, np.int64) for name in ("face_boxes", "five_box", "second_five_boxes")),
        *((name, np.int64) for name in ("columns", "sweep_bonus")),
        *((name, np.int64, MAX_COLUMNS) for name in ("multiplier", "order", "game_points")),
        ("box_of_face", np.int64, N_FACES + 1),
        ("open_shift", np.int64),  # Where a summary's open boxes begin.
        ("scored_bit", np.int64),  # A summary's bit for five of a kind having scored, or 0.
        ("upper_bits", np.int64),
        ("face", np.int64, MAX_BOXES),  # Whose box each one is, or 0.
        ("points", np.int16, (2, 2, N_HANDS, MAX_BOXES)),  # By whether the hand is a joker, and whether it is served.
        ("any_full_throw", np.bool_),
        ("served_five_wins", np.bool_),
        ("won_by_columns", np.bool_),
    ],
    align=True,
)
Card = np.void
Cards = np.ndarray  # An array of one `Card`, which is how Python hands it to compiled code.


@functools.lru_cache(maxsize=64)
def compiled_card(rules: DiceRules) -> Cards:
    cards, boxes = np.zeros(1, CARD), rules.boxes
    card, bits = cards[0], 1 << np.arange(len(boxes))
    for key in ("rolls", "extra_bonus", "served_five_wins", "sweep_bonus"):
        card[key] = getattr(rules, key)
    card["boxes"], card["joker"] = len(boxes), JOKERS.index(rules.joker)
    card["any_full_throw"] = rules.served == "any_full_throw"
    card["columns"], card["won_by_columns"] = len(rules.columns), rules.won_by == "columns"
    for index, column in enumerate(rules.columns):
        card["multiplier"][index], card["game_points"][index] = column.multiplier, column.game_points
        card["order"][index] = ORDERS.index(column.order)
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
        if dice is None:
            return 0
        return prize if box.is_prize else box.plus + sum(hand if box.scores == ALL_DICE else dice)

    for index, hand in enumerate(HANDS):
        dice = as_joker = dice_that_meet(hand, sets)
        if FIVE_EQUAL[index] and not box.face:
            as_joker = dice or hand
            if box.needs in ("four_of_a_kind", "full_house"):
                dice = as_joker if box.needs in rules.five_counts_as else None
        table[0, :, index], table[1, :, index] = paid(hand, dice), paid(hand, as_joker)
    return table


@compiled
def column_of(card: Card, scorecard: np.ndarray, column: int) -> np.ndarray:
    return scorecard[column * card["boxes"] : (column + 1) * card["boxes"]]


@compiled
def upper_total(card: Card, entries: np.ndarray) -> int:
    """`entries` are one column's, here and below."""
    total = 0
    for box in range(card["boxes"]):
        total += max(entries[box], 0) * (card["face"][box] > 0)
    return total


@compiled
def upper_bonus(card: Card, entries: np.ndarray) -> int:
    return card["bonus_points"] if card["bonus_points"] and upper_total(card, entries) >= card["bonus_at"] else 0


@compiled
def points_in_boxes(card: Card, entries: np.ndarray) -> int:
    total = 0
    for box in range(card["boxes"]):
        total += max(entries[box], 0)
    return total


@compiled
def column_total(card: Card, scorecard: np.ndarray, column: int, extra_bonuses: int) -> int:
    """With its bonuses and its multiplier."""
    total, upper, first = extra_bonuses, 0, np.uint64(column * card["boxes"])
    for box in range(card["boxes"]):  # In one pass and without a slice, since every step of an env needs it.
        points = max(scorecard[first + np.uint64(box)], 0)
        total, upper = total + points, upper + points * (card["face"][box] > 0)
    return card["multiplier"][column] * (total + card["bonus_points"] * (upper >= card["bonus_at"]))


@compiled
def summary_of(card: Card, entries: np.ndarray) -> int:
    unfilled = scored = 0
    for box in range(card["boxes"]):
        unfilled |= int(entries[box] == OPEN) << box
        scored |= int(entries[box] > 0) << box
    upper = min(upper_total(card, entries), card["bonus_at"]) if card["bonus_points"] else 0
    return unfilled << card["open_shift"] | card["scored_bit"] * (scored & card["five_box"] > 0) | upper


@compiled
def summaries_of(cards: Cards, scorecards: np.ndarray) -> np.ndarray:
    """(scorecards, columns)"""
    card = cards[0]
    summaries = np.empty((len(scorecards), card["columns"]), np.int64)
    for index, scorecard in enumerate(scorecards):
        for column in range(card["columns"]):
            summaries[index, column] = summary_of(card, column_of(card, scorecard, column))
    return summaries


@compiled
def _joined(card: Card, one: int, other: int) -> int:
    return (one | other) & ~card["scored_bit"] | one & other & card["scored_bit"]


@compiled
def joint_of(card: Card, summaries: np.ndarray) -> int:
    joint = card["scored_bit"]
    for summary in summaries:
        joint = _joined(card, joint, summary)
    return joint


@compiled
def joint_summary(card: Card, scorecard: np.ndarray) -> int:
    joint = card["scored_bit"]
    for column in range(card["columns"]):
        joint = _joined(card, joint, summary_of(card, column_of(card, scorecard, column)))
    return joint


@compiled
def open_boxes(card: Card, summary: int) -> int:
    return summary >> card["open_shift"]


@compiled
def next_boxes(card: Card, column: int, summary: int) -> int:
    """The open boxes that the column's order allows."""
    unfilled = open_boxes(card, summary)
    if card["order"][column] == DOWN:
        return unfilled & -unfilled
    while card["order"][column] == UP and unfilled & (unfilled - 1):
        unfilled &= unfilled - 1
    return unfilled


@compiled
def is_joker(card: Card, joint: int, hand: int) -> bool:
    """Five equal dice are a joker once the boxes of five of a kind and of their own face are all filled."""
    face = FIVE_EQUAL[hand]
    own_boxes = card["five_box"] | card["box_of_face"][face]
    return face > 0 and card["joker"] != NO_JOKER and not open_boxes(card, joint) & own_boxes


@compiled
def allowed_boxes(card: Card, column: int, summary: int, hand: int) -> int:
    """Where in the column the hand may go."""
    boxes, face = next_boxes(card, column, summary), FIVE_EQUAL[hand]
    if not face or card["joker"] != FORCED_JOKER or open_boxes(card, summary) & card["five_box"]:
        return boxes
    return boxes & card["box_of_face"][face] or boxes & ~card["face_boxes"] or boxes


@compiled
def box_points(card: Card, summary: int, joint: int, served: bool, hand: int, box: int) -> int:
    """What recording the hand writes in the box. The summaries matter to five equal dice alone."""
    if not FIVE_EQUAL[hand]:
        return card["points"][0, int(served), hand, box]
    if card["second_five_boxes"] >> box & 1 and not summary & card["scored_bit"]:
        return 0
    return card["points"][int(is_joker(card, joint, hand)), int(served), hand, box]


@compiled
def points_by_box(cards: Cards, scorecard: np.ndarray, served: bool, hand: int) -> np.ndarray:
    """What the hand would write in each box of every column."""
    card, points = cards[0], np.empty(len(scorecard), np.int64)
    joint = joint_summary(card, scorecard)
    for column in range(card["columns"]):
        summary = summary_of(card, column_of(card, scorecard, column))
        for box in range(card["boxes"]):
            points[column * card["boxes"] + box] = box_points(card, summary, joint, served, hand, box)
    return points


@compiled
def extra_bonus(card: Card, joint: int, hand: int) -> int:
    """What recording the hand pays on top, in whichever box."""
    return card["extra_bonus"] if FIVE_EQUAL[hand] and joint & card["scored_bit"] else 0


@compiled
def after_writing(card: Card, summary: int, box: int, points: int) -> tuple[int, int]:
    """What these points add to the column, with the upper bonus if they earn it, and the next summary."""
    following, upper = summary ^ 1 << box + card["open_shift"], summary & card["upper_bits"]
    if points and card["five_box"] >> box & 1:
        following |= card["scored_bit"]
    if card["face"][box] and upper < card["bonus_at"]:
        following += min(points, card["bonus_at"] - upper)
        points += card["bonus_points"] * (upper + points >= card["bonus_at"])
    return points, following


@compiled
def after_recording(card: Card, summary: int, joint: int, served: bool, hand: int, box: int) -> tuple[int, int]:
    """All that recording the hand adds to the column, and its next summary."""
    gain, following = after_writing(card, summary, box, box_points(card, summary, joint, served, hand, box))
    return gain + extra_bonus(card, joint, hand), following


@compiled
def wins_at_once(card: Card, roll: int, dice: np.ndarray) -> bool:
    """Whether recording these dice would win a game against others."""
    return card["served_five_wins"] and roll == 1 and dice[0] == dice[N_DICE - 1]
