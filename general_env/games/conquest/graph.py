"""Conquest as a `Graph`, which points into its features."""

import numpy as np

from general_env.games.conquest import features as f
from general_env.games.conquest import state as s
from general_env.games.conquest import threats
from general_env.graph import NONE, Graph, picks


def conquest_graph(board: np.void, borders: list[list[int]], parley_words: int) -> Graph:
    """With `parley_words` come the features of `Conquest-v1`."""
    size, continents = len(borders), int(board["continents"])
    each, continent = np.arange(size)[:, np.newaxis], board["continent"][:size]
    own = f.OTHERS + f.A_TERRITORY * each + np.arange(f.A_TERRITORY)
    shared = f.OTHERS + f.A_TERRITORY * size + f.A_CONTINENT * continent[:, np.newaxis] + np.arange(f.A_CONTINENT)
    whole, places = [np.arange(f.OTHERS)], [own, np.where(continent[:, np.newaxis] < continents, shared, NONE)]
    if parley_words:
        whole.append(f.width(size, continents) + np.arange(f.SEATS))
        places.append(f.width(size, continents) + f.SEATS + f.A_HOLDING * each + np.arange(f.A_HOLDING))
    is_gate = np.array([(continent[others] != continent[place]).any() for place, others in enumerate(borders)])
    bonus, members = board["bonus"][continent], board["continent_size"][continent]
    gates = np.bincount(continent, is_gate)[continent]
    counts = np.stack([bonus / 4, members / 6, 2 * bonus / members, gates / 3, board["border_counts"][:size] / 4], 1)
    features = f.width(size, continents) + f.seats_width(size) * bool(parley_words)
    words = range(s.FIRST_PICK, s.FIRST_PICK + parley_words)
    return Graph(
        whole=np.concatenate(whole),
        places=np.hstack(places),
        fixed=np.column_stack([4 * counts / (counts + 1) - 2, is_gate]),  # Bounded, since maps differ widely.
        chosen=f.CHOSEN,
        borders=borders,
        regions=continent,
        picks=np.vstack([picks(range(s.FIRST_PICK)), picks(range(len(s.PICKS)), range(size)), picks(words)]),
        kinds=(words.stop, len(s.PICKS)),
        more_places={"threats": features + threats.WHOLE + threats.A_TERRITORY * each + np.arange(threats.A_TERRITORY)},
    )
