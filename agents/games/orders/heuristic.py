"""Orders by rules of thumb: take stars, keep them in supply, and guard the headquarters."""

import numpy as np

from agents.games.maps.heuristic import CompiledHeuristic
from agents.games.orders.worth import beats, best_target, danger, holding_worth, order_worth, spare
from general_env.agent import or_first_legal
from general_env.compiling import compiled, wide
from general_env.game import LEGAL
from general_env.games.maps.chance import Record
from general_env.games.orders import state as s
from general_env.games.orders.legal import card_in_question, pick_in_question, pick_reason, spot_reason
from general_env.games.orders.step import make_move

_CHEAPEST_FIRST = (s.ESCORT, s.DIG_IN, s.AIRLIFT, s.HEAVY_GUNS, s.AMBUSH, s.ASSAULT, s.BLITZ)


@compiled
def choose(game: Record, board: Record) -> int:
    phase, seat = game.phase, wide(game.mover)
    card = card_in_question(game, board)
    if card >= 0 and game.hand[seat, card] and _worth_playing(game, card):
        return s.PLAY + card
    if phase == s.TURN:
        return _best_order(game, board, seat)
    if phase == s.TARGET:
        return s.pick(board, s.PICK_TARGET, _target(game, board, seat))
    if phase in (s.SEND, s.RECALL, s.PLACE):
        return _one_piece(game, board, seat)
    if phase == s.RETHROW and _worth_rethrowing(game):
        for card in _CHEAPEST_FIRST:
            if game.hand[seat, card]:
                return s.SPEND + card
    for spot in range(board.spots - 1, -1, -1):  # The support spots come last, and are the least use to the enemy.
        if phase == s.WITHDRAW and game.spots[seat, spot]:
            return s.FIRST_SPOT + spot
    return s.DONE


@compiled
def _best_order(game: Record, board: Record, seat: int) -> int:
    action, most = s.DONE, 0.0
    for spot in range(board.spots * (game.commanders[seat] > 0)):
        if spot_reason(game, board, seat, spot) == LEGAL:
            worth = order_worth(game, board, seat, spot)
            if worth > 0 and beats(worth, most, seat):
                action, most = s.FIRST_SPOT + spot, worth
    return action


@compiled
def _target(game: Record, board: Record, seat: int) -> int:
    spot = wide(game.spot)
    order = board.spot_order[spot]
    if order == s.BOMB:
        return best_target(game, board, seat, spot, game.pieces[seat, board.spot_place[spot]] - 1)[0]
    strength = (
        game.dice + game.to_place + board.card_effect[s.card_for(order)] * (game.hand[seat, s.card_for(order)] > 0)
    )
    return best_target(game, board, seat, spot, strength)[0]


@compiled
def _one_piece(game: Record, board: Record, seat: int) -> int:
    """Take a piece from where it is least missed, place one where it helps most, or stop."""
    best, most = 0, -np.inf
    for place in range(board.places):
        if pick_reason(game, board, place) == LEGAL:
            if game.phase == s.PLACE:
                worth = holding_worth(game, board, seat, place, 1) - 0.01 * game.pieces[seat, place]
            else:
                worth = 1.0 * spare(game, board, seat, place)
                if game.phase == s.RECALL:
                    worth -= 9 * holding_worth(game, board, seat, place, 1) + 4 * danger(game, board, seat, place, -1)
            if beats(worth, most, seat):
                best, most = place, worth
    if game.phase == s.RECALL:
        enough = game.reserve[seat, s.arm_of(board, best)] >= game.to_place
    else:
        sent, defenders = game.incoming + game.dice, game.pieces[1 - seat, game.target]
        wanted = defenders + 1 if game.dice else defenders + 5 if defenders else 3
        enough = sent >= wanted
    may_stop = game.phase == s.RECALL or (game.phase == s.SEND and game.incoming + game.dice > 0)
    return s.DONE if may_stop and (enough or most <= 0) else s.pick(board, pick_in_question(game), best)


@compiled
def _worth_playing(game: Record, card: int) -> bool:
    if card == s.BLITZ:
        return game.standby[game.mover] > 0 and not game.blitzed
    defenders = game.pieces[1 - game.active, game.target]
    if card == s.AMBUSH:
        return game.incoming > game.dice
    if card == s.DIG_IN:
        return game.hits >= min(2, defenders)
    if card == s.HEAVY_GUNS:
        return game.dice <= defenders + 1
    return card == s.AIRLIFT or (defenders > 0 and game.incoming < defenders + 4)


@compiled
def _worth_rethrowing(game: Record) -> bool:
    """Whether an average throw would have enough hits to decide the fight, while this throw has too few."""
    defenders = game.pieces[1 - game.active, game.target]
    needed = game.incoming - defenders + 1 if game.incoming else defenders
    return game.hits < needed <= game.dice


@compiled
def _choose_all(state: np.ndarray, boards: np.ndarray, mask: np.ndarray, settings: int, source: int) -> np.ndarray:
    actions = np.zeros(len(state), np.int64)
    for index, game in enumerate(state):
        if game.phase != s.OVER:
            actions[index] = choose(game, boards[0])
    return or_first_legal(actions, mask)


@compiled
def _finish_all(state: np.ndarray, boards: np.ndarray, chances: np.ndarray, settings: int) -> None:
    for game in state:
        while game.phase != s.OVER:
            make_move(game, boards[0], chances[0], choose(game, boards[0]))


class Heuristic(CompiledHeuristic):
    choose_all, finish_all = _choose_all, _finish_all
    simulations = 128
