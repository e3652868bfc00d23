"""The `features` observation of Orders. Its layout is fixed with the environment's id."""

import numpy as np

from general_env.compiling import compiled, wide
from general_env.game import LEGAL
from general_env.games.maps.chance import Record
from general_env.games.orders import state as s
from general_env.games.orders.legal import could_send, spot_reason
from general_env.games.orders.map_file import BONUSES

_N_BONUSES, _N_CARDS = len(BONUSES), len(s.CARDS)
_ORDER = len(s.PHASES)
_ROUNDS_LEFT = _ORDER + len(s.ORDERS)
_HAND = _ROUNDS_LEFT + 4
_GAME = _HAND + _N_CARDS
_SIDES = _GAME + 13
_A_SIDE, A_PLACE, A_SPOT = 12 + _N_BONUSES, 7, 2
PLACES = _SIDES + 2 * _A_SIDE
CHOSEN = (0,)  # Among a place's features: whether it is the target.


def width(board: np.void) -> int:
    return int(PLACES + A_PLACE * board["places"] + A_SPOT * board["spots"] + _N_BONUSES * board["slot"].sum())


@compiled
def fill_features(state: np.ndarray, boards: np.ndarray, viewers: np.ndarray, out: np.ndarray) -> None:
    board = boards[0]
    for index, game in enumerate(state):
        vector, me = out[index], viewers[index]
        _describe_game(game, board, me, vector)
        at = PLACES
        for place in range(board.places):
            vector[at] = place == game.target
            for side, seat in enumerate((me, 1 - me)):
                pieces = game.pieces[seat, place]
                vector[at + 1 + side] = (1 + pieces) / 3 if pieces else 0
                vector[at + 3 + side] = game.supply[seat, place]
                if not pieces:  # By how much an Advance would outnumber those who are there.
                    spare = could_send(game, board, seat, place)
                    vector[at + 5 + side] = _squashed(1 + spare - game.pieces[1 - seat, place]) if spare else 0
            at += A_PLACE
        for spot in range(board.spots):
            for side, seat in enumerate((me, 1 - me)):
                vector[at + side] = spot_reason(game, board, seat, spot) == LEGAL
            at += A_SPOT
        for area in range(board.areas):
            if board.slot[area]:
                vector[at + max(game.area_bonus[area], 0)] = 1
                at += _N_BONUSES


@compiled
def _describe_game(game: Record, board: Record, me: int, vector: np.ndarray) -> None:
    vector[game.phase] = 1
    if game.spot >= 0:
        vector[_ORDER + board.spot_order[game.spot]] = 1
    vector[_ROUNDS_LEFT + min(max(game.rounds_left, 1), 4) - 1] = 1
    for card in range(_N_CARDS):
        vector[_HAND + card] = _squashed(2 * game.hand[me, card])
    lead = s.stars(game, board, me) - s.stars(game, board, 1 - me) + (game.initiative == me) - 0.5
    defenders = game.pieces[1 - game.active, game.target] if game.target >= 0 else 0
    facts = (
        2.0 * me - 1,
        1.0 * (game.mover == me),
        1.0 * (game.active == me),
        1.0 * (game.initiative == me),
        _squashed(lead),
        _squashed(4 * lead),
        _squashed(game.incoming),
        _squashed(game.to_place),
        _squashed(game.recalls),
        _squashed(game.dice),
        _squashed(game.hits),
        _squashed(defenders),
        _squashed(game.incoming - game.hits - defenders) if game.incoming else _squashed(game.hits - defenders),
    )
    for offset, value in enumerate(facts):
        vector[_GAME + offset] = value
    for side, seat in enumerate((me, 1 - me)):
        at, home = _SIDES + side * _A_SIDE, wide(board.home[seat, s.TROOPS])
        able = game.commanders[seat] * (1 - game.passed[seat])
        facts_of_side = (
            able / 3,
            1.0 * (able == 0),
            1.0 * (able == 1),
            1.0 * game.passed[seat],
            _squashed(game.hand_sizes[seat]),
            _squashed(game.reserve[seat, s.TROOPS] / 3),
            _squashed(game.reserve[seat, s.PLANES] / 2),
            _squashed(s.stars(game, board, seat) / 2),
            1.0 * (could_send(game, board, 1 - seat, home) > game.pieces[seat, home]),
            1.0 * game.support_used[seat, 0],
            1.0 * game.support_used[seat, 1],
            1.0 * game.support_used[seat, 2],
        )
        for offset, value in enumerate(facts_of_side):
            vector[at + offset] = value
        for kind in range(_N_BONUSES):
            vector[at + len(facts_of_side) + kind] = game.bonuses[seat, kind]


@compiled
def _squashed(count: float) -> float:
    """Squash a count into the range between -2 and 2."""
    return 2 * count / (abs(count) + 3)
