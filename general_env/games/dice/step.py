"""How a dice game moves on. Each rule is written for one game, and looped over a batch."""

import functools

import numpy as np

from general_env.compiled_game import Kernels
from general_env.compiling import compiled, compiled_unchecked, wide
from general_env.draws import Source, raw_bits
from general_env.game import LEGAL, turn_into_results
from general_env.games.dice.actions import FIRST_RECORD, HOLD_ALL, MAX_BOXES, MAX_PLAYERS, N_DICE, N_FACES, OPEN
from general_env.games.dice.card import (
    ANY_ORDER,
    FORCED_JOKER,
    Card,
    Cards,
    allowed_boxes,
    box_points,
    column_of,
    column_total,
    extra_bonus,
    joint_summary,
    summary_of,
    wins_at_once,
)
from general_env.games.dice.columns import MAX_COLUMNS
from general_env.games.dice.game_points import fill_net_shares
from general_env.games.dice.hands import FIVE_EQUAL, hand_of, is_served
from general_env.games.dice.views import own_parts_in


@functools.cache
def state_type(columns: int, boxes: int) -> np.dtype:
    """That of a card with so many columns of so many boxes. Cards of like size share it, and their compiled code."""
    room = MAX_BOXES * -(-columns * boxes // MAX_BOXES)
    return np.dtype(
        [
            ("dice", np.int8, N_DICE),
            ("locked", np.int8, N_DICE),
            ("roll", np.int8),
            ("seat", np.int8),
            ("over", np.bool_),
            ("players", np.int8),
            ("served_winner", np.int16),  # That seat plus 1, or 0.
            ("extra_bonuses", np.int16, MAX_PLAYERS * (1 if columns == 1 else MAX_COLUMNS)),  # Column after column.
            ("cards", np.int16, (MAX_PLAYERS, room)),  # The boxes that a card lacks hold 0.
        ]
    )


REASONS = (
    "it is legal",
    "the game is over",
    "no throw is left, so a box must be recorded",
    "holding all five dice throws nothing",
    "that box is already filled",
    "five of a kind is filled, so five equal dice must go in the box of their own face",
    "a joker may go in the box of another face only when no other box is open",
    "that column is filled in a fixed order, and another box is next",
)
GAME_OVER, NO_THROW_LEFT, NOTHING_TO_THROW, BOX_FILLED, OWN_FACE_FIRST, FACES_LAST, NOT_NEXT = range(1, len(REASONS))


@compiled_unchecked
def _throw(game: np.void, hold: int, luck: np.uint64) -> None:
    """Throw the dice that `hold` does not keep. Their faces are base-six digits of `luck`, 64 random bits."""
    dice, locked = game["dice"], game["locked"]
    digits, keys = luck % np.uint64(N_FACES**N_DICE), 0
    for die in range(N_DICE):
        held, thrown = hold >> die & 1, np.int64(digits % np.uint64(N_FACES)) + 1
        digits //= np.uint64(N_FACES)
        # Each die gets a one-byte sort key: ascending, and among equal faces the held ones first.
        keys |= ((thrown + held * (dice[die] - thrown)) << 4 | (1 - held) << 3 | die) << 8 * die
    for die in range(N_DICE):  # Sort by counting the smaller keys, since random branches are mispredicted.
        key, place = keys >> 8 * die & 0xFF, 0
        for other in range(N_DICE):
            place += (keys >> 8 * other & 0xFF) < key
        dice[place], locked[place] = key >> 4, not key & 8
    game["roll"] += 1


@compiled
def _record(card: Card, game: np.void, place: int) -> None:
    """`place` counts through all columns."""
    seat, hand, column, box, summary, joint = game["seat"], hand_of(game["dice"]), 0, place, 0, 0
    while box >= card["boxes"]:
        column, box = column + 1, box - card["boxes"]
    if FIVE_EQUAL[hand]:
        summary = summary_of(card, column_of(card, game["cards"][seat], column))
        joint = joint_summary(card, game["cards"][seat])
    served = is_served(game["roll"], game["locked"], card["any_full_throw"])
    game["cards"][seat, place] = box_points(card, summary, joint, served, hand, box)
    game["extra_bonuses"][column * MAX_PLAYERS + seat] += extra_bonus(card, joint, hand)
    if game["players"] > 1 and wins_at_once(card, game["roll"], game["dice"]):
        game["served_winner"] = seat + 1
    game["seat"] = seat = seat + 1 if seat + 1 < game["players"] else 0
    boxes_left = 0
    for other in range(card["columns"] * card["boxes"]):
        boxes_left += game["cards"][seat, other] == OPEN
    game["over"] = boxes_left == 0 or game["served_winner"] > 0
    if not game["over"]:
        game["roll"] = 0


@compiled
def start(state: np.ndarray, players: int, boxes: int, source: Source) -> None:
    for game in state:
        game["players"] = players
        for seat in range(players):
            for box in range(boxes):
                game["cards"][seat, box] = OPEN
        _throw(game, wide(0), raw_bits(source))


@compiled
def step(state: np.ndarray, cards: Cards, actions: np.ndarray, source: Source) -> None:
    card = cards[0]
    for index, game in enumerate(state):
        action, luck = actions[index], raw_bits(source)  # A game that waits draws too.
        if action < 0 or game["over"]:
            continue
        hold, box = action, action - FIRST_RECORD
        if box >= card["columns"] * card["boxes"]:
            raise IndexError("this card has no such box")
        if box >= 0:
            _record(card, game, box)
            hold = 0  # The next turn opens with a throw of all five.
        if not game["over"]:
            _throw(game, hold, luck)


@compiled
def movers(state: np.ndarray, cards: Cards) -> np.ndarray:
    seats = np.empty(len(state), np.int64)
    for index, game in enumerate(state):
        seats[index] = game["seat"]
    return seats


@compiled
def _ended(state: np.ndarray, cards: Cards, seats: np.ndarray, for_all: bool) -> np.ndarray:
    over = np.empty(len(state), np.bool_)
    for index, game in enumerate(state):
        over[index] = game["over"]
    return over


@compiled
def _column_total(card: Card, game: np.void, seat: int, column: int) -> int:
    return column_total(card, game["cards"][seat], column, wide(game["extra_bonuses"][column * MAX_PLAYERS + seat]))


@compiled
def fill_totals(state: np.ndarray, cards: Cards, points: np.ndarray) -> None:
    card = cards[0]
    for index, game in enumerate(state):
        for seat in range(points.shape[1]):
            total = 0
            for column in range(card["columns"]):
                total += _column_total(card, game, seat, column)
            points[index, seat] = total


@compiled
def _column_totals(card: Card, game: np.void) -> np.ndarray:
    """(players, columns)"""
    totals = np.empty((wide(game["players"]), card["columns"]), np.int64)
    for seat in range(len(totals)):
        for column in range(card["columns"]):
            totals[seat, column] = _column_total(card, game, seat, column)
    return totals


@compiled
def _fill_returns(state: np.ndarray, cards: Cards, returns: np.ndarray) -> None:
    """Alone, the points so far. Against others, the results or the stakes at the end."""
    if returns.shape[1] == 1:
        fill_totals(state, cards, returns)
        return
    for index, game in enumerate(state):
        for seat in range(returns.shape[1]):
            returns[index, seat] = 0
        if game["over"] and cards[0]["won_by_columns"]:
            fill_net_shares(cards[0], _column_totals(cards[0], game), returns[index])
        elif game["over"]:
            fill_totals(state[index : index + 1], cards, returns[index : index + 1])
            if game["served_winner"]:
                returns[index, game["served_winner"] - 1] = np.inf
            turn_into_results(returns[index : index + 1])


@compiled
def _fill_reasons(state: np.ndarray, cards: Cards, seats: np.ndarray, reasons: np.ndarray) -> None:
    dice, roll, _, scorecard = own_parts_in(state, cards, seats)
    fill_legal(cards, dice, roll, scorecard, reasons)
    for index, game in enumerate(state):
        if game["served_winner"]:
            reasons[index, :] = GAME_OVER
            reasons[index, 0] = LEGAL


@compiled
def fill_legal(cards: Cards, dice: np.ndarray, roll: np.ndarray, scorecard: np.ndarray, reasons: np.ndarray) -> None:
    card, boxes = cards[0], cards[0]["columns"] * cards[0]["boxes"]
    has_an_order = card["order"].max() != ANY_ORDER
    for index, reason in enumerate(reasons):
        reason[:HOLD_ALL] = LEGAL if roll[index, 0] < card["rolls"] else NO_THROW_LEFT
        reason[HOLD_ALL] = NOTHING_TO_THROW
        finished = True
        for box in range(boxes):
            is_open = scorecard[index, box] == OPEN
            reason[FIRST_RECORD + box] = LEGAL if is_open else BOX_FILLED
            finished &= not is_open
        if has_an_order or (card["joker"] == FORCED_JOKER and dice[index, 0] == dice[index, N_DICE - 1]):
            _forbid_open_boxes(card, dice[index], scorecard[index], reason[FIRST_RECORD:])
        if finished:
            reason[:] = GAME_OVER
            reason[0] = LEGAL


@compiled
def _forbid_open_boxes(card: Card, dice: np.ndarray, scorecard: np.ndarray, reasons: np.ndarray) -> None:
    """Those that a column's order or a forced joker rules out."""
    for column in range(card["columns"]):
        entries, own = column_of(card, scorecard, column), column_of(card, reasons, column)
        allowed = allowed_boxes(card, column, summary_of(card, entries), hand_of(dice))
        reason = OWN_FACE_FIRST if allowed == card["box_of_face"][dice[0]] else FACES_LAST
        for box in range(card["boxes"]):
            if entries[box] == OPEN and not allowed >> box & 1:
                own[box] = reason if card["order"][column] == ANY_ORDER else NOT_NEXT


KERNELS = Kernels(step, movers, _ended, _fill_returns, _fill_reasons)
