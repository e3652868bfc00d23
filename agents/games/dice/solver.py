"""The one-player game, solved from the last round back to the first.

Only the values between turns are kept, one for each position of a scorecard. Those within a turn follow on demand.
"""

import functools
from dataclasses import dataclass

import numpy as np

from agents.games.dice.positions_index import (
    MOST_POSITIONS,
    Index,
    boxes_left_by_number,
    count_positions,
    fill_summaries,
    index_of,
    number_after,
    number_of,
    numbers_of,
)
from agents.games.dice.tables import cache_name, solve_in_stages
from agents.system.cache import cached_floats
from agents.system.threads import for_shares_of
from general_env.compiling import compiled, compiled_unchecked, wide
from general_env.errors import UserError
from general_env.game import View, view_of
from general_env.games.dice.actions import FIRST_RECORD, HOLD_ALL
from general_env.games.dice.card import (
    Card,
    Cards,
    after_recording,
    after_writing,
    allowed_boxes,
    joint_of,
    next_boxes,
    summaries_of,
)
from general_env.games.dice.game import DiceGame, own_parts
from general_env.games.dice.hands import HOLD_OF_ACTION, hand_of, is_served
from general_env.games.dice.rules import DiceRules
from general_env.games.dice.turn import FIVES, Turn, new_turn, value_holds
from general_env.lanes import LANES
from general_env.machine import require_memory

_NOT_WORTH_CACHING = 2**16
_POSITIONS_A_TASK = 4096
_TIE = 1e-9  # Moves this close count as equal, so that every processor picks the same one.


@dataclass(frozen=True)
class Values:
    """The expected points still to come."""

    game: DiceGame
    between_turns: np.ndarray  # By the position's number. If it is empty, later turns count for nothing.

    @property
    def value(self) -> float:
        return float(self.to_come(self.game.first_summaries[np.newaxis])[0])

    def to_come(self, summaries: np.ndarray) -> np.ndarray:
        """For cards between turns, given their (cards, columns) summaries."""
        return self.between_turns[numbers_of(self.game.cards, index_of(self.game), np.ascontiguousarray(summaries))]

    def action_values(self, view: View) -> np.ndarray:
        """(games, actions): the points that each action leads to, -inf where it is illegal."""
        game = self.game
        values = np.full((len(view["dice"]), game.n_actions), -np.inf)

        def fill(rows: slice) -> None:
            dice, roll, locked, scorecards = own_parts(view_of(view, rows))
            turn, summaries = new_turn(game, np.float64), summaries_of(game.cards, scorecards)
            _action_values(
                game.cards, index_of(game), turn, self.between_turns, dice, roll, locked, summaries, values[rows]
            )

        for_shares_of(len(values), fill)
        return values

    def best_actions(self, view: View, mask: np.ndarray) -> np.ndarray:
        """The first of the most valuable actions that the mask allows."""
        return _first_best(self.action_values(view), mask)


def can_solve(game: DiceGame) -> bool:
    return count_positions(game) <= MOST_POSITIONS


def optimal_values(game: DiceGame) -> Values:
    if not can_solve(game):
        raise UserError(
            f"this card is too large to solve: it has {count_positions(game):,} positions between turns, and the limit "
            f"is {MOST_POSITIONS:,}. Each box doubles that number. The card can still be played and trained on"
        )
    return _solved(type(game), game.rules)


@functools.lru_cache(maxsize=8)
def _solved(game_type: type[DiceGame], rules: DiceRules) -> Values:
    game = game_type(rules)
    if (size := count_positions(game)) <= _NOT_WORTH_CACHING:
        return Values(game, solve_between_turns(game))
    require_memory(13 * size, "solving this card", "Each box doubles that.")
    return Values(game, cached_floats(cache_name("solo", game), size, lambda: solve_between_turns(game), np.float64))


def solve_between_turns(game: DiceGame) -> np.ndarray:
    index, values = index_of(game), np.zeros(count_positions(game))
    boxes_left = boxes_left_by_number(game.cards, index, len(values))

    def solve(numbers: np.ndarray) -> None:
        _solve_turns(game.cards, index, new_turn(game, np.float64), values, numbers)

    stages = [np.flatnonzero(boxes_left == left).astype(np.int32) for left in range(1, len(game.boxes) + 1)]
    solve_in_stages(f"Solving {game.heading}", stages, _POSITIONS_A_TASK, solve)
    return values


@compiled_unchecked
def _worth(
    card: Card,
    index: Index,
    later: np.ndarray,
    number: int,
    column: int,
    box: int,
    summary: int,
    after: tuple[int, int],
) -> float:
    """That of filling a box in the position with that number. `after` has the gain and the column's next summary."""
    gain, following = card["multiplier"][column] * after[0], after[1]
    if not len(later):
        return gain
    return gain + later[np.uint64(number_after(card, index, number, column, box, summary, following))]


@compiled_unchecked
def _fill_outcomes(card: Card, index: Index, turn: Turn, later: np.ndarray, summaries: np.ndarray, lane: int) -> None:
    """Each outcome goes into its best column. The lane's outcomes must hold -1."""
    number, joint = number_of(card, index, summaries), joint_of(card, summaries)
    for row in range(len(turn.fives)):
        turn.fives[row, lane] = 0
    for column, summary in enumerate(summaries):
        boxes = next_boxes(card, column, summary)
        for box in range(card["boxes"]):
            if not boxes >> box & 1:
                continue
            for outcome in range(turn.first_outcome[box], turn.first_outcome[box + 1]):
                after = after_writing(card, summary, box, turn.points[outcome])
                worth = _worth(card, index, later, number, column, box, summary, after)
                turn.outcomes[outcome, lane] = max(turn.outcomes[outcome, lane], worth)
        for row in range(len(turn.fives)):
            served, hand = row >= len(FIVES), FIVES[row % len(FIVES)]
            allowed = allowed_boxes(card, column, summary, hand)
            for box in range(card["boxes"]):
                if allowed >> box & 1:
                    after = after_recording(card, summary, joint, served, hand, box)
                    worth = _worth(card, index, later, number, column, box, summary, after)
                    turn.fives[row, lane] = max(turn.fives[row, lane], worth)


@compiled_unchecked
def _solve_turns(cards: Cards, index: Index, turn: Turn, values: np.ndarray, numbers: np.ndarray) -> None:
    summaries = np.empty(cards[0]["columns"], np.int64)
    for first in range(0, len(numbers), LANES):
        lanes = min(LANES, len(numbers) - first)
        turn.outcomes.fill(-1)
        for lane in range(lanes):
            fill_summaries(cards[0], index, wide(numbers[first + lane]), summaries)
            _fill_outcomes(cards[0], index, turn, values, summaries, lane)
        for throws_left in range(1, turn.rolls + 1):
            value_holds(turn, throws_left)
        for lane in range(lanes):
            values[numbers[first + lane]] = turn.sets[0, lane]


@compiled
def _value_records(
    card: Card, index: Index, later: np.ndarray, summaries: np.ndarray, served: bool, hand: int, values: np.ndarray
) -> bool:
    """Write the values of the legal records, and return whether there is any."""
    number, joint, found = number_of(card, index, summaries), joint_of(card, summaries), False
    for column, summary in enumerate(summaries):
        allowed = allowed_boxes(card, column, summary, hand)
        for box in range(card["boxes"]):
            if allowed >> box & 1:
                after, action = after_recording(card, summary, joint, served, hand, box), column * card["boxes"] + box
                values[FIRST_RECORD + action] = _worth(card, index, later, number, column, box, summary, after)
                found = True
    return found


@compiled
def _action_values(
    cards: Cards,
    index: Index,
    turn: Turn,
    later: np.ndarray,
    dice: np.ndarray,
    roll: np.ndarray,
    locked: np.ndarray,
    summaries: np.ndarray,
    values: np.ndarray,
) -> None:
    card, waiting = cards[0], np.empty(LANES, np.int64)
    for throws_left in range(turn.rolls):  # Positions with as many throws left share a pass.
        lanes = 0
        for game in range(len(dice)):
            if turn.rolls - roll[game, 0] == throws_left:
                served = is_served(roll[game, 0], locked[game], turn.any_full_throw)
                if not _value_records(card, index, later, summaries[game], served, hand_of(dice[game]), values[game]):
                    values[game, 0] = 0
                elif throws_left:
                    if not lanes:
                        turn.outcomes.fill(-1)
                    _fill_outcomes(card, index, turn, later, summaries[game], lanes)
                    waiting[lanes] = game
                    lanes += 1
            if lanes == LANES or (lanes and game == len(dice) - 1):
                for throws in range(1, throws_left + 1):
                    value_holds(turn, throws)
                for lane in range(lanes):
                    hand = hand_of(dice[waiting[lane]])
                    for action in range(HOLD_ALL):
                        values[waiting[lane], action] = turn.sets[HOLD_OF_ACTION[hand, action], lane]
                lanes = 0


@compiled
def _first_best(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    actions = np.zeros(len(values), np.int64)
    for game in range(len(values)):
        most = -np.inf
        for action in range(values.shape[1]):
            if mask[game, action] and values[game, action] > most + _TIE:
                actions[game], most = action, values[game, action]
    return actions
