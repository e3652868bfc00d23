"""Self-play's bookkeeping. A position has a value for each seat: the mover's first, then the others' in turn order.

Two players need one value, since each wins what the other loses.
"""

from typing import NamedTuple

import numpy as np


class Handover(NamedTuple):
    """What a step of every game meant for the other seats."""

    passed: np.ndarray  # (games,): by how many seats the turn moved on. 0 where the mover goes on.
    rival_rewards: np.ndarray  # (games, valued seats - 1)
    players: np.ndarray  # (games,). Where there are more valued seats, the values go round the table again.


def handed_back(values: np.ndarray, passed: np.ndarray, players: np.ndarray | None = None) -> np.ndarray:
    """The (games, valued seats) values of the next positions, as the last movers count them."""
    seats, passed = values.shape[1], passed.reshape(-1, 1)
    if seats == 1:
        return np.where(passed, -values, values)
    around = seats if players is None else players.reshape(-1, 1)
    return np.take_along_axis(values, (np.arange(seats) - passed) % around, axis=1)


def with_rivals(own: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    return np.concatenate([own.reshape(*rivals.shape[:-1], 1), rivals], axis=-1)
