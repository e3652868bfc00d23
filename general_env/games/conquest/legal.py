"""Why each action is or is not allowed."""

import numpy as np

from general_env.compiling import compiled, wide
from general_env.game import LEGAL
from general_env.games.conquest import state as s
from general_env.games.maps.borders import neighbours
from general_env.games.maps.chance import Record

REASONS = (
    "it is legal",
    "the game is over",
    "it is another player's move",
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
    "allies cannot attack each other",
    "these house rules have no alliances",
    "alliances are offered and renounced only at the start of a turn, and once",
    "two players cannot ally, since there is no third",
    "you already have an ally",
    "you have no ally",
    "no such player is in the game",
    "that player already has an ally",
)
_OVER, _WAITING, _NOT_NOW, _NOT_OWN, _OWN, _LAST_ARMY, _NO_ENEMY, _NO_FRIEND = range(1, 9)
_NO_BORDER, _NO_WAY, _TOO_FEW, _NONE_ADDED, _NO_SET, _MUST_TRADE, _ALLIED = range(9, 16)
_NO_ALLIANCES, _TOO_LATE, _NO_THIRD, _HAS_ALLY, _NO_ALLY, _NOBODY, _TAKEN = range(16, len(REASONS))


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
            if phase == s.TRADE and len(reasons) > s.pick(board, s.PARLEY, 0):
                _parleying(game, board, reasons[s.pick(board, s.PARLEY, 0) :])
        elif phase == s.ANSWER:
            reasons[s.DONE] = reasons[s.pick(board, s.PARLEY, s.ACCEPT)] = LEGAL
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
        reasons[s.pick(board, s.PLACE_ON, territory)] = own if game.owner[territory] == game.mover else _NOT_OWN


@compiled
def _parleying(game: Record, board: Record, reasons: np.ndarray) -> None:
    if not game.may_parley or s.standing(game, board) < 3:
        reasons[s.RENOUNCE :] = _NO_ALLIANCES if not board.alliances else _NO_THIRD if game.may_parley else _TOO_LATE
    elif game.ally[game.mover]:
        reasons[s.RENOUNCE], reasons[s.OFFER :] = LEGAL, _HAS_ALLY
    else:
        reasons[s.RENOUNCE], reasons[s.OFFER :] = _NO_ALLY, _NOBODY
        for later in range(1, board.players):
            other = (game.mover + later) % board.players
            if game.result[other] >= 0:
                reasons[s.OFFER + later - 1] = _TAKEN if game.ally[other] else LEGAL


@compiled
def _leaving(game: Record, board: Record, reasons: np.ndarray) -> None:
    attacking, ally = game.phase == s.ATTACK, s.ally_of(game, board, wide(game.mover))
    first = s.pick(board, s.ATTACK_FROM if attacking else s.FORTIFY_FROM, 0)
    reasons[s.DONE] = LEGAL
    for territory in range(board.places):
        if not s.can_spare(game, territory):
            reasons[first + territory] = _LAST_ARMY if game.owner[territory] == game.mover else _NOT_OWN
        elif attacking:
            reasons[first + territory] = LEGAL if s.borders_a_foe(game, board, territory, ally) else _NO_ENEMY
        else:
            reasons[first + territory] = LEGAL if s.can_fortify_from(game, board, territory, ally) else _NO_FRIEND


@compiled
def _targets(game: Record, board: Record, reasons: np.ndarray) -> None:
    reasons[s.pick(board, s.THROW_AT, 0) : s.pick(board, s.PRESS_ON, board.places)] = _NO_BORDER
    ally = s.ally_of(game, board, wide(game.mover))
    for other in neighbours(board, game.source):
        reason = _OWN if game.owner[other] == game.mover else _ALLIED if game.owner[other] == ally else LEGAL
        reasons[s.pick(board, s.THROW_AT, other)] = reasons[s.pick(board, s.PRESS_ON, other)] = reason


@compiled
def _destinations(game: Record, board: Record, reasons: np.ndarray) -> None:
    reached = s.destinations(game, board, wide(game.source))
    for territory in range(board.places):
        reason = LEGAL if reached[territory] else _NO_WAY if game.owner[territory] == game.mover else _NOT_OWN
        reasons[s.pick(board, s.FORTIFY_TO, territory)] = reason
