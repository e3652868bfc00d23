"""How a game describes its map to a network that shares its weights across places."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

NONE = -1  # In place of a column: a 0. In place of a place: the game as a whole.


@dataclass(frozen=True)
class Graph:
    """The numbers of columns and of kinds are the same on every map of a game."""

    whole: np.ndarray  # The columns of `features` that describe the game as a whole.
    places: np.ndarray  # (places, n): the columns that describe each place.
    fixed: np.ndarray  # (places, m): what never changes about each place.
    chosen: Sequence[int]  # Those of a place's n columns that are 1 where a move under way has picked it.
    borders: Sequence[Sequence[int]]  # Each place's neighbours. A border counts both ways.
    regions: np.ndarray  # A number for each place's region.
    picks: np.ndarray  # (actions, 2): each action's kind, and the place that it picks.
    kinds: tuple[int, int]  # How many kinds of action pick no place, and how many pick one.
    more_places: Mapping[str, np.ndarray] = field(default_factory=dict)  # What a longer observation adds to `places`.

    def of_form(self, form: str | None) -> "Graph":
        """The graph as it lies in that observation."""
        if form is None or form not in self.more_places:
            return self
        return replace(self, places=np.hstack([self.places, self.more_places[form]]), more_places={})


def picks(kinds: Sequence[int], places: Sequence[int] = (NONE,)) -> np.ndarray:
    """Rows of `Graph.picks`: the first kind for every place, then the second, and so on."""
    return np.array([(kind, place) for kind in kinds for place in places], np.int64).reshape(-1, 2)
