"""The two-player game, solved for the share of wins, with a tie counting half.

Between turns a position is the mover's card, the other's card, and the mover's lead, where a card is its open boxes
as bits. The table holds each lead that can occur and does not yet decide the game. Moves within a turn are
worked out from it on demand.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents.games.dice.tables import cache_name, solve_in_stages
from agents.system.cache import cached_floats, has_table
from general_env.compiling import compiled, compiled_unchecked
from general_env.errors import UserError
from general_env.game import View
from general_env.games.dice.actions import FIRST_RECORD, HOLD_ALL, OPEN
from general_env.games.dice.card import Cards, points_in_boxes, summary_of
from general_env.games.dice.game import DiceGame, own_parts
from general_env.games.dice.hands import HOLD_OF_ACTION, hand_of, is_served
from general_env.games.dice.rules import DiceRules
from general_env.games.dice.turn import Turn, new_turn, value_holds
from general_env.lanes import LANES
from general_env.machine import require_memory

_MOST_BOXES = 11  # Each one more makes the table four times as large.
_PAIRS_A_TASK = 500


class Table(NamedTuple):
    most: np.ndarray  # (cards,): the most points that each card can still gain.
    starts: np.ndarray  # (mover's card, other's card): where that pair's leads begin in `chances`.
    chances: np.ndarray


class Duel:
    def __init__(self, game: DiceGame) -> None:
        if reason := why_unsolved(game):
            raise UserError(f"{game.heading} has no two-player solution, since {reason}")
        self._game = game
        most, starts, size = layout_of(game)
        require_memory(4 * size, "the two-player table of these rules", "Its size grows with the boxes' points.")
        chances = cached_floats(cache_name("duel", game), size, lambda: _solve(game))
        self._table = Table(most, starts, chances)
        self.value = float(chances[starts[-1, -1]])

    def action_values(self, view: View) -> np.ndarray:
        """(games, actions): the mover's share of wins after each action, -inf where it is illegal."""
        game, theirs = self._game, view["opponents"][:, 0]
        own_left, their_left = ((card == OPEN).sum(axis=1) for card in (view["scorecard"], theirs))
        if ((own_left > 0) & (own_left != their_left) & (own_left != their_left + 1)).any():
            raise UserError("impossible position: the opponent must have as many open boxes, or one fewer")
        values = np.full((len(theirs), game.n_actions), -np.inf, np.float32)
        _action_values(game.cards, self._table, new_turn(game, np.float32), *own_parts(view), view["opponents"], values)
        return values

    def __reduce__(self) -> tuple[object, ...]:
        return solved_duel, (self._game,)  # Another process opens the cached table, and is not sent a copy.


def why_unsolved(game: DiceGame) -> str | None:
    if game.rules.has_columns:
        return "the solver covers only a card of one plain column"
    if len(game.boxes) > _MOST_BOXES:
        return f"the table for a card of more than {_MOST_BOXES} boxes would be too large"
    if game.rules.served_five_wins:
        return "the solver does not cover a served five of a kind winning at once"
    return "the solver does not cover bonuses, jokers or a second five of a kind" if game.looks_back else None


def solved_duel(game: DiceGame) -> Duel:
    return _solved(type(game), game.rules)


@functools.lru_cache(maxsize=2)
def _solved(game_type: type[DiceGame], rules: DiceRules) -> Duel:
    return Duel(game_type(rules, 2))


def is_cached(game: DiceGame) -> bool:
    return has_table(cache_name("duel", game), table_size(game))


def table_size(game: DiceGame) -> int:
    return layout_of(game)[2]


def layout_of(game: DiceGame) -> tuple[np.ndarray, np.ndarray, int]:
    is_open = np.arange(game.summaries)[:, np.newaxis] >> np.arange(len(game.boxes)) & 1
    most, boxes_left = is_open @ game.score_table.max(axis=(0, 1)), is_open.sum(axis=1)
    mine, theirs = np.ogrid[: len(most), : len(most)]
    lowest, highest = leads_of.py_func(most, mine, theirs)  # type: ignore[attr-defined]
    # The first seat moves with as many boxes as the other has, and the second with one more.
    sizes = (highest - lowest + 1) * np.isin(boxes_left[mine] - boxes_left[theirs], (0, 1))
    return most, sizes.cumsum().reshape(sizes.shape) - sizes, int(sizes.sum())


def new_table(game: DiceGame) -> Table:
    """A table that holds only the chances of the finished game."""
    most, starts, size = layout_of(game)
    table = Table(most, starts, np.empty(size, np.float32))
    table.chances[starts[0, 0]] = 0.5
    return table


def in_stages(title: str, game: DiceGame, solve: Callable[[np.ndarray], None]) -> None:
    """Hand all (pairs, 2) pairs of cards to `solve`, those with the fewest turns left first."""
    boxes_left = np.bitwise_count(np.arange(game.summaries))
    stages = [
        np.ascontiguousarray(np.argwhere(np.outer((turns + 1) // 2 == boxes_left, turns // 2 == boxes_left)))
        for turns in range(1, 2 * len(game.boxes) + 1)
    ]
    solve_in_stages(title, stages, _PAIRS_A_TASK, solve)


def _solve(game: DiceGame) -> np.ndarray:
    table, title = new_table(game), f"Solving two-player {game.heading}"
    in_stages(title, game, lambda pairs: solve_pairs(table, table, new_turn(game, np.float32), pairs))
    return table.chances


@compiled_unchecked
def leads_of(most: np.ndarray, mine: int, theirs: int) -> tuple[int, int]:
    """The lowest and the highest lead that the table holds for this pair of cards."""
    all_boxes = most[-1]
    return np.maximum(-most[mine], most[theirs] - all_boxes), np.minimum(most[theirs], all_boxes - most[mine])


@compiled_unchecked
def fill_outcomes(table: Table, turn: Turn, mine: int, theirs: int, lead: int, lane: int, lanes: int) -> None:
    """Write the mover's chances after each outcome into `lanes` lanes from `lane`, one for each lead from `lead`."""
    most, chances, outcomes = table.most, table.chances, turn.outcomes
    for box in range(len(turn.first_outcome) - 1):
        if not mine >> box & 1:
            continue
        rest = mine ^ 1 << box
        lowest, highest = leads_of(most, theirs, rest)
        zero, won, lost = table.starts[theirs, rest] - lowest, -most[theirs], most[rest]
        for outcome in range(turn.first_outcome[box], turn.first_outcome[box + 1]):
            for step in range(lanes):
                their_lead = -(lead + step + turn.points[outcome])
                stored = chances[np.uint64(zero + min(max(their_lead, lowest), highest))]
                chance = 1 if their_lead < won else 0 if their_lead > lost else 1 - stored
                outcomes[np.uint64(outcome), lane + step] = chance


@compiled_unchecked
def solve_pairs(table: Table, of_the_rival: Table, turn: Turn, pairs: np.ndarray) -> None:
    """Fill in the best chances on these pairs of cards. If the rival plays as well, both tables are the same."""
    for mine, theirs in pairs:
        turn.outcomes[:] = -1
        lowest, highest = leads_of(table.most, mine, theirs)
        for lead in range(lowest, highest + 1, LANES):
            fill_outcomes(of_the_rival, turn, mine, theirs, lead, 0, LANES)
            for throws_left in range(1, turn.rolls + 1):
                value_holds(turn, throws_left)
            for lane in range(min(LANES, highest + 1 - lead)):
                table.chances[table.starts[mine, theirs] + lead - lowest + lane] = min(turn.sets[0, lane], 1)


@compiled
def _action_values(
    cards: Cards,
    table: Table,
    turn: Turn,
    dice: np.ndarray,
    roll: np.ndarray,
    locked: np.ndarray,
    scorecard: np.ndarray,
    opponents: np.ndarray,
    values: np.ndarray,
) -> None:
    card = cards[0]
    for first in range(0, len(dice), LANES):
        lanes = min(LANES, len(dice) - first)
        turn.outcomes[:] = -1
        throws_left = np.zeros(lanes, np.int64)
        for lane in range(lanes):
            game = first + lane
            mine, theirs = summary_of(card, scorecard[game]), summary_of(card, opponents[game, 0])
            if mine == 0:
                values[game, 0] = 0
                continue
            lead = points_in_boxes(card, scorecard[game]) - points_in_boxes(card, opponents[game, 0])
            fill_outcomes(table, turn, mine, theirs, lead, lane, 1)
            served, hand = int(is_served(roll[game, 0], locked[game], turn.any_full_throw)), hand_of(dice[game])
            for box in range(card["boxes"]):
                if mine >> box & 1:
                    values[game, FIRST_RECORD + box] = turn.outcomes[turn.outcome_of[served, hand, box], lane]
            throws_left[lane] = turn.rolls - roll[game, 0]
        for throws in range(1, throws_left.max() + 1):
            value_holds(turn, throws)
            for due in np.flatnonzero(throws_left == throws):
                hand = hand_of(dice[first + due])
                for action in range(HOLD_ALL):
                    values[first + due, action] = turn.sets[HOLD_OF_ACTION[hand, action], due]
