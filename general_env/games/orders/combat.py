"""Dice, conflicts and bombardments."""

from general_env.compiling import compiled, wide
from general_env.games.maps.chance import Record, below, note
from general_env.games.orders import events
from general_env.games.orders import state as s


@compiled
def throw(game: Record, chance: Record) -> None:
    """Throw the mover's dice. One side of each misses, four hit once, and one hits twice."""
    misses = doubles = 0
    for _ in range(game.dice):
        side = below(chance, 6)
        misses, doubles = misses + (side == 0), doubles + (side == 5)
    game.hits = game.dice - misses + doubles
    note(chance, events.THREW, game.mover, (misses, game.dice - misses - doubles, doubles, wide(game.hits)))


@compiled
def resolve(game: Record, board: Record, chance: Record) -> None:
    """Incoming pieces take the hits, then fight for the target. If none are incoming, the hits strike the target."""
    seat, other, place = game.active, 1 - game.active, wide(game.target)
    defenders, arm = game.pieces[other, place], s.arm_of(board, place)
    destroyed = min(max(game.incoming - game.hits, 0) if game.incoming else game.hits, defenders)
    lost = min(game.hits + destroyed, game.incoming)
    arrived = min(game.incoming - lost, board.stack_limit - game.pieces[seat, place])
    game.pieces[other, place] -= destroyed
    game.reserve[other, arm] += destroyed
    game.pieces[seat, place] += arrived
    game.reserve[seat, arm] += game.incoming - arrived
    returned, game.incoming = game.incoming - lost - arrived, 0
    if lost:
        note(chance, events.LOST, seat, (place, lost))
    if destroyed:
        note(chance, events.LOST, other, (place, destroyed))
    if returned:  # They are over the limit of a place.
        note(chance, events.RETURNED, seat, (place, returned))
