"""A dice position as text and as a picture."""

from typing import TYPE_CHECKING

import numpy as np
from PIL.Image import Image

from general_env.game import Position, batch_of_one
from general_env.games.dice.actions import N_BOXES, OPEN
from general_env.games.dice.positions import all_cards
from general_env.games.drawing import Canvas

if TYPE_CHECKING:
    from general_env.games.dice.game import DiceGame

_FELT, _DARK_FELT, _PALE = "#1d6b4f", "#15523c", "#bfe3d2"
_PAPER, _STRIPE, _INK, _FAINT = "#fbf7ec", "#f1ead6", "#23282b", "#a39c88"
_GOLD, _RED, _GREEN = "#f2c14e", "#b8322a", "#2c9468"

_PIPS = {1: (4,), 2: (2, 6), 3: (2, 4, 6), 4: (0, 2, 6, 8), 5: (0, 2, 4, 6, 8), 6: (0, 2, 3, 5, 6, 8)}
_TRAY, _HEIGHT, _DIE, _ROW, _TITLES, _COLUMN = 416, 400, 60, 29, 144, 64


def text(game: "DiceGame", position: Position) -> str:
    names = [game.face_names[face - 1] for face in position["dice"]]
    dice = " ".join(f"[{name}]" if held else name for name, held in zip(names, position["locked"], strict=True))
    lines = [f"{title:<15}" + "".join(f"{cell:>7}" for cell in cells) for title, cells in _card_rows(game, position)]
    return "\n".join([f"{game.title}: {_status(game, position)}", f"Dice: {dice}", *lines])


def picture(game: "DiceGame", position: Position) -> Image:
    card_width = _TITLES + _COLUMN * game.players
    canvas = Canvas(_TRAY + card_width + 16, _HEIGHT, _FELT)
    canvas.write(24, 38, game.title, 26, _PAPER, bold=True)
    canvas.write(24, 70, _status(game, position).capitalize(), 15, _PALE)
    canvas.box(16, 96, _TRAY - 32, 116, _DARK_FELT, 14)
    canvas.write(30, 112, "HELD", 11, _PALE, bold=True)
    for index, (face, held) in enumerate(zip(position["dice"], position["locked"], strict=True)):
        _draw_die(canvas, 32 + index * (_DIE + 13), 132 if held else 264, game.face_names[face - 1], held)
    canvas.box(_TRAY, 16, card_width, _HEIGHT - 32, _PAPER, 12)
    for index, (title, cells) in enumerate(_card_rows(game, position)):
        top, edge = 26 + index * _ROW, index in (0, N_BOXES + 1)
        if index % 2:
            canvas.box(_TRAY + 8, top, card_width - 16, _ROW, _GOLD if edge else _STRIPE, 6)
        canvas.write(_TRAY + 18, top + _ROW / 2, title, 14, _INK, bold=edge)
        for column, cell in enumerate(cells):
            offered = cell.startswith("(")
            colour = _FAINT if cell in ("(0)", "-") else _GREEN if offered else _INK
            right = _TRAY + _TITLES + (column + 1) * _COLUMN - 20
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


def _status(game: "DiceGame", position: Position) -> str:
    boxes_left = int((position["scorecard"] == OPEN).sum())
    if not boxes_left:
        return "the card is full"
    served = ", served" if game.served(position) else ""
    return f"round {N_BOXES + 1 - boxes_left}, throw {position['roll'][0]} of {game.rules.rolls}{served}"


def _card_rows(game: "DiceGame", position: Position) -> list[tuple[str, list[str]]]:
    """The scorecard's rows. The viewer's open boxes show, in brackets, what they would score."""
    cards, offers = all_cards(batch_of_one(position))[0], game.box_scores(position)
    rows = [("", ["You", *(f"+{seat}" for seat in range(1, game.players))])]
    for box, title in enumerate(game.box_titles):
        cells = ["-" if points == OPEN else str(points) for points in cards[:, box]]
        if cards[0, box] == OPEN:
            cells[0] = f"({offers[box]})"
        rows.append((title, cells))
    return [*rows, ("Total", [str(total) for total in np.maximum(cards, 0).sum(axis=1)])]
