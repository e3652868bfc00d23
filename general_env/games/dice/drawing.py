"""A dice position as text and as a picture."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from general_env.games.dice.actions import OPEN
from general_env.games.drawing import Canvas

_FELT, _DARK_FELT, _PALE = "#1d6b4f", "#15523c", "#bfe3d2"
_PAPER, _STRIPE, _INK, _FAINT = "#fbf7ec", "#f1ead6", "#23282b", "#a39c88"
_GOLD, _RED, _GREEN = "#f2c14e", "#b8322a", "#2c9468"

_PIPS = {1: (4,), 2: (2, 6), 3: (2, 4, 6), 4: (0, 2, 6, 8), 5: (0, 2, 4, 6, 8), 6: (0, 2, 3, 5, 6, 8)}
_TRAY, _LEAST_HEIGHT, _DIE, _ROW, _TITLES, _COLUMN = 416, 400, 60, 29, 144, 64


class Scene(NamedTuple):
    title: str
    status: str
    dice: list[tuple[str, bool]]  # Each one's face, and whether it is held.
    box_titles: tuple[str, ...]
    column_headings: list[str]  # None for one plain column.
    cards: np.ndarray  # (players, columns, boxes), starting with the viewer's.
    offers: np.ndarray  # (columns, boxes): what the dice would write in each, or OPEN where they may not go.
    sums: dict[str, np.ndarray]  # The rows below the boxes, each as (players, columns) or as (players, 1).


def text(scene: Scene) -> str:
    dice = " ".join(f"[{face}]" if held else face for face, held in scene.dice)
    width, each = max(15, *map(len, scene.box_titles)), max([7, *(len(own) + 1 for own in scene.column_headings)])
    lines = [f"{title:<{width}}" + "".join(f"{cell:>{each}}" for cell in cells) for title, cells in _card_rows(scene)]
    return "\n".join([f"{scene.title}: {scene.status}", f"Dice: {dice}", *lines])


def picture(scene: Scene) -> Image:
    titles, rows = max(_TITLES, 9 * max(map(len, scene.box_titles))), _card_rows(scene)
    card_width, height = titles + _COLUMN * len(rows[0][1]), max(_LEAST_HEIGHT, (53 + _ROW * len(rows)) // 2 * 2)
    canvas = Canvas(_TRAY + card_width + 16, height, _FELT)
    canvas.write(24, 38, scene.title, 26, _PAPER, bold=True)
    canvas.write(24, 70, scene.status.capitalize(), 15, _PALE)
    canvas.box(16, 96, _TRAY - 32, 116, _DARK_FELT, 14)
    canvas.write(30, 112, "HELD", 11, _PALE, bold=True)
    for index, (face, held) in enumerate(scene.dice):
        _draw_die(canvas, 32 + index * (_DIE + 13), 132 if held else 264, face, held)
    canvas.box(_TRAY, 16, card_width, height - 32, _PAPER, 12)
    for index, (title, cells) in enumerate(rows):
        top, edge = 26 + index * _ROW, index in (0, len(rows) - 1)
        if index % 2:
            canvas.box(_TRAY + 8, top, card_width - 16, _ROW, _GOLD if edge else _STRIPE, 6)
        canvas.write(_TRAY + 18, top + _ROW / 2, title, 14, _INK, bold=edge)
        for column, cell in enumerate(cells):
            offered = cell.startswith("(")
            colour = _FAINT if cell in ("(0)", "-") else _GREEN if offered else _INK
            right = _TRAY + titles + (column + 1) * _COLUMN - 20
            canvas.write(right, top + _ROW / 2, cell, 14, colour, "rm", bold=not offered)
    return canvas.image()


def _draw_die(canvas: Canvas, x: float, y: float, name: str, held: bool) -> None:
    canvas.box(x + 1, y + 4, _DIE, _DIE, "#0f3d2c", 12)
    if held:
        canvas.box(x - 3, y - 3, _DIE + 6, _DIE + 6, _GOLD, 14)
    canvas.box(x, y, _DIE, _DIE, _PAPER, 12)
    if name not in "123456":
        canvas.write(x + _DIE / 2, y + _DIE / 2, name, 28, _RED if name in "AK" else _INK, "mm", bold=True)
        return
    for pip in _PIPS[int(name)]:
        canvas.disc(x + 15 + 15 * (pip % 3), y + 15 + 15 * (pip // 3), 5.5, _RED if name == "1" else _INK)


def _card_rows(scene: Scene) -> list[tuple[str, list[str]]]:
    """The scorecard's rows. The viewer's open boxes show, in brackets, what they would score."""
    players, columns, _ = scene.cards.shape

    def spread(by_seat: Iterable[Iterable[object]]) -> list[str]:
        """A seat's only figure stands in its last column."""
        return [str(cell) for own in by_seat for cell in [*[""] * columns, *own][-columns:]]

    rows = [("", spread([f"+{seat}" if seat else "You"] for seat in range(players)))]
    if scene.column_headings:
        rows.append(("", scene.column_headings * players))
    for box, title in enumerate(scene.box_titles):
        cells = ["-" if points == OPEN else str(points) for points in scene.cards[..., box].ravel()]
        for column in np.flatnonzero(scene.offers[:, box] != OPEN):
            cells[column] = f"({scene.offers[column, box]})"
        rows.append((title, cells))
    return rows + [(title, spread(points)) for title, points in scene.sums.items()]
