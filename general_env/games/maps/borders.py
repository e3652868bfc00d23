"""A map's borders, as compiled rules read them."""

from collections.abc import Iterable, Sequence

import numpy as np

from general_env.compiling import compiled
from general_env.games.maps.chance import Record

MAX_BORDERS = 64  # The most that one place may have.


def border_fields(most_places: int) -> dict[str, tuple[int, ...]]:
    return {"places": (), "border_counts": (most_places,), "borders": (most_places, MAX_BORDERS)}


def fill_borders(board: np.void, borders: Sequence[Sequence[int]]) -> None:
    board["places"] = len(borders)
    for place, others in enumerate(borders):
        board["border_counts"][place], board["borders"][place, : len(others)] = len(others), others


def steps_from(start: int, borders: Sequence[Iterable[int]]) -> dict[int, int]:
    """The fewest borders to cross from `start`, for each place that can be reached."""
    steps, waiting = {start: 0}, [start]
    for place in waiting:
        for other in set(borders[place]) - steps.keys():
            steps[other] = steps[place] + 1
            waiting.append(other)
    return steps


@compiled
def neighbours(board: Record, place: int) -> np.ndarray:
    return board.borders[place, : board.border_counts[place]]


@compiled
def mark_joined(board: Record, pieces: np.ndarray, start: int, joined: np.ndarray) -> None:
    """Set `joined` to 1 for each place that is linked to `start` by a chain of places that all have `pieces`."""
    if not pieces[start]:
        return
    waiting, count = np.empty(board.places, np.int32), 1
    waiting[0], joined[start] = start, 1
    while count:
        count -= 1
        for other in neighbours(board, waiting[count]):
            if pieces[other] and not joined[other]:
                waiting[count], joined[other] = other, 1
                count += 1
