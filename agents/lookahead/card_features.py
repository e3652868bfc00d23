"""What the lookahead's network reads of a scorecard between turns. All of it is counts that a player can make."""

import numpy as np

from agents.nets.fast import Rows
from general_env.games.dice.actions import N_DICE
from general_env.games.dice.game import DiceGame

_STEPS_AHEAD = np.array([-24, -21, -18, -16, -14, -12, -10, *range(-8, 9), 10, 12, 14, 17], np.float32)
_STEPS_NEEDED = np.array([*range(1, 7), 8, 9, 10, 12, 15, 16, 18, 20, 24, 25], np.float32)


def card_features(game: DiceGame, summaries: np.ndarray) -> np.ndarray:
    """(cards, features), from (cards, columns) summaries. The first is the share of open boxes.

    Each column has its own share of open boxes, each open box, whether five of a kind has scored, and its bonus.
    With several, these follow the open shares of the whole card and of each row, weighted by the multipliers.
    """
    each = _column_features(game, summaries.ravel())
    if game.columns == 1:
        return each
    columns = each.reshape(*summaries.shape, each.shape[1])
    rows = (game.multipliers / game.multipliers.sum()).astype(np.float32) @ columns[..., : 1 + len(game.rules.boxes)]
    return np.concatenate([rows, *columns.swapaxes(0, 1)], axis=1)


def of_each_column(game: DiceGame, features: Rows) -> Rows:
    """(cards, columns, features): their part of the features of cards with several."""
    columns = features[:, 1 + len(game.rules.boxes) :]
    return columns.reshape(len(features), game.columns, columns.shape[1] // game.columns)


def _column_features(game: DiceGame, summaries: np.ndarray) -> np.ndarray:
    card, boxes = game.card, len(game.rules.boxes)
    is_open = (summaries[:, np.newaxis] >> card["open_shift"] + np.arange(boxes) & 1).astype(np.float32)
    share_open = is_open @ np.full((boxes, 1), 1 / boxes, np.float32)
    parts = [share_open, is_open]
    if card["scored_bit"]:
        parts.append((summaries[:, np.newaxis] & card["scored_bit"] > 0) & (share_open > 0))
    if card["bonus_points"]:
        parts += _way_to_the_bonus(game, summaries, is_open)
    return np.concatenate(parts, axis=1, dtype=np.float32)


def _way_to_the_bonus(game: DiceGame, summaries: np.ndarray, is_open: np.ndarray) -> list[np.ndarray]:
    """Once the upper bonus is won or lost, these are all 0.

    "Ahead" is by how many points it would be passed if each open face box were filled at par, which is three dice
    for 63.
    """
    card = game.card
    faces = card["face"][: len(game.rules.boxes), np.newaxis].astype(np.float32)
    needed = (card["bonus_at"] - (summaries[:, np.newaxis] & card["upper_bits"])).astype(np.float32)
    open_faces = is_open @ faces
    at_stake = (needed > 0) & (needed <= N_DICE * open_faces)
    ahead = open_faces * np.float32(card["bonus_at"] / faces.sum()) - needed
    amounts = np.hstack([ahead / 10, needed / 30, needed / np.maximum(open_faces, 1) / 2])
    return [at_stake, amounts * at_stake, (ahead >= _STEPS_AHEAD) & at_stake, (needed <= _STEPS_NEEDED) & at_stake]
