"""Conquest's `features` observation. Its layout is fixed with the environment's id.

Where they speak of one rival, it is the one with the most armies. `Conquest-v1` goes on with `fill_seat_features`.
"""

import numpy as np

from general_env.compiling import compiled
from general_env.games.conquest import state as s
from general_env.games.conquest.odds import quick_odds
from general_env.games.conquest.rules import MAX_PLAYERS
from general_env.games.maps.borders import neighbours
from general_env.games.maps.chance import Record

_N_PHASES = s.OVER + 1
A_TERRITORY, A_CONTINENT, OTHERS = 9, 3, _N_PHASES + 21
CHOSEN = 3, 4  # Among a territory's features: whether it is the source, and the target.
_A_SEAT, _THE_TABLE, A_HOLDING = 15, 3, 10
SEATS = _THE_TABLE + MAX_PLAYERS * _A_SEAT


def width(territories: int, continents: int) -> int:
    return OTHERS + A_TERRITORY * territories + A_CONTINENT * continents


def seats_width(territories: int) -> int:
    return SEATS + A_HOLDING * territories


@compiled
def fill_features(state: np.ndarray, boards: np.ndarray, viewers: np.ndarray, out: np.ndarray) -> None:
    board = boards[0]
    for index, game in enumerate(state):
        vector, me = out[index], viewers[index]
        totals, held = s.armies_by_seat(game, board), s.held_by_continent(game, board)
        usual = totals.sum() / board.places + 1  # Armies are measured against this mean, which grows.
        own_total, totals[me] = totals[me], -1
        rival = np.argmax(totals)
        hand, next_set = game.hand[me], s.set_value(game, board)
        counting = game.phase in (s.PLACE_COUNT, s.OCCUPY, s.FORTIFY_COUNT)
        if game.phase < _N_PHASES:
            vector[game.phase] = 1
        others = (
            1.0 * me,
            1.0 * (game.mover == me),
            1.0 * game.conquered,
            1.0 * (game.fortifications_left > 0),
            squashed(game.turns_left, 10),
            squashed(usual, 5),
            2 * (own_total - totals[rival]) / (own_total + totals[rival] + 1),
            2 * board.players * held[me].sum() / board.places - 2,
            squashed(s.income(board, held[me]), 5),
            squashed(s.income(board, held[rival]), 5),
            squashed(game.reserve[me], usual),
            squashed(game.moved, usual),
            squashed(s.movable(game), usual) if counting else 0.0,
            squashed(next_set, 3 * usual),
            squashed(hand[0], 2),
            squashed(hand[1], 2),
            squashed(hand[2], 2),
            1.0 * (hand.min() > 0 or hand.max() >= 3),
            min(game.hand_sizes[me], 8) / 4,
            min(game.hand_sizes[rival], 8) / 4,
            1.0 * (game.hand_sizes[rival] >= 3),
        )
        for offset, value in enumerate(others):
            vector[_N_PHASES + offset] = value
        coming, ally = np.empty(board.players, np.int64), s.ally_of(game, board, me)  # What each will place next.
        for seat in range(board.players):
            coming[seat] = s.income(board, held[seat]) + next_set * min(max(game.hand_sizes[seat] - 2, 0), 3) // 3
        coming[me] = game.reserve[me]
        for territory in range(board.places):
            at = OTHERS + A_TERRITORY * territory
            _describe(game, board, me, ally, territory, usual, coming, vector[at : at + A_TERRITORY])
        for continent in range(board.continents):
            at = OTHERS + A_TERRITORY * board.places + A_CONTINENT * continent
            share = held[me, continent] / board.continent_size[continent]
            vector[at], vector[at + 1] = 2 * share - 1, share == 1
            for seat in range(board.players):
                vector[at + 2] += seat != me and held[seat, continent] == board.continent_size[continent]


@compiled
def _describe(
    game: Record, board: Record, me: int, ally: int, territory: int, usual: float, coming: np.ndarray, out: np.ndarray
) -> None:
    owner, armies, weakest, strongest = game.owner[territory], game.armies[territory], 0, 0
    mine = owner == me
    for other in neighbours(board, territory):
        holder, there = game.owner[other], game.armies[other]
        if (holder == me) != mine and (ally == me or ally not in (holder, owner)):
            weakest, strongest = min(weakest or there, there), max(strongest, there + coming[holder])
        if other == game.source and not mine:
            out[8] = quick_odds(board, (there if holder == me else 0) - 1, armies)
    out[0], out[1 if mine else 2] = 1 if mine else -1, squashed(armies, usual)
    out[3], out[4] = territory == game.source, territory == game.target
    if strongest:
        out[5] = 1
        # The odds of its best attack, and of the worst attack on it once its neighbours are reinforced.
        out[6], out[7] = quick_odds(board, armies - 1, weakest), quick_odds(board, strongest - 1, armies)


@compiled
def fill_seat_features(state: np.ndarray, boards: np.ndarray, viewers: np.ndarray, out: np.ndarray, start: int) -> None:
    """From column `start`: the table, six seats from the viewer's on, and each territory beside its owner."""
    board = boards[0]
    for index, game in enumerate(state):
        vector, me = out[index, start:], viewers[index]
        totals, held = s.armies_by_seat(game, board), s.held_by_continent(game, board)
        ally, standing = s.ally_of(game, board, me), s.standing(game, board)
        vector[0], vector[1], vector[2] = game.phase == s.ANSWER, game.may_parley * (standing > 2), standing / 3
        front, all_armies = np.zeros(board.players), totals.sum()
        for territory in range(board.places):
            owner, at = game.owner[territory], SEATS + A_HOLDING * territory
            armies, continent, foes, against, weakest = game.armies[territory], board.continent[territory], 0, 0, 0
            for other in neighbours(board, territory):
                holder, there = game.owner[other], game.armies[other]
                if (holder == me) != (owner == me) and (ally == me or ally not in (holder, owner)):
                    foes, against, weakest = foes + 1, against + there, min(weakest or there, there)
                front[holder] += owner == me
            holding = (
                1.0 * (owner == ally and ally != me),
                squashed(standing * totals[owner] / all_armies, 1),
                min(game.hand_sizes[owner], 8) / 4,
                squashed(totals[me] / totals[owner], 4),
                held[owner, continent] / board.continent_size[continent],
                (owner - me) % board.players / board.players,
                1.0 * quick_odds(board, armies + game.reserve[me] - 1, weakest) if owner == me and foes else 0.0,
                squashed(foes, 3),
                squashed(against, armies),
                squashed(armies - 1, 3),
            )
            for offset, value in enumerate(holding):
                vector[at + offset] = value
        for later in range(board.players):
            seat = (me + later) % board.players
            facts = (
                1.0 * (game.result[seat] >= 0),
                1.0 * (game.mover == seat),
                standing * held[seat].sum() / board.places,
                standing * totals[seat] / all_armies,
                squashed(s.income(board, held[seat]), 5) * (game.result[seat] >= 0),
                min(game.hand_sizes[seat], 8) / 4,
                1.0 * (game.ally[seat] > 0),
                1.0 * (seat == ally and later > 0),
                (s.ally_of(game, board, seat) - me) % board.players / 3 * (game.ally[seat] > 0),
                squashed(game.alliance_turns[seat], 2),
                1.0 * game.renouncing[seat],
                squashed(game.betrayals[seat], 2),
                1.0 * game.asking[seat],
                1.0 * (later > 0 and game.offered[seat] == board.players - later),
                2 * front[seat] / (front.sum() + 1),  # How much of the viewer's borders it holds.
            )
            for offset, value in enumerate(facts):
                vector[_THE_TABLE + _A_SEAT * later + offset] = value


@compiled
def squashed(count: float, half_way: float) -> float:
    """Squash a count into the range from 0 to just below 2. `half_way` gives 1."""
    return 2 * max(count, 0) / (max(count, 0) + half_way)
