"""The two-player game, solved for the share of wins, with a tie counting half.

Between turns a position is the mover's card, the other's card, and the mover's lead. The table holds each lead that
can occur and does not yet decide the game. Moves within a turn are worked out from it on demand.
"""

import functools
import hashlib
from multiprocessing.pool import ThreadPool
from typing import NamedTuple

import numpy as np
from loky import cpu_count

from agents.games.dice.duel_turn import (
    MOST_OUTCOMES,
    Turn,
    new_turn,
    value_earlier_throw,
    value_holds,
    value_last_throw,
)
from agents.games.dice.lanes import LANES
from agents.games.dice.solver import EMPTY_CARD, IS_OPEN, card_of
from agents.system.cache import cached_floats, has_table
from agents.system.console import progress
from general_env.compiling import compiled, compiled_unchecked
from general_env.game import View
from general_env.games.dice.actions import FIRST_RECORD, HOLD_ALL, N_ACTIONS, N_BOXES
from general_env.games.dice.game import DiceGame, own_parts
from general_env.games.dice.hands import HOLD_OF_ACTION, hand_of, is_served
from general_env.games.dice.rules import DiceRules
from general_env.machine import require_memory

ROUNDING = 1e-6  # The table is float32, so smaller differences mean nothing.
_LAYOUT = 1  # Part of a cached table's name. Raise it when the table's meaning changes.
_PAIRS_A_TASK = 500
_BOXES_LEFT = IS_OPEN.sum(axis=1)


class Table(NamedTuple):
    most: np.ndarray  # (cards,): the most points that each card can still gain.
    starts: np.ndarray  # (mover's card, other's card): where that pair's leads begin in `chances`.
    chances: np.ndarray


class Duel:
    def __init__(self, game: DiceGame) -> None:
        self._game = game
        most, starts, size = _layout(game)
        require_memory(4 * size, "the two-player table of these rules", "Its size grows with the boxes' points.")
        chances = cached_floats(_cache_name(game), size, lambda: _solve(game))
        self._table = Table(most, starts, chances)
        self.value = float(chances[starts[EMPTY_CARD, EMPTY_CARD]])

    def action_values(self, view: View) -> np.ndarray:
        """(games, actions): the mover's share of wins after each action, -inf where it is illegal."""
        values = np.full((len(view["dice"]), N_ACTIONS), -np.inf, np.float32)
        _action_values(self._table, new_turn(self._game), *own_parts(view), view["opponents"], values)
        return values

    def __reduce__(self) -> tuple[object, ...]:
        return solved_duel, (self._game,)  # Another process opens the cached table, and is not sent a copy.


def solved_duel(game: DiceGame) -> Duel:
    return _solved(type(game), game.rules)


@functools.lru_cache(maxsize=2)
def _solved(game_type: type[DiceGame], rules: DiceRules) -> Duel:
    return Duel(game_type(rules, 2))


def is_cached(game: DiceGame) -> bool:
    return has_table(_cache_name(game), table_size(game))


def table_size(game: DiceGame) -> int:
    return _layout(game)[2]


def _cache_name(game: DiceGame) -> str:
    key = hashlib.sha256(repr((game.rules.rolls, game.any_full_throw, game.score_table.tolist())).encode())
    return f"duel-{_LAYOUT}-{key.hexdigest()[:24]}"


def _layout(game: DiceGame) -> tuple[np.ndarray, np.ndarray, int]:
    most = IS_OPEN @ game.score_table.max(axis=(0, 1)).astype(np.int64)
    mine, theirs = np.ogrid[: len(most), : len(most)]
    lowest, highest = _leads.py_func(most, mine, theirs)  # type: ignore[attr-defined]
    # The first seat moves with as many boxes as the other has, and the second with one more.
    sizes = (highest - lowest + 1) * np.isin(_BOXES_LEFT[mine] - _BOXES_LEFT[theirs], (0, 1))
    return most, sizes.cumsum().reshape(sizes.shape) - sizes, int(sizes.sum())


def _solve(game: DiceGame) -> np.ndarray:
    most, starts, size = _layout(game)
    table = Table(most, starts, np.empty(size, np.float32))
    table.chances[starts[0, 0]] = 0.5
    stages = [  # One stage for each number of turns left. Each needs only the stage before it.
        np.argwhere(np.outer((turns + 1) // 2 == _BOXES_LEFT, turns // 2 == _BOXES_LEFT))
        for turns in range(1, 2 * N_BOXES + 1)
    ]
    done, title = 0, f"Solving two-player {game.title}"
    # This pool's threads do not keep a program from ending.
    with ThreadPool(cpu_count()) as pool, progress(title, sum(map(len, stages))) as report:
        for pairs in map(np.ascontiguousarray, stages):
            tasks = np.array_split(pairs, 1 + len(pairs) // _PAIRS_A_TASK)
            for solved in pool.imap_unordered(lambda task: _solve_pairs(table, new_turn(game), task), tasks):
                report(done := done + solved, "")
    return table.chances


@compiled_unchecked
def _leads(most: np.ndarray, mine: int, theirs: int) -> tuple[int, int]:
    """The lowest and the highest lead that the table holds for this pair of cards."""
    all_boxes = most[EMPTY_CARD]
    return np.maximum(-most[mine], most[theirs] - all_boxes), np.minimum(most[theirs], all_boxes - most[mine])


@compiled_unchecked
def _fill_outcomes(table: Table, turn: Turn, mine: int, theirs: int, lead: int, lane: int, lanes: int) -> None:
    """Write the mover's chances after each outcome into `lanes` lanes from `lane`, one for each lead from `lead`."""
    most, chances, outcomes = table.most, table.chances, turn.outcomes
    for box in range(N_BOXES):
        if not mine >> box & 1:
            continue
        rest = mine ^ 1 << box
        lowest, highest = _leads(most, theirs, rest)
        zero, won, lost = table.starts[theirs, rest] - lowest, -most[theirs], most[rest]
        for outcome in range(MOST_OUTCOMES):
            if turn.points[box, outcome] < 0:
                break
            for step in range(lanes):
                their_lead = -(lead + step + turn.points[box, outcome])
                stored = chances[np.uint64(zero + min(max(their_lead, lowest), highest))]
                chance = 1 if their_lead < won else 0 if their_lead > lost else 1 - stored
                outcomes[box * MOST_OUTCOMES + outcome, lane + step] = chance


@compiled_unchecked
def _solve_pairs(table: Table, turn: Turn, pairs: np.ndarray) -> int:
    for mine, theirs in pairs:
        turn.outcomes[:] = -1
        lowest, highest = _leads(table.most, mine, theirs)
        for lead in range(lowest, highest + 1, LANES):
            _fill_outcomes(table, turn, mine, theirs, lead, 0, LANES)
            value_last_throw(turn)
            for _ in range(turn.rolls - 1):
                value_holds(turn, turn.any_full_throw)
                value_earlier_throw(turn)
            value_holds(turn, True)  # The first throw is that of an empty hold.
            for lane in range(min(LANES, highest + 1 - lead)):
                table.chances[table.starts[mine, theirs] + lead - lowest + lane] = min(turn.sets[0, lane], 1)
    return len(pairs)


@compiled
def _action_values(
    table: Table,
    turn: Turn,
    dice: np.ndarray,
    roll: np.ndarray,
    locked: np.ndarray,
    scorecard: np.ndarray,
    opponents: np.ndarray,
    values: np.ndarray,
) -> None:
    for first in range(0, len(dice), LANES):
        lanes = min(LANES, len(dice) - first)
        turn.outcomes[:] = -1
        throws_left = np.zeros(lanes, np.int64)
        for lane in range(lanes):
            game = first + lane
            mine, theirs = card_of(scorecard[game]), card_of(opponents[game, 0])
            if mine == 0:
                values[game, 0] = 0
                continue
            if not 0 <= _BOXES_LEFT[mine] - _BOXES_LEFT[theirs] <= 1:
                raise ValueError("impossible position: the opponent must have as many open boxes, or one fewer")
            lead = 0
            for box in range(N_BOXES):
                lead += max(scorecard[game, box], 0) - max(opponents[game, 0, box], 0)
            _fill_outcomes(table, turn, mine, theirs, lead, lane, 1)
            served, hand = int(is_served(roll[game, 0], locked[game], turn.any_full_throw)), hand_of(dice[game])
            for box in range(N_BOXES):
                if mine >> box & 1:
                    values[game, FIRST_RECORD + box] = turn.outcomes[turn.outcome_of[served, hand, box], lane]
            throws_left[lane] = turn.rolls - roll[game, 0]
        for throws in range(1, throws_left.max() + 1):
            if throws == 1:
                value_last_throw(turn)
            else:
                value_earlier_throw(turn)
            value_holds(turn, turn.any_full_throw)
            for due in np.flatnonzero(throws_left == throws):
                hand = hand_of(dice[first + due])
                for action in range(HOLD_ALL):
                    values[first + due, action] = turn.sets[HOLD_OF_ACTION[hand, action], due]
