"""Why each action is or is not allowed."""

import numpy as np

from general_env.compiling import compiled, wide
from general_env.game import LEGAL
from general_env.games.maps.borders import neighbours
from general_env.games.maps.chance import Record
from general_env.games.orders import state as s

REASONS = (
    "it is legal",
    "the game is over",
    "it is the other player's move",
    "that does not belong to this part of the turn",
    "you have no commander left",
    "a commander stands on that spot",
    "that spot has the other colour",
    "you have taken a spot of that kind in this round",
    "you control that place",
    "you do not hold that place in supply",
    "no piece of yours could go there: it must come from a supplied neighbour, and leave one behind",
    "no enemy troops are within reach",
    "the last piece must stay",
    "nothing may be dropped there",
    "that place is full",
    "at least one piece must go",
    "you do not hold that card",
    "you have played that card in this turn",
    "no commander of yours stands there",
)
_OVER, _WAITING, _NOT_NOW, _NO_COMMANDER, _TAKEN, _OTHER_COLOUR, _ONCE_A_ROUND, _OWN, _UNSUPPLIED = range(1, 10)
_NO_SENDER, _NO_ENEMY, _LAST_PIECE, _NO_DROP, _FULL, _NONE_SENT, _NO_CARD, _PLAYED, _NOT_THERE = range(10, len(REASONS))


@compiled
def fill_reasons(state: np.ndarray, boards: np.ndarray, viewers: np.ndarray, out: np.ndarray) -> None:
    board = boards[0]
    for index, game in enumerate(state):
        reasons, phase, seat = out[index], game.phase, wide(game.mover)
        if phase == s.OVER or viewers[index] != seat:
            reasons[:] = _OVER if phase == s.OVER else _WAITING
            reasons[s.DONE] = LEGAL
            continue
        reasons[:] = _NOT_NOW
        if phase not in (s.TARGET, s.PLACE, s.WITHDRAW):
            reasons[s.DONE] = _NONE_SENT if phase == s.SEND and not game.incoming + game.dice else LEGAL
        card, kind = card_in_question(game, board), pick_in_question(game)
        if card >= 0:
            reasons[s.PLAY + card] = _NO_CARD if not game.hand[seat, card] else LEGAL
            if phase == s.TURN and game.blitzed:
                reasons[s.PLAY + card] = _PLAYED
        if phase == s.RETHROW:
            for card, count in enumerate(game.hand[seat]):
                reasons[s.SPEND + card] = LEGAL if count else _NO_CARD
        for spot in range(board.spots * (phase == s.TURN)):
            reasons[s.FIRST_SPOT + spot] = (
                spot_reason(game, board, seat, spot) if game.commanders[seat] else _NO_COMMANDER
            )
        for spot in range(board.spots * (phase == s.WITHDRAW)):
            reasons[s.FIRST_SPOT + spot] = LEGAL if game.spots[seat, spot] else _NOT_THERE
        for place in range(board.places * (kind >= 0)):
            reasons[s.pick(board, kind, place)] = pick_reason(game, board, place)


@compiled
def card_in_question(game: Record, board: Record) -> int:
    """The card that may be played in this phase, or -1."""
    if game.phase == s.CARD:
        return s.card_for(board.spot_order[game.spot])
    if game.phase == s.TURN:
        return s.BLITZ
    return s.AMBUSH if game.phase == s.MAY_AMBUSH else s.DIG_IN if game.phase == s.MAY_DIG_IN else -1


@compiled
def pick_in_question(game: Record) -> int:
    """The kind of pick (an index into `PICKS`) that this phase asks for, or -1."""
    return (-1, s.PICK_TARGET, s.PICK_SENDER, -1, s.PICK_RECALL, s.PICK_PLACE, -1, -1, -1, -1, -1)[game.phase]


@compiled
def spot_reason(game: Record, board: Record, seat: int, spot: int) -> int:
    order, place = board.spot_order[spot], wide(board.spot_place[spot])
    if game.spots[0, spot] or game.spots[1, spot]:
        return _TAKEN
    if order >= s.REINFORCE:
        return _ONCE_A_ROUND if game.support_used[seat, order - s.REINFORCE] else LEGAL
    if order in (s.ADVANCE, s.FLY):
        return _OWN if game.pieces[seat, place] else LEGAL if could_send(game, board, seat, place) else _NO_SENDER
    if board.spot_seat[spot] == 1 - seat:
        return _OTHER_COLOUR
    if not game.supply[seat, place]:
        return _UNSUPPLIED
    if order == s.BOMB and game.pieces[seat, place] < 2:
        return _LAST_PIECE
    for area in range(board.areas):
        if target_reason(game, board, seat, spot, area) == LEGAL:
            return LEGAL
    return _NO_ENEMY


@compiled
def could_send(game: Record, board: Record, seat: int, place: int) -> int:
    """How many pieces the seat's supplied neighbours of a place could spare."""
    spare = 0
    for other in neighbours(board, place):
        spare += game.supply[seat, other] * (game.pieces[seat, other] - 1)
    return spare


@compiled
def target_reason(game: Record, board: Record, seat: int, spot: int, area: int) -> int:
    order, place = board.spot_order[spot], board.spot_place[spot]
    if order == s.PARADROP:
        return _NO_DROP if board.no_drop[area] or area == board.home[1 - seat, s.TROOPS] else LEGAL
    in_reach = board.zone[area] == place if order == s.BOMB else board.distance[place, area] <= board.barrage_range
    return LEGAL if in_reach and game.pieces[1 - seat, area] else _NO_ENEMY


@compiled
def pick_reason(game: Record, board: Record, place: int) -> int:
    seat, spot = wide(game.active), wide(game.spot)
    order, pieces = board.spot_order[spot], game.pieces[seat, place]
    if game.phase == s.TARGET:
        return target_reason(game, board, seat, spot, place) if place < board.areas else _NOT_NOW
    if s.arm_of(board, place) != s.arm_for(order):
        return _NOT_NOW
    if game.phase == s.PLACE:
        allowed = game.supply[seat, place] or place == board.home[seat, s.PLANES]
        return _UNSUPPLIED if not allowed else _FULL if pieces >= board.stack_limit else LEGAL
    if game.phase == s.SEND:
        if board.distance[board.spot_place[spot], place] != (order != s.BOMB):  # Bombers leave from the zone itself.
            return _NO_SENDER
        if not game.supply[seat, place]:
            return _UNSUPPLIED
    return LEGAL if pieces > 1 else _LAST_PIECE
