"""A position on a map, drawn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import ImageColor
from PIL.Image import Image

from general_env.games.drawing import Canvas
from general_env.games.maps.atlas import WIDTH, Atlas

_BACKDROPS = {"sea": "#a9cfdc", "rock": "#aeb0a6"}
_INK, _PAPER, _EMPTY = "#1f2723", "#fbf7ec", "#e4e2c8"
_LINE_HEIGHT, _SHARED_LINES = 24, 3
_LIGHT = 150  # Pieces of this grey or lighter get dark numbers.


class Colours(NamedTuple):
    land: str
    pieces: str
    corners: int = 0  # Of the pieces' shape. 0 is a disc.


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
    most_lines = _SHARED_LINES + len(colours)
    height = atlas.height + _LINE_HEIGHT * (most_lines + 1)
    canvas = Canvas(WIDTH, height + height % 2, _BACKDROPS[backdrop])  # Video codecs want even sizes.
    for outline, mark in zip(atlas.outlines, marks, strict=True):
        for line in outline:
            canvas.polygon(line, _EMPTY if mark.seat is None else colours[mark.seat].land)
            canvas.line(line, "#5c6157", 1)
    for line in (line for region in regions for line in atlas.outline_of(region)):
        canvas.line(line, _INK, 2)
    for route in atlas.routes:
        canvas.line(atlas.points[list(route)].tolist(), _INK, 1)
    size = int(np.clip(atlas.spacing / 8, 8, 15))
    for (x, y), mark in zip(atlas.points.tolist(), marks, strict=True):
        canvas.write(x, y - 1.6 * size, mark.name, size, _INK, "mm")
        canvas.write(x, y + 2.2 * size, mark.note, size - 1, _INK, "mm")
        if mark.seat is not None:
            _draw_pieces(canvas, x, y + size / 3, size, colours[mark.seat], mark.pieces)
    canvas.box(0, atlas.height, WIDTH, height, _PAPER)
    for number, text in enumerate(lines[:most_lines], start=1):
        canvas.write(16, atlas.height + number * _LINE_HEIGHT, text, 14, _INK, bold=number == 1)
    return canvas.image()


def _draw_pieces(canvas: Canvas, x: float, y: float, size: int, colours: Colours, count: int) -> None:
    if colours.corners:
        angles = np.pi * (2 * np.arange(colours.corners + 1) + 1) / colours.corners
        outline = (np.array([x, y]) + 1.35 * size * np.stack([np.sin(angles), np.cos(angles)], axis=1)).tolist()
        canvas.polygon(outline, colours.pieces)
        canvas.line(outline, _INK, 1)
    else:
        canvas.disc(x, y, 1.15 * size, colours.pieces)
    is_light = np.mean(ImageColor.getrgb(colours.pieces)) >= _LIGHT
    canvas.write(x, y, str(count), size + 1, _INK if is_light else "white", "mm", bold=True)
