"""Numbers for a card's positions between turns, under which the solver keeps their values.

A position's number is a sum over its columns, so filling a box changes it by a known step. One free column's number is
its summary. Two things keep the others few. A column in a fixed order needs only its count of open boxes. And equal
columns without bonuses are interchangeable, so for each row it only matters how many of its boxes are open.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from general_env.compiling import compiled_unchecked
from general_env.games.dice.card import ANY_ORDER, DOWN, Card, Cards, open_boxes
from general_env.games.dice.game import DiceGame

MOST_POSITIONS = 2**25


class Index(NamedTuple):
    """All are 0 for a card that has too many positions."""

    steps: np.ndarray  # (columns, boxes): what each open box adds to the number.
    strides: np.ndarray  # (columns,): what the rest of each column's summary is multiplied by.
    equals: np.ndarray  # (columns,): how many columns are interchangeable with each, counting itself.
    ranks: np.ndarray  # (columns,): its place among those.


def _groups(game: DiceGame) -> list[list[int]]:
    """The columns, with the interchangeable ones together."""
    groups: dict[object, list[int]] = {}
    for number, column in enumerate(game.rules.columns):
        is_interchangeable = column.order == "any" and not game.card["open_shift"]
        groups.setdefault(("equal", column.multiplier) if is_interchangeable else number, []).append(number)
    return list(groups.values())


def _size(game: DiceGame, group: list[int]) -> int:
    boxes = len(game.rules.boxes)
    open_sets = (len(group) + 1) ** boxes if game.rules.columns[group[0]].order == "any" else boxes + 1
    return open_sets << int(game.card["open_shift"])


def count_positions(game: DiceGame) -> int:
    return math.prod(_size(game, group) for group in _groups(game))


@functools.lru_cache(maxsize=8)
def index_of(game: DiceGame) -> Index:
    boxes, stride = np.arange(len(game.rules.boxes)), 1
    index = Index(np.zeros((game.columns, len(boxes)), np.int64), *np.zeros((3, game.columns), np.int64))
    for group in _groups(game) if count_positions(game) <= MOST_POSITIONS else ():
        base = len(group) + 1 if game.rules.columns[group[0]].order == "any" else 1
        index.steps[group], index.strides[group] = stride * base**boxes << game.card["open_shift"], stride
        index.equals[group], index.ranks[group] = len(group), np.arange(len(group))
        stride *= _size(game, group)
    return index


@compiled_unchecked
def number_of(card: Card, index: Index, summaries: np.ndarray) -> int:
    number = 0
    for column, summary in enumerate(summaries):
        number += (summary & (1 << card["open_shift"]) - 1) * index.strides[column]
        for box in range(card["boxes"]):
            number += (open_boxes(card, summary) >> box & 1) * index.steps[column, box]
    return number


@compiled_unchecked
def numbers_of(cards: Cards, index: Index, summaries: np.ndarray) -> np.ndarray:
    return np.array([number_of(cards[0], index, own) for own in summaries], np.int64)


@compiled_unchecked
def number_after(card: Card, index: Index, number: int, column: int, box: int, summary: int, following: int) -> int:
    """The position's number once that box is filled, which takes its column from one summary to the following."""
    rest = (1 << card["open_shift"]) - 1
    return number - index.steps[column, box] + ((following & rest) - (summary & rest)) * index.strides[column]


@compiled_unchecked
def fill_summaries(card: Card, index: Index, number: int, summaries: np.ndarray) -> int:
    """Write the columns of a position with that number. Returns its open boxes, or 0 if no game can reach it."""
    boxes, shift, left = card["boxes"], card["open_shift"], 0
    for column in range(card["columns"]):
        own = number // index.strides[column]
        digits, unfilled, base = own >> shift, 0, index.equals[column] + 1
        if card["order"][column] != ANY_ORDER:
            count = digits % (boxes + 1)
            unfilled, left = (1 << count) - 1 << (boxes - count) * (card["order"][column] == DOWN), left + count
        else:
            for box in range(boxes):
                digits, count = (digits >> 1, digits & 1) if base == 2 else divmod(digits, base)
                is_open = count > index.ranks[column]
                unfilled, left = unfilled | is_open << box, left + is_open
        summaries[column] = unfilled << shift | own & (1 << shift) - 1
        if own & card["upper_bits"] > card["bonus_at"] or (own & card["scored_bit"] and unfilled & card["five_box"]):
            return 0
    return left


@compiled_unchecked
def boxes_left_by_number(cards: Cards, index: Index, positions: int) -> np.ndarray:
    left, summaries = np.empty(positions, np.uint8), np.empty(cards[0]["columns"], np.int64)
    for number in range(positions):
        left[number] = fill_summaries(cards[0], index, number, summaries)
    return left
