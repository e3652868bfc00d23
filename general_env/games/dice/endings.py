"""The ways in which a turn can end, and the exact values within the turn, given what each of its endings is worth.

An ending is a box and what it adds to the total. What an ending is worth is the caller's to say, so this holds nothing
but the rules and the odds of the dice.
"""

import functools
from typing import NamedTuple

import numpy as np

from general_env.compiling import compiled, compiled_unchecked
from general_env.game import View
from general_env.games.dice.card import Cards, after_recording, after_writing, allowed_boxes, joint_of, next_boxes
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import HOLD_OF_ACTION, N_HANDS, N_HOLDS, hands_of
from general_env.games.dice.turn import FIVES, Turn, new_turn, outcome_tables, value_holds
from general_env.lanes import LANES, larger, load, rows_of_lanes, store

_CLOSED = -1


class Endings(NamedTuple):
    """The distinct endings of a batch of turns. Several endings may lead to the same next card."""

    gains: np.ndarray  # (endings,): what each adds to the total, with any bonus.
    cards: np.ndarray  # (endings,): its next card, as an index of the next three.
    summaries: np.ndarray  # (next cards, columns)
    turns: np.ndarray  # (next cards,): the turn that leads there.
    columns: np.ndarray  # (next cards,): the column that it has written in.
    of_records: np.ndarray  # (turns, records): the ending of each record in `Moments`, or -1.


class Moments:
    """Numbers for the moments of a turn, whose values `values_at` gives.

    First come the records, column after column, then the win by a served five of a kind, then the holds before each
    throw, and then the hands after each throw, plain and served.
    """

    def __init__(self, game: DiceGame) -> None:
        self._game, self._rolls, boxes = game, game.rules.rolls, len(game.rules.boxes)
        points, _, outcome_of, *_ = outcome_tables(game)
        self._records = outcome_of.astype(np.int64)  # (plain or served, hands, boxes)
        self.win = len(points)
        if game.looks_back:  # Five equal dice then have records of their own.
            self._records[:, FIVES] = self.win + np.arange(2 * len(FIVES) * boxes).reshape(2, len(FIVES), boxes)
            self.win += 2 * len(FIVES) * boxes
        self._records = np.concatenate([self._records + column * self.win for column in range(game.columns)], axis=2)
        self.win *= game.columns
        self.first_hand = self.win + 1 + self._rolls * N_HOLDS  # Every action leads to a moment below this.
        self.start = self._hold(self._rolls, 0)  # Before the first throw.

    def after_actions(self, view: View, *, may_win: bool) -> np.ndarray:
        """(games, actions): where each action leads. An illegal one gives some other moment."""
        hands, throws_left = hands_of(view["dice"]), self._rolls - view["roll"]
        records = self._records[self._served(view), hands]
        records[may_win & self._game.wins_at_once(view)] = self.win
        return np.hstack([self._hold(np.maximum(throws_left, 1), HOLD_OF_ACTION[hands]), records])

    def around_last_throw(self, view: View) -> np.ndarray:
        """(games, 2): the moments just before and just after the throw that gave each position."""
        hands, throws_left = hands_of(view["dice"]), self._rolls + 1 - view["roll"][:, 0]
        held = HOLD_OF_ACTION[hands, view["locked"] @ (1 << np.arange(view["locked"].shape[1]))]
        thrown = self.first_hand + (2 * (throws_left - 1) + self._served(view)) * N_HANDS + hands
        return np.column_stack([self._hold(throws_left, held), thrown])

    def _hold(self, throws_left: np.ndarray | int, holds: np.ndarray | int) -> np.ndarray:
        return np.asarray(self.win + 1 + (throws_left - 1) * N_HOLDS + holds)

    def _served(self, view: View) -> np.ndarray:
        return ((view["roll"][:, 0] == 1) | (self._game.any_full_throw & ~view["locked"].any(axis=1))).astype(np.int64)


moments_of = functools.lru_cache(maxsize=8)(Moments)


def endings_of(game: DiceGame, summaries: np.ndarray) -> Endings:
    """The endings of a turn on each card, given the (cards, columns) summaries."""
    points, first_outcome, *_ = outcome_tables(game)
    of_records = np.full((len(summaries), moments_of(game).win), _CLOSED, np.int32)
    summaries = np.ascontiguousarray(summaries)
    gains, cards, following, turns, columns = _list_endings(game.cards, points, first_outcome, summaries, of_records)
    next_summaries = summaries[turns]
    next_summaries[np.arange(len(turns)), columns] = following
    return Endings(gains, cards, next_summaries, turns, columns, of_records)


def values_at(game: DiceGame, endings: Endings, worth: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """(variants, turns, asked): the value of the (turns, asked) `moments`, if the turn is played for the most worth.

    `worth` is (variants, endings + 1), and nowhere below 0. Its last column is for a win at once, and 0 without one.
    """
    values = np.empty((len(worth), *moments.shape), worth.dtype)
    table = rows_of_lanes(moments_of(game).first_hand + 2 * game.rules.rolls * N_HANDS, worth.dtype.type)
    _fill_values(new_turn(game, worth.dtype.type), table, endings.of_records, worth, moments, values)
    return values


@compiled
def _list_endings(
    cards: Cards, points: np.ndarray, first_outcome: np.ndarray, summaries: np.ndarray, of_records: np.ndarray
) -> tuple[np.ndarray, ...]:
    card, boxes, most = cards[0], cards[0]["boxes"], of_records.size
    in_a_column = of_records.shape[1] // card["columns"]
    five_records = (in_a_column - len(points)) // boxes  # For each box.
    gains, next_cards = np.empty(most, np.int64), np.empty(most, np.int64)
    following, turns, columns = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    n_endings = n_cards = 0
    for turn, own in enumerate(summaries):
        joint = joint_of(card, own)
        for place in range(card["columns"] * boxes):
            column, box = divmod(place, boxes)
            summary, first_ending, first_card = own[column], n_endings, n_cards
            if not next_boxes(card, column, summary) >> box & 1:
                continue
            for index in range(first_outcome[box], first_outcome[box + 1] + five_records):
                five = index - first_outcome[box + 1]
                if five < 0:
                    record, (gain, after) = index, after_writing(card, summary, box, points[index])
                elif allowed_boxes(card, column, summary, FIVES[five % len(FIVES)]) >> box & 1:
                    record, is_served = len(points) + five * boxes + box, five >= len(FIVES)
                    gain, after = after_recording(card, summary, joint, is_served, FIVES[five % len(FIVES)], box)
                else:
                    continue
                gain *= card["multiplier"][column]
                next_card, ending = first_card, first_ending if five >= 0 else n_endings
                while next_card < n_cards and following[next_card] != after:
                    next_card += 1
                while ending < n_endings and (gains[ending] != gain or next_cards[ending] != next_card):
                    ending += 1
                following[next_card], turns[next_card], columns[next_card] = after, turn, column
                gains[ending], next_cards[ending] = gain, next_card
                n_cards, n_endings = max(n_cards, next_card + 1), max(n_endings, ending + 1)
                of_records[turn, column * in_a_column + record] = ending
    return gains[:n_endings], next_cards[:n_endings], following[:n_cards], turns[:n_cards], columns[:n_cards]


@compiled_unchecked
def _fill_values(
    turn: Turn, table: np.ndarray, of_records: np.ndarray, worth: np.ndarray, moments: np.ndarray, values: np.ndarray
) -> None:
    """Each lane takes one variant of one turn. `table` has a row of lanes for each moment."""
    variants, records = len(worth), of_records.shape[1]
    for first in range(0, len(of_records) * variants, LANES):
        lanes = min(LANES, len(of_records) * variants - first)
        for lane in range(lanes):
            row, variant = divmod(first + lane, variants)
            for record in range(records):
                ending = of_records[row, record]
                table[record, lane] = -1 if ending == _CLOSED else worth[variant, np.uint64(ending)]
            table[records, lane] = worth[variant, -1]
        _work_out(turn, table, records)
        for lane in range(lanes):
            row, variant = divmod(first + lane, variants)
            for asked in range(moments.shape[1]):
                values[variant, row, asked] = table[np.uint64(moments[row, asked]), lane]


@compiled_unchecked
def _work_out(turn: Turn, table: np.ndarray, records: int) -> None:
    """Fill in the table's holds and hands from its records."""
    outcomes, boxes = len(turn.outcomes), len(turn.first_outcome) - 1
    in_a_column = outcomes + len(turn.fives) * boxes
    for outcome in range(outcomes):  # Each goes into its best column.
        best = load(table, outcome)
        for first in range(in_a_column, records, in_a_column):
            best = larger(best, load(table, first + outcome))
        store(turn.outcomes, outcome, best)
    for five in range(len(turn.fives)):
        best = load(table, outcomes + five * boxes)
        for first in range(outcomes + five * boxes, records, in_a_column):
            for box in range(boxes):
                best = larger(best, load(table, first + box))
        store(turn.fives, five, best)
    store(turn.win_at_once, 0, load(table, records))
    for throws_left in range(1, turn.rolls + 1):
        value_holds(turn, throws_left)
        first_hold = records + 1 + (throws_left - 1) * N_HOLDS
        first_hand = records + 1 + turn.rolls * N_HOLDS + 2 * (throws_left - 1) * N_HANDS
        for hold in range(N_HOLDS):
            store(table, first_hold + hold, load(turn.sets, hold))
        for hand in range(N_HANDS):
            plain = load(turn.sets, N_HOLDS + hand)
            store(table, first_hand + hand, plain)
            store(table, first_hand + N_HANDS + hand, larger(load(turn.served, hand), plain))
