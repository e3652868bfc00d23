"""Conquest's `features` observation. Its layout is fixed with the environment's id."""

import numpy as np

from general_env.compiling import compiled
from general_env.games.conquest import state as s
from general_env.games.conquest.odds import quick_odds
from general_env.games.maps.borders import neighbours
from general_env.games.maps.chance import Record

_N_PHASES = len(s.PHASES)
_A_TERRITORY, _A_CONTINENT, _OTHERS = 9, 3, _N_PHASES + 21


def width(territories: int, continents: int) -> int:
    return _OTHERS + _A_TERRITORY * territories + _A_CONTINENT * continents


@compiled
def fill_features(state: np.ndarray, boards: np.ndarray, viewers: np.ndarray, out: np.ndarray) -> None:
    board = boards[0]
    for index, game in enumerate(state):
        vector, me = out[index], viewers[index]
        own, theirs = game.armies[me, : board.places], game.armies[1 - me, : board.places]
        own_total, their_total = own.sum() + game.reserve[me], theirs.sum() + game.reserve[1 - me]
        usual = (own_total + their_total) / board.places + 1  # Armies are measured against this mean, which grows.
        own_income, their_income = s.income(game, board, me), s.income(game, board, 1 - me)
        held, hand, next_set = s.held_by_continent(game, board, me), game.hand[me], s.set_value(game, board)
        counting = game.phase in (s.PLACE_COUNT, s.OCCUPY, s.FORTIFY_COUNT)
        vector[game.phase] = 1
        others = (
            1.0 * me,
            1.0 * (game.mover == me),
            1.0 * game.conquered,
            1.0 * (game.fortifications_left > 0),
            _squashed(game.turns_left, 10),
            _squashed(usual, 5),
            2 * (own_total - their_total) / (own_total + their_total + 1),
            4 * held.sum() / board.places - 2,
            _squashed(own_income, 5),
            _squashed(their_income, 5),
            _squashed(game.reserve[me], usual),
            _squashed(game.moved, usual),
            _squashed(s.movable(game), usual) if counting else 0.0,
            _squashed(next_set, 3 * usual),
            _squashed(hand[0], 2),
            _squashed(hand[1], 2),
            _squashed(hand[2], 2),
            1.0 * (hand.min() > 0 or hand.max() >= 3),
            min(game.hand_sizes[me], 8) / 4,
            min(game.hand_sizes[1 - me], 8) / 4,
            1.0 * (game.hand_sizes[1 - me] >= 3),
        )
        for offset, value in enumerate(others):
            vector[_N_PHASES + offset] = value
        their_next = their_income + next_set * min(max(game.hand_sizes[1 - me] - 2, 0), 3) // 3
        for territory in range(board.places):
            at = _OTHERS + _A_TERRITORY * territory
            _describe(game, board, me, territory, usual, their_next, vector[at : at + _A_TERRITORY])
        for continent in range(board.continents):
            at = _OTHERS + _A_TERRITORY * board.places + _A_CONTINENT * continent
            share = held[continent] / board.continent_size[continent]
            vector[at], vector[at + 1], vector[at + 2] = 2 * share - 1, share == 1, share == 0


@compiled
def _describe(
    game: Record, board: Record, me: int, territory: int, usual: float, their_next: int, out: np.ndarray
) -> None:
    own, theirs = game.armies[me], game.armies[1 - me]
    mine, armies = own[territory] > 0, own[territory] + theirs[territory]
    rivals, weakest, strongest = theirs if mine else own, 0, 0
    for other in neighbours(board, territory):
        if rivals[other]:
            weakest, strongest = min(weakest or rivals[other], rivals[other]), max(strongest, rivals[other])
        if other == game.source and not mine:
            out[8] = quick_odds(board, own[other] - 1, armies)
    out[0] = 1 if mine else -1
    out[1], out[2] = _squashed(own[territory], usual), _squashed(theirs[territory], usual)
    out[3], out[4] = territory == game.source, territory == game.target
    if strongest:
        out[5] = 1
        # The odds of its best attack, and of the worst attack on it once its neighbours are reinforced.
        out[6] = quick_odds(board, armies - 1, weakest)
        out[7] = quick_odds(board, strongest - 1 + (their_next if mine else game.reserve[me]), armies)


@compiled
def _squashed(count: float, half_way: float) -> float:
    """Squash a count into the range from 0 to just below 2. `half_way` gives 1."""
    return 2 * max(count, 0) / (max(count, 0) + half_way)
