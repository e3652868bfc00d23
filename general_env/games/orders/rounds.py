"""What happens between orders: the set-up, supply, whose turn it is, and the end of the game."""

import numpy as np

from general_env.compiling import compiled
from general_env.games.maps.borders import mark_joined
from general_env.games.maps.chance import Record, below, note
from general_env.games.orders import events
from general_env.games.orders import state as s


@compiled
def start(state: np.ndarray, boards: np.ndarray, chances: np.ndarray) -> None:
    board, chance = boards[0], chances[0]
    for game in state:
        game.seat[1], game.winner, game.spot, game.target = 1, -1, -1, -1
        game.rounds_left, game.initiative = board.rounds, below(chance, 2)
        tokens, left = board.tokens.copy(), board.token_count
        for area in range(board.areas):
            game.area_bonus[area] = board.printed[area]
            if board.slot[area]:
                drawn, left = below(chance, left), left - 1
                game.area_bonus[area], tokens[drawn] = tokens[drawn], tokens[left]
        for seat in range(2):
            game.reserve[seat, s.TROOPS], game.reserve[seat, s.PLANES] = board.troops, board.planes
            for place in range(board.places):
                game.pieces[seat, place] = board.starting[seat, place]
                game.reserve[seat, s.arm_of(board, place)] -= board.starting[seat, place]
        update_supply(game, board)
        _begin_round(game, board, chance)
        game.mover = game.active = game.initiative


@compiled
def update_supply(game: Record, board: Record) -> None:
    """Work out which places are in supply, and so which bonuses are in force."""
    for seat in range(2):
        supply = game.supply[seat]
        supply[:] = game.bonuses[seat][:] = 0
        for home in board.home[seat]:
            if home >= 0:
                mark_joined(board, game.pieces[seat], home, supply)
        for area in range(board.areas):
            if supply[area] and game.area_bonus[area] >= 0:
                game.bonuses[seat, game.area_bonus[area]] = 1


@compiled
def end_order(game: Record, board: Record, chance: Record) -> None:
    """Update supply, Signals and the winner. Only the other player can have lost areas, and only this one won any."""
    seat, other = game.active, 1 - game.active
    game.spot, game.target, game.dice, game.hits, game.phase, game.mover = -1, -1, 0, 0, s.WITHDRAW, other
    update_supply(game, board)
    if not game.pieces[other, board.home[other, s.TROOPS]]:
        game.winner, game.phase = seat, s.OVER
        return
    if game.bonuses[seat, s.SIGNALS] and not game.signals[seat] and game.standby[seat]:
        lend(game, seat, 1)
        game.signals[seat] = 1
        note(chance, events.SIGNALS_GAINED, seat, (0,))
    if owes_a_commander(game) and game.commanders[other]:
        give_back(game, chance)


@compiled
def owes_a_commander(game: Record) -> bool:
    return game.signals[game.mover] > game.bonuses[game.mover, s.SIGNALS]


@compiled
def give_back(game: Record, chance: Record) -> None:
    lend(game, game.mover, -1)
    game.signals[game.mover] = 0
    note(chance, events.SIGNALS_LOST, game.mover, (0,))


@compiled
def lend(game: Record, seat: int, commanders: int) -> None:
    game.standby[seat] -= commanders
    game.commanders[seat] += commanders


@compiled
def next_turn(game: Record, board: Record, chance: Record) -> None:
    seat = 1 - game.active
    if game.passed[0] and game.passed[1]:
        game.rounds_left -= 1
        if game.rounds_left <= 0:
            lead = s.stars(game, board, 1) - s.stars(game, board, 0)
            game.winner, game.phase = lead > 0 or (lead == 0 and game.initiative == 1), s.OVER
            return
        _begin_round(game, board, chance)
        seat = game.initiative
    game.mover = game.active = seat ^ game.passed[seat]
    game.phase, game.blitzed = s.TURN, 0


@compiled
def _begin_round(game: Record, board: Record, chance: Record) -> None:
    game.spots[:] = game.support_used[:] = game.passed[:] = 0
    for seat in range(2):
        game.signals[seat] = min(game.bonuses[seat, s.SIGNALS], board.standby)
        game.commanders[seat], game.standby[seat] = board.commanders, board.standby
        lend(game, seat, game.signals[seat])
    note(chance, events.ROUND, game.initiative, (board.rounds - game.rounds_left + 1,))
