"""Alliances. A state names an ally by how many seats later it sits, which reads the same from every seat's view."""

import numpy as np

from general_env.compiling import compiled, wide
from general_env.games.conquest import state as s
from general_env.games.conquest.events import ACCEPTED, DECLINED, DISSOLVED, LAPSED, OFFERED, PARTED, RENOUNCED
from general_env.games.maps.chance import Record, note


@compiled
def parley(game: Record, board: Record, chance: Record, word: int) -> None:
    """Make an offer, accept one, or renounce an alliance."""
    seat = wide(game.mover)
    if word == s.RENOUNCE:
        game.renouncing[seat] = 1
        game.betrayals[seat] += 1
        note(chance, RENOUNCED, seat, (s.ally_of(game, board, seat),))
    elif word == s.ACCEPT:
        answer(game, board, chance, wide(1))
    else:
        game.offered[seat], game.asking[seat] = word - s.OFFER + 1, 1
        game.mover, game.phase = (seat + game.offered[seat]) % board.players, s.ANSWER
        note(chance, OFFERED, seat, (wide(game.mover),))


@compiled
def answer(game: Record, board: Record, chance: Record, accepts: int) -> None:
    seat, offerer = wide(game.mover), wide(np.argmax(game.asking))
    if accepts:
        game.ally[offerer], game.ally[seat] = game.offered[offerer], board.players - game.offered[offerer]
        game.alliance_turns[offerer] = board.alliance_rounds
    note(chance, wide(ACCEPTED if accepts else DECLINED), seat, (offerer,))
    game.asking[offerer], game.mover, game.phase = 0, offerer, s.TRADE


@compiled
def begin_turn(game: Record, board: Record, chance: Record, seat: int) -> None:
    game.may_parley, game.offered[seat] = board.alliances, 0
    if game.renouncing[s.ally_of(game, board, seat)]:
        end_alliance(game, board, chance, seat, wide(PARTED))
    elif game.alliance_turns[seat] == 1:
        end_alliance(game, board, chance, seat, wide(LAPSED))
    elif game.alliance_turns[seat]:
        game.alliance_turns[seat] -= 1


@compiled
def end_turn(game: Record, board: Record, chance: Record) -> None:
    if s.standing(game, board) == 2:
        end_alliance(game, board, chance, wide(game.mover), wide(DISSOLVED))


@compiled
def end_alliance(game: Record, board: Record, chance: Record, seat: int, event: int) -> None:
    """End the seat's alliance, if it has one."""
    ally = s.ally_of(game, board, seat)
    if ally != seat:
        note(chance, event, seat, (ally,))
        for each in (seat, ally):
            game.ally[each] = game.alliance_turns[each] = game.renouncing[each] = 0
