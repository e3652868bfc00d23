"""Coasts and borders, grown from one point for each place.

A place takes the ground that is nearest to it, up to a coast. Places that do not border each other are kept apart
by a strait, and those that do but cannot touch are joined by a route. The plane is bent, so that no line is straight.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from contourpy import contour_generator

WIDTH, MOST_HEIGHT = 1000, 640
_CELL = 3  # The side of a cell in the grid on which outlines are traced.
_COAST, _STRAIT = 0.69, 0.085  # As shares of the usual distance between neighbours.
_BENDS = ((1.7, 0.075), (0.62, 0.032), (0.27, 0.013))  # Each wave's length and height, in the same unit.
_CELLS_TO_TOUCH = 8

Outline = list[list[list[float]]]  # Closed lines, each a list of points.


class Atlas:
    def __init__(self, points: Sequence[tuple[float, float]], borders: Sequence[Sequence[int]]) -> None:
        given = np.array(points, float)
        given = (given - given.min(axis=0)) / np.ptp(given, axis=0).max()
        apart = _distances(given, given) + np.diag(np.full(len(given), np.inf))
        spacing = max(1.08 * float(np.median(apart.min(axis=1))), 0.03)
        extent = given.max(axis=0) + 1.75 * spacing
        scale = min(WIDTH / extent[0], MOST_HEIGHT / extent[1])
        self.height = round(extent[1] * scale)
        self.spacing = spacing * scale
        self.points = (given - given.max(axis=0) / 2) * scale + (WIDTH / 2, self.height / 2)
        self._x, self._y = np.arange(0, WIDTH + _CELL, _CELL), np.arange(0, self.height + _CELL, _CELL)
        self._depths = self._inland(borders)
        self.outlines = [self.outline_of([place]) for place in range(len(points))]
        near = self._depths > -_CELL / 2
        self.routes = [
            (place, other)
            for place, others in enumerate(borders)
            for other in others
            if place < other and (near[place] & near[other]).sum() < _CELLS_TO_TOUCH
        ]

    def outline_of(self, places: Iterable[int]) -> Outline:
        members = list(places)
        # Grow the places a little, so that neighbours merge and leave no slivers.
        depths = self._depths[members].max(axis=0) + (0.4 * _CELL if len(members) > 1 else 0.1)
        depths[[0, -1], :] = depths[:, [0, -1]] = -1
        return [np.array(line).round(1).tolist() for line in contour_generator(self._x, self._y, depths).lines(0)]

    def _inland(self, borders: Sequence[Sequence[int]]) -> np.ndarray:
        """(places, rows, columns): how far inside each place a point is, and negative outside."""
        grid = np.stack(np.meshgrid(self._x, self._y), axis=-1).astype(np.float32)
        bent, rng = grid.copy(), np.random.default_rng(1)
        for length, height in np.repeat(_BENDS, 4, axis=0) * self.spacing:
            heading, phase, sway = rng.random(3) * 2 * np.pi
            wave = np.sin(grid @ (np.cos(heading), np.sin(heading)) * 2 * np.pi / length + phase)
            bent += 0.7 * height * wave[..., np.newaxis] * (np.cos(sway), np.sin(sway))
        away = _distances(self.points.astype(np.float32), bent)
        depths = _COAST * self.spacing - away
        for place, apart in enumerate(_distances(self.points, self.points)):
            for other in np.flatnonzero((apart > 0) & (apart < 2 * self.spacing)):
                strait = 0 if other in borders[place] else min(_STRAIT * self.spacing, apart[other] / 4)
                depths[place] = np.minimum(depths[place], (away[other] - away[place]) / 2 - strait)
        return depths


def _distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.stack([np.hypot(others[..., 0] - x, others[..., 1] - y) for x, y in points])
