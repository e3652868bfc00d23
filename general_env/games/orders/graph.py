"""Orders as a `Graph`, which points into its features.

A spot on the map belongs to its place. Each spot of the support board is a place of its own, without borders.
"""

import numpy as np

from general_env.games.orders import features as f
from general_env.games.orders import state as s
from general_env.games.orders.map_file import BONUSES, OrdersMap
from general_env.graph import NONE, Graph, picks


def orders_graph(own: OrdersMap) -> Graph:
    borders, spots, areas = own.borders(), own.all_spots(), list(own.areas.values())
    on_the_map, support = len(borders), [spot for spot in spots if spot.place < 0]
    size, elsewhere = on_the_map + len(support), iter(range(on_the_map, on_the_map + len(support)))
    taking = [(s.ORDERS.index(spot.action), spot.place if spot.place >= 0 else next(elsewhere)) for spot in spots]

    first_spot = f.PLACES + f.A_PLACE * on_the_map
    pieces, bonuses = np.full((size, f.A_PLACE), NONE), np.full((size, len(BONUSES)), NONE)
    pieces[:on_the_map] = np.arange(f.PLACES, first_spot).reshape(-1, f.A_PLACE)
    orders = np.full((size, 2, len(s.ORDERS), f.A_SPOT), NONE)  # Each colour may have a spot of its own for an order.
    for index, (spot, (order, place)) in enumerate(zip(spots, taking, strict=True)):
        orders[place, max(spot.seat, 0), order] = first_spot + f.A_SPOT * index + np.arange(f.A_SPOT)
    slots = [place for place, area in enumerate(areas) if area.bonus == "slot"]
    bonuses[slots] = first_spot + f.A_SPOT * len(spots) + np.arange(len(slots) * len(BONUSES)).reshape(-1, len(BONUSES))

    land = [[1, area.stars / 2, area.no_drop, *(area.bonus == bonus for bonus in BONUSES)] for area in areas]
    terms = [[1, spot.amounts[0] / 3, spot.amounts[1] / 3, spot.initiative] for spot in support]
    fixed = np.hstack(
        [
            np.pad(land, [(0, size - len(areas)), (0, 0)]),
            np.pad(terms, [(on_the_map, 0), (0, 0)]),
            np.arange(size)[:, np.newaxis] == own.homes(),
        ]
    )
    picking = range(len(s.ORDERS), len(s.ORDERS) + len(s.PICKS))
    return Graph(
        whole=np.arange(f.PLACES),
        places=np.hstack(
            [pieces, bonuses, orders[:, :, : s.BARRAGE + 1].reshape(size, -1), orders[:, 0, s.FLY :].reshape(size, -1)]
        ),
        fixed=fixed,
        chosen=f.CHOSEN,
        borders=borders + [[]] * len(support),
        regions=np.array([*own.zone_of_each(), *range(len(areas), on_the_map), *[size] * len(support)]),
        picks=np.vstack([picks(range(s.FIRST_SPOT)), taking, picks(picking, range(on_the_map))]),
        kinds=(s.FIRST_SPOT, picking.stop),
    )
