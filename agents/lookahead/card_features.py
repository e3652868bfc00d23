"""What the lookahead's network reads of a scorecard between turns. All of it is counts that a player can make."""

import numpy as np

from general_env.games.dice.actions import N_DICE
from general_env.games.dice.game import DiceGame

_STEPS_AHEAD = np.array([-24, -21, -18, -16, -14, -12, -10, *range(-8, 9), 10, 12, 14, 17], np.float32)
_STEPS_NEEDED = np.array([*range(1, 7), 8, 9, 10, 12, 15, 16, 18, 20, 24, 25], np.float32)


def card_features(game: DiceGame, summaries: np.ndarray) -> np.ndarray:
    """(cards, features): the share of open boxes, each open box, whether five of a kind has scored, and the bonus."""
    card, boxes = game.card, len(game.boxes)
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
    faces = card["face"][: len(game.boxes), np.newaxis].astype(np.float32)
    needed = (card["bonus_at"] - (summaries[:, np.newaxis] & card["upper_bits"])).astype(np.float32)
    open_faces = is_open @ faces
    at_stake = (needed > 0) & (needed <= N_DICE * open_faces)
    ahead = open_faces * np.float32(card["bonus_at"] / faces.sum()) - needed
    amounts = np.hstack([ahead / 10, needed / 30, needed / np.maximum(open_faces, 1) / 2])
    return [at_stake, amounts * at_stake, (ahead >= _STEPS_AHEAD) & at_stake, (needed <= _STEPS_NEEDED) & at_stake]
