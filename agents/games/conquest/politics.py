"""Whom the heuristic fights and whom it befriends, while three or more players stand."""

import numpy as np

from general_env.compiling import compiled, wide
from general_env.games.conquest import state as s
from general_env.games.maps.borders import neighbours
from general_env.games.maps.chance import Record

NOBODY = -1
_TURNS_OF_INCOME = 3  # How many of them count towards a player's strength.
_A_CLEAR_LEAD = 1.75  # Over the second strongest.
_BETRAYALS_FORGIVEN = 1
_ARMIES_A_DEFENDER, _ARMIES_A_TERRITORY = 1.1, 1.5  # What it takes to fell a player.


@compiled
def leader_of(game: Record, board: Record, held: np.ndarray) -> int:
    """The player who is clearly the strongest in armies, income and cards, if there is one."""
    if s.standing(game, board) < 3:
        return NOBODY
    totals, best, most, second = s.armies_by_seat(game, board), NOBODY, 0.0, 0.0
    for seat in range(board.players):
        if game.result[seat] >= 0:
            cards = game.hand_sizes[seat] * s.set_value(game, board) / 3
            strength = totals[seat] - game.reserve[seat] + _TURNS_OF_INCOME * s.income(board, held[seat]) + cards
            if strength > most:
                best, most, strength = seat, strength, most
            second = max(second, strength)
    return best if most >= _A_CLEAR_LEAD * second else NOBODY


@compiled
def prey_of(game: Record, board: Record, held: np.ndarray) -> int:
    """The player with the most cards among those whom the mover has the armies to fell in this turn."""
    if s.standing(game, board) < 3:
        return NOBODY
    at_hand, counted_for = np.zeros(board.players, np.int64), np.full(board.players, NOBODY)
    for territory in range(board.places):
        if game.owner[territory] == game.mover:
            for other in neighbours(board, territory):
                if counted_for[game.owner[other]] != territory:
                    counted_for[game.owner[other]] = territory
                    at_hand[game.owner[other]] += game.armies[territory] - 1
    totals, prey, most = s.armies_by_seat(game, board), NOBODY, 0
    for seat in range(board.players):
        needed = _ARMIES_A_DEFENDER * totals[seat] + _ARMIES_A_TERRITORY * held[seat].sum()
        within_reach = counted_for[seat] != NOBODY and at_hand[seat] + game.reserve[game.mover] >= needed
        if seat != game.mover and within_reach and game.hand_sizes[seat] > most:
            prey, most = seat, game.hand_sizes[seat]
    return prey


@compiled
def opening_word(game: Record, board: Record, leader: int, prey: int) -> int:
    """The action with which to offer or renounce an alliance, or else `NOBODY`."""
    me = wide(game.mover)
    ally, fronts = s.ally_of(game, board, me), _fronts(game, board)
    if ally != me:
        lapses_anyway = game.alliance_turns[me] == 1 or game.alliance_turns[ally] == 1
        in_the_way = ally in (leader, prey) or fronts[ally] == fronts.sum()
        return s.pick(board, s.PARLEY, s.RENOUNCE) if in_the_way and not lapses_anyway else NOBODY
    action, most = NOBODY, 0
    for later in range(1, board.players):
        other = (me + later) % board.players
        if not game.ally[other] and fronts[other] > most and _suits(game, board, other, leader, prey, fronts):
            action, most = s.pick(board, s.PARLEY, s.OFFER + later - 1), fronts[other]
    return action


@compiled
def accepts(game: Record, board: Record, leader: int, prey: int) -> bool:
    return _suits(game, board, wide(np.argmax(game.asking)), leader, prey, _fronts(game, board))


@compiled
def _suits(game: Record, board: Record, other: int, leader: int, prey: int, fronts: np.ndarray) -> bool:
    """Whether to ally with that player. Among three an alliance decides the game, so it takes a common enemy."""
    trusted = game.betrayals[other] <= _BETRAYALS_FORGIVEN
    has_a_reason = leader not in (wide(game.mover), other) and (leader != NOBODY or s.standing(game, board) > 3)
    leaves_a_front = fronts[other] < fronts.sum()
    return trusted and has_a_reason and leaves_a_front and other != prey


@compiled
def _fronts(game: Record, board: Record) -> np.ndarray:
    """For each other seat, its armies that stand next to the mover's territories."""
    fronts = np.zeros(board.players, np.int64)
    for territory in range(board.places):
        if game.owner[territory] != game.mover:
            for other in neighbours(board, territory):
                if game.owner[other] == game.mover:
                    fronts[game.owner[territory]] += game.armies[territory]
                    break
    return fronts
