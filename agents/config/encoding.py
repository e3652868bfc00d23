"""How a view becomes the vector that a run's network reads."""

import inspect
from collections.abc import Callable
from functools import partial

import numpy as np

from agents.config.parts import Parts
from agents.config.schema import Config
from general_env.errors import UserError
from general_env.game import Game, View
from general_env.observations import Encoder, encoder_for, sample_view, vector_encoder
from general_env.plugins import blamed, line_of

Features = Callable[..., np.ndarray]  # Takes a view, and the game too if it has a parameter of that name.


def encoder_of(config: Config, parts: Parts, game: Game) -> Encoder:
    """The encoder of `env.observation`, or of the user's own features."""
    features = parts.one("features")
    if features is None:
        return encoder_of_form(game, config.env.observation)
    encode = checked_features(features, game)
    if config.network.group_actions or config.network.scale_value or config.fits_any_map:
        view = sample_view(game, 5)
        ours = game.features(view)
        if not np.array_equal(encode(view)[:, : ours.shape[1]], ours):
            needs = "a graph needs" if config.fits_any_map else "network.group_actions and network.scale_value need"
            raise UserError(f"{needs} features that begin with game.features, and these do not{line_of(features)}")
    return vector_encoder(game, encode)


def encoder_of_form(game: Game, form: str) -> Encoder:
    return vector_encoder(game, _raw_numbers, form=form) if form == "dict" else encoder_for(game, form)


def input_size(encoder: Encoder) -> int:
    assert encoder.space.shape
    return encoder.space.shape[0]


def checked_features(features: Features, game: Game) -> Callable[[View], np.ndarray]:
    """A user's features as a function of a view alone, which raises a `UserError` if they give the wrong shape."""
    if inspect.isfunction(features) and "game" in inspect.signature(features).parameters:
        features = partial(features, game=game)
    # Batches of two sizes are tried, so that a transposed array cannot pass by chance.
    width = _apply(features, None, sample_view(game, 2)).shape[1]
    _apply(features, width, sample_view(game, 3))
    return partial(_apply, features, width)


def _apply(features: Features, width: int | None, view: View) -> np.ndarray:
    games = len(next(iter(view.values())))
    try:
        vectors = np.asarray(features(view), np.float32)
    except Exception as error:
        raise blamed("the features failed", error) from error
    if vectors.ndim != 2 or vectors.shape != (games, width or max(vectors.shape[1], 1)):
        wanted = f"a ({games}, {width or 'n'}) array"
        raise UserError(
            f"features must turn {games} observations into {wanted}, not {vectors.shape}{line_of(features)}"
        )
    return vectors


def _raw_numbers(view: View) -> np.ndarray:
    return np.concatenate([view[key].reshape(len(view[key]), -1) for key in sorted(view)], axis=1, dtype=np.float32)
