"""The render modes. None of them needs a display."""

import sys

import numpy as np

from general_env.errors import UserError, unknown
from general_env.game import Game, Position

_MODES = ("ansi", "rgb_array", "human")
RENDER_METADATA = {"render_modes": list(_MODES), "render_fps": 2}


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in _MODES:
        raise UserError(unknown("render_mode", mode, _MODES))
    return mode


def render(game: Game, position: Position, mode: str | None) -> str | np.ndarray | None:
    if mode == "rgb_array":
        return np.array(game.picture(position))
    if mode == "ansi":
        return game.text(position)
    if mode == "human":
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        print(game.text(position).encode(encoding, "replace").decode(encoding), end="\n\n")
    return None
