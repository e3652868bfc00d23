"""Why each action is or is not allowed."""

import numpy as np

from general_env.compiling import compiled, wide
from general_env.game import LEGAL
from general_env.games.conquest import state as s
from general_env.games.maps.borders import mark_joined, neighbours
from general_env.games.maps.chance import Record

REASONS = (
    "it is legal",
    "the game is over",
    "it is the other player's move",
    "that does not belong to this part of the turn",
    "that territory is not yours",
    "that territory is your own",
    "one army must stay behind",
    "no territory of the enemy's borders it",
    "no territory of yours borders it",
    "it does not border the territory that you attack from",
    "the armies cannot get there through your own territories",
    "there are not more than that many armies; to take them all, add all",
    "at least one army must be added first",
    "you do not hold that set",
    "you hold too many cards, and must trade a set first",
)
_OVER, _WAITING, _NOT_NOW, _NOT_OWN, _OWN, _LAST_ARMY, _NO_ENEMY, _NO_FRIEND = range(1, 9)
_NO_BORDER, _NO_WAY, _TOO_FEW, _NONE_ADDED, _NO_SET, _MUST_TRADE = range(9, len(REASONS))


@compiled
def fill_reasons(state: np.ndarray, boards: np.ndarray, viewers: np.ndarray, out: np.ndarray) -> None:
    for index, game in enumerate(state):
        reasons, phase, board = out[index], game.phase, boards[0]
        if phase == s.OVER or viewers[index] != game.mover:
            reasons[:] = _OVER if phase == s.OVER else _WAITING
            reasons[s.DONE] = LEGAL
            continue
        reasons[:] = _NOT_NOW
        if phase <= s.PLACE:
            _placing(game, board, reasons)
        elif phase in (s.ATTACK, s.FORTIFY):
            _leaving(game, board, reasons)
        elif phase == s.TARGET:
            _targets(game, board, reasons)
        elif phase == s.DESTINATION:
            _destinations(game, board, reasons)
        else:
            reasons[s.DONE], reasons[s.ADD_ALL] = LEGAL if game.moved else _NONE_ADDED, LEGAL
            for power in range(s.N_POWERS):
                reasons[s.ADD_POWER + power] = LEGAL if 1 << power < s.movable(game) else _TOO_FEW


@compiled
def _placing(game: Record, board: Record, reasons: np.ndarray) -> None:
    hand, own = game.hand[game.mover], LEGAL
    if game.phase == s.TRADE:
        for symbol, count in enumerate(hand):
            reasons[s.TRADE_THREE + symbol] = LEGAL if count >= 3 else _NO_SET
        reasons[s.TRADE_MIXED] = LEGAL if hand[0] and hand[1] and hand[2] else _NO_SET
        if game.hand_sizes[game.mover] >= board.must_trade_at:
            own = _MUST_TRADE
    for territory in range(board.places):
        reasons[s.pick(board, s.PLACE_ON, territory)] = own if game.armies[game.mover, territory] else _NOT_OWN


@compiled
def _leaving(game: Record, board: Record, reasons: np.ndarray) -> None:
    attacking = game.phase == s.ATTACK
    first = s.pick(board, s.ATTACK_FROM if attacking else s.FORTIFY_FROM, 0)
    towards, nobody = (1 - game.mover, _NO_ENEMY) if attacking else (wide(game.mover), _NO_FRIEND)
    reasons[s.DONE] = LEGAL
    for territory in range(board.places):
        armies = game.armies[game.mover, territory]
        if armies < 2:
            reasons[first + territory] = _LAST_ARMY if armies else _NOT_OWN
        else:
            reasons[first + territory] = LEGAL if s.can_leave_for(game, board, territory, towards) else nobody


@compiled
def _targets(game: Record, board: Record, reasons: np.ndarray) -> None:
    reasons[s.pick(board, s.THROW_AT, 0) : s.pick(board, s.PRESS_ON, board.places)] = _NO_BORDER
    for other in neighbours(board, game.source):
        reason = _OWN if game.armies[game.mover, other] else LEGAL
        reasons[s.pick(board, s.THROW_AT, other)] = reasons[s.pick(board, s.PRESS_ON, other)] = reason


@compiled
def _destinations(game: Record, board: Record, reasons: np.ndarray) -> None:
    own, reached = game.armies[game.mover], destinations(game, board, game.source)
    for territory in range(board.places):
        reason = LEGAL if reached[territory] else _NO_WAY if own[territory] else _NOT_OWN
        reasons[s.pick(board, s.FORTIFY_TO, territory)] = reason


@compiled
def destinations(game: Record, board: Record, source: int) -> np.ndarray:
    """1 for each territory to which the mover could fortify."""
    own, reached = game.armies[game.mover], np.zeros(board.places, np.int32)
    if board.chains:
        mark_joined(board, own, source, reached)
    for other in neighbours(board, source):
        reached[other] = own[other] > 0
    reached[source] = 0
    return reached
