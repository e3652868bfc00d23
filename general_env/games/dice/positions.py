"""Positions that a game starts from: a user's, completed and checked, or random ones for training."""

import numpy as np

from general_env.errors import UserError
from general_env.game import View
from general_env.games.dice.actions import BOXES, N_BOXES, N_DICE, N_FACES, OPEN

# Roughly how often a casual player makes each pattern. It only has to give leads of a lifelike size.
_PATTERN_RATES = np.array([0.7, 0.7, 0.7, 0.2])


def completed(given: View, games: int, players: int, rng: np.random.Generator) -> View:
    """Fill in what a user's position leaves out, for `games` games. Missing dice are thrown, and all are sorted."""
    if "dice" not in given and given.get("locked", np.zeros(1)).any():
        raise UserError("impossible position: 'locked' needs 'dice'")
    if (size := len(next(iter(given.values()), [0]))) not in (1, games):
        raise UserError(f"expected one position, or one for each of {games} games, not {size}")
    view = {
        "dice": rng.integers(1, N_FACES + 1, (games, N_DICE), np.int32),
        "roll": np.ones((games, 1), np.int32),
        "locked": np.zeros((games, N_DICE), np.int32),
        "scorecard": np.full((games, N_BOXES), OPEN, np.int32),
    }
    if players > 1:
        view["opponents"] = np.full((games, players - 1, N_BOXES), OPEN, np.int32)
    for key, values in given.items():
        view[key][:] = values
    order = np.argsort(2 * view["dice"] - view["locked"], axis=1)
    return view | {key: np.take_along_axis(view[key], order, axis=1) for key in ("dice", "locked")}


def require_possible(view: View, scores: np.ndarray) -> None:
    """Refuse a position that no game under these rules can reach."""
    locked, cards = view["locked"].sum(axis=1), all_cards(view)
    boxes_left = (cards == OPEN).sum(axis=2)
    behind = boxes_left[:, :1] - boxes_left
    causes = {
        "no die is locked on a turn's first throw": (view["roll"][:, 0] == 1) & (locked > 0),
        "at most four dice can be locked": locked == N_DICE,
        "the scorecard has no open box": boxes_left[:, 0] == 0,
        "the opponents who are still to move this round must have as many open boxes as the mover, "
        "and those after them one fewer": (behind > 1) | (np.diff(behind, prepend=0) < 0),
    }
    for cause, broken in causes.items():
        if broken.any():
            raise UserError(f"impossible position: {cause}")
    for box, name in enumerate(BOXES):
        possible = np.unique(scores[..., box])
        if (wrong := np.setdiff1d(cards[..., box], [OPEN, *possible])).size:
            choices = ", ".join(map(str, possible))
            raise UserError(f"impossible position: {name} holds {choices}, or -1 while open, not {wrong[0]}")


def all_cards(view: View) -> np.ndarray:
    """(games, players, boxes), starting with the viewer's."""
    own = view["scorecard"][:, np.newaxis]
    return np.concatenate([own, view["opponents"]], axis=1) if "opponents" in view else own


def random_cards(seats: np.ndarray, players: int, scores: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Random cards from a random round, as (games, players, boxes), with `seats` to move."""
    shape = len(seats), players, N_BOXES
    filled = rng.integers(N_BOXES, size=(len(seats), 1)) + (np.arange(players) < seats[:, np.newaxis])
    points = np.empty(shape, np.int16)
    points[..., :N_FACES] = rng.binomial(N_DICE, 0.45, (*shape[:2], N_FACES)) * np.arange(1, N_FACES + 1)
    made = rng.random((*shape[:2], len(_PATTERN_RATES))) < _PATTERN_RATES
    points[..., N_FACES:] = made * scores[0, :, N_FACES:].max(axis=0)
    return np.where(rng.random(shape).argsort(axis=2) < filled[..., np.newaxis], points, OPEN)
