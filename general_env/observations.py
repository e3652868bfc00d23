"""The forms in which an environment hands out a view."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from general_env.errors import UserError, unknown
from general_env.game import Game, View, row

WITH_FEATURES = ("features", "all_seats", "threats")  # The forms that begin with the game's features.
FORMS = ("dict", "flat", *WITH_FEATURES)


@dataclass(frozen=True)
class Encoder:
    space: spaces.Space  # The space of one game's observation.
    encode: Callable[[View], Any]  # Encodes a whole batch.
    form: str | None = None  # One of `FORMS`, unless the encoding is a user's.


def encoder_for(game: Game, form: str) -> Encoder:
    if form not in FORMS:
        raise UserError(unknown("observation", form, FORMS))
    if form == "dict":
        return Encoder(copy.deepcopy(game.view_space), dict, form)
    return vector_encoder(game, getattr(game, form), game.vector_bound, form)


def vector_encoder(
    game: Game, encode: Callable[[View], np.ndarray], bound: float = np.inf, form: str | None = None
) -> Encoder:
    shape = encode(sample_view(game)).shape[1:]
    return Encoder(spaces.Box(-bound, bound, shape, np.float32), encode, form)


def sample_view(game: Game, games: int = 2) -> View:
    state = game.start(games, np.random.default_rng(0))
    return game.view(state, game.seat(state))


def observation_at(batch: Any, index: int) -> Any:
    """One game's observation, from a batch in any form."""
    return row(batch, index) if isinstance(batch, dict) else batch[index]
