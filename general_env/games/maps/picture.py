"""A position on a map, drawn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from general_env.games.drawing import Canvas
from general_env.games.maps.atlas import WIDTH, Atlas

_BACKDROPS = {"sea": "#a9cfdc", "rock": "#aeb0a6"}
_INK, _PAPER, _EMPTY = "#1f2723", "#fbf7ec", "#e4e2c8"
_LINE_HEIGHT, _LINES = 24, 5


class Colours(NamedTuple):
    land: str
    pieces: str


class Mark(NamedTuple):
    """What stands in one place."""

    name: str
    seat: int | None
    pieces: int
    note: str = ""


def draw_map(
    atlas: Atlas,
    backdrop: str,
    colours: Sequence[Colours],
    marks: Sequence[Mark],
    regions: Sequence[Sequence[int]],
    lines: Sequence[str],
) -> Image:
    """`regions` get a heavier outline, and `lines` stand below the map."""
    height = atlas.height + _LINE_HEIGHT * (_LINES + 1)
    canvas = Canvas(WIDTH, height + height % 2, _BACKDROPS[backdrop])  # Video codecs want even sizes.
    for route in atlas.routes:
        canvas.line(atlas.points[list(route)].tolist(), _PAPER, 3)
    for outline, mark in zip(atlas.outlines, marks, strict=True):
        for line in outline:
            canvas.polygon(line, _EMPTY if mark.seat is None else colours[mark.seat].land)
            canvas.line(line, "#5c6157", 1)
    for line in (line for region in regions for line in atlas.outline_of(region)):
        canvas.line(line, _INK, 2)
    size = int(np.clip(atlas.spacing / 8, 8, 15))
    for (x, y), mark in zip(atlas.points.tolist(), marks, strict=True):
        canvas.write(x, y - 1.6 * size, mark.name, size, _INK, "mm")
        canvas.write(x, y + 2.2 * size, mark.note, size - 1, _INK, "mm")
        if mark.seat is not None:
            canvas.disc(x, y + size / 3, 1.15 * size, colours[mark.seat].pieces)
            canvas.write(x, y + size / 3, str(mark.pieces), size + 1, "white", "mm", bold=True)
    canvas.box(0, atlas.height, WIDTH, height, _PAPER)
    for number, text in enumerate(lines[:_LINES], start=1):
        canvas.write(16, atlas.height + number * _LINE_HEIGHT, text, 14, _INK, bold=number == 1)
    return canvas.image()
