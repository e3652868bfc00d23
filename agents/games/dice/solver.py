"""The one-player game, solved from the last round back to the first.

Only the values between turns are kept, one for each summary of a scorecard. Those within a turn follow on demand.
"""

import functools
from dataclasses import dataclass

import numpy as np

from agents.games.dice.tables import cache_name, solve_in_stages
from agents.system.cache import cached_floats
from agents.system.threads import for_shares_of
from general_env.compiling import compiled, compiled_unchecked
from general_env.errors import UserError
from general_env.game import View
from general_env.games.dice.actions import FIRST_RECORD, HOLD_ALL
from general_env.games.dice.card import (
    Card,
    Cards,
    after_recording,
    after_writing,
    allowed_boxes,
    open_boxes,
    summary_of,
)
from general_env.games.dice.game import DiceGame, own_parts
from general_env.games.dice.hands import HOLD_OF_ACTION, hand_of, is_served
from general_env.games.dice.rules import DiceRules
from general_env.games.dice.turn import FIVES, Turn, new_turn, value_holds
from general_env.lanes import LANES
from general_env.machine import require_memory

MOST_SUMMARIES = 2**25
_NOT_WORTH_CACHING = 2**16
_SUMMARIES_A_TASK = 4096
_TIE = 1e-9  # Moves this close count as equal, so that every processor picks the same one.


@dataclass(frozen=True)
class Values:
    """The expected points still to come."""

    game: DiceGame
    between_turns: np.ndarray  # By summary. If it is empty, later turns count for nothing.

    @property
    def value(self) -> float:
        return float(self.between_turns[-1 << self.game.card["open_shift"]])  # All boxes open, and nothing scored.

    def action_values(self, view: View) -> np.ndarray:
        """(games, actions): the points that each action leads to, -inf where it is illegal."""
        game = self.game
        values = np.full((len(view["dice"]), game.n_actions), -np.inf)

        def fill(rows: slice) -> None:
            parts = own_parts({key: column[rows] for key, column in view.items()})
            _action_values(game.cards, new_turn(game, np.float64), self.between_turns, *parts, values[rows])

        for_shares_of(len(values), fill)
        return values

    def best_actions(self, view: View, mask: np.ndarray) -> np.ndarray:
        """The first of the most valuable actions that the mask allows."""
        return _first_best(self.action_values(view), mask)


def can_solve(game: DiceGame) -> bool:
    return game.summaries <= MOST_SUMMARIES


def optimal_values(game: DiceGame) -> Values:
    if not can_solve(game):
        raise UserError(
            f"this card is too large to solve: it has {game.summaries:,} positions between turns, and the limit is "
            f"{MOST_SUMMARIES:,}. Each box doubles that number. The card can still be played and trained on"
        )
    return _solved(type(game), game.rules)


@functools.lru_cache(maxsize=8)
def _solved(game_type: type[DiceGame], rules: DiceRules) -> Values:
    game = game_type(rules)
    if game.summaries <= _NOT_WORTH_CACHING:
        return Values(game, solve_between_turns(game))
    require_memory(8 * game.summaries, "solving this card", "Each box doubles that.")
    return Values(
        game, cached_floats(cache_name("solo", game), game.summaries, lambda: solve_between_turns(game), np.float64)
    )


def solve_between_turns(game: DiceGame) -> np.ndarray:
    card, values = game.card, np.zeros(game.summaries)
    open_sets, rests = np.arange(2 ** len(game.boxes)), np.arange(2 ** card["open_shift"])
    rests = rests[rests & card["upper_bits"] <= card["bonus_at"]]
    boxes_left = np.bitwise_count(open_sets)

    def solve(task: np.ndarray) -> None:
        summaries = task[:, np.newaxis] << card["open_shift"] | rests
        possible = ((task & card["five_box"]) == 0)[:, np.newaxis] | ((rests & card["scored_bit"]) == 0)
        _solve_turns(game.cards, new_turn(game, np.float64), values, summaries[possible])

    stages = [open_sets[boxes_left == left] for left in range(1, len(game.boxes) + 1)]
    solve_in_stages(f"Solving {game.heading}", stages, _SUMMARIES_A_TASK // len(rests), solve)
    return values


@compiled_unchecked
def _worth(later: np.ndarray, gain: int, summary: int) -> float:
    return gain + (later[np.uint64(summary)] if len(later) else 0.0)


@compiled_unchecked
def _fill_outcomes(card: Card, turn: Turn, later: np.ndarray, summary: int, lane: int) -> None:
    for box in range(card["boxes"]):
        if open_boxes(card, summary) >> box & 1:
            for outcome in range(turn.first_outcome[box], turn.first_outcome[box + 1]):
                turn.outcomes[outcome, lane] = _worth(later, *after_writing(card, summary, box, turn.points[outcome]))
    for row in range(len(turn.fives)):
        served, hand, best = row >= len(FIVES), FIVES[row % len(FIVES)], 0.0
        allowed = allowed_boxes(card, summary, hand)
        for box in range(card["boxes"]):
            if allowed >> box & 1:
                best = max(best, _worth(later, *after_recording(card, summary, served, hand, box)))
        turn.fives[row, lane] = best


@compiled_unchecked
def _solve_turns(cards: Cards, turn: Turn, values: np.ndarray, summaries: np.ndarray) -> None:
    for first in range(0, len(summaries), LANES):
        lanes = min(LANES, len(summaries) - first)
        turn.outcomes.fill(-1)
        for lane in range(lanes):
            _fill_outcomes(cards[0], turn, values, summaries[first + lane], lane)
        for throws_left in range(1, turn.rolls + 1):
            value_holds(turn, throws_left)
        for lane in range(lanes):
            values[summaries[first + lane]] = turn.sets[0, lane]


@compiled
def _action_values(
    cards: Cards,
    turn: Turn,
    later: np.ndarray,
    dice: np.ndarray,
    roll: np.ndarray,
    locked: np.ndarray,
    scorecard: np.ndarray,
    values: np.ndarray,
) -> None:
    card, waiting = cards[0], np.empty(LANES, np.int64)
    for throws_left in range(turn.rolls):  # Positions with as many throws left share a pass.
        lanes = 0
        for game in range(len(dice)):
            if turn.rolls - roll[game, 0] == throws_left:
                summary, hand = summary_of(card, scorecard[game]), hand_of(dice[game])
                allowed = allowed_boxes(card, summary, hand)
                served = is_served(roll[game, 0], locked[game], turn.any_full_throw)
                for box in range(card["boxes"]):
                    if allowed >> box & 1:
                        values[game, FIRST_RECORD + box] = _worth(
                            later, *after_recording(card, summary, served, hand, box)
                        )
                if not allowed:
                    values[game, 0] = 0
                elif throws_left:
                    if not lanes:
                        turn.outcomes.fill(-1)
                    _fill_outcomes(card, turn, later, summary, lanes)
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
