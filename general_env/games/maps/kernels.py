"""The `Kernels` that all games on a map share, around each game's own moves and reasons."""

from collections.abc import Callable

import numpy as np

from general_env.compiled_game import Kernels
from general_env.compiling import compiled
from general_env.draws import Source
from general_env.games.maps.chance import Record, chance_from


def map_kernels(
    make_moves: Callable[..., None], fill_reasons: Callable[..., None], result_of: Callable[..., int], last_phase: int
) -> Kernels:
    """`result_of` takes one game and a seat, and gives its return so far. One below 0 means that the seat is out."""

    @compiled
    def step(state: np.ndarray, boards: np.ndarray, actions: np.ndarray, source: Source) -> None:
        make_moves(state, boards, chance_from(source), actions)

    @compiled
    def ended(state: np.ndarray, boards: np.ndarray, seats: np.ndarray, for_all: bool) -> np.ndarray:
        over = np.empty(len(state), np.bool_)
        for index, game in enumerate(state):
            over[index] = game.phase == last_phase or (not for_all and result_of(game, seats[index]) < 0)
        return over

    @compiled
    def fill_returns(state: np.ndarray, boards: np.ndarray, returns: np.ndarray) -> None:
        for index, game in enumerate(state):
            for seat in range(returns.shape[1]):
                returns[index, seat] = result_of(game, seat)

    return Kernels(step, _movers, ended, fill_returns, fill_reasons)


@compiled
def result_of_a_duel(game: Record, seat: int) -> int:
    return 0 if game.winner < 0 else 1 if game.winner == seat else -1


@compiled
def _movers(state: np.ndarray, boards: np.ndarray) -> np.ndarray:
    seats = np.empty(len(state), np.int64)
    for index, game in enumerate(state):
        seats[index] = game.mover
    return seats
