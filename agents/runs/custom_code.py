"""The pieces of a run that a researcher supplies as code."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from agents.runs.config import Config
from agents.system import registry
from general_env.errors import UserError
from general_env.game import Game, View
from general_env.observations import Encoder, sample_view, vector_encoder
from general_env.plugins import blamed, line_of

Features = Callable[..., np.ndarray]  # Takes a view, and the game too if it has a parameter of that name.
Wrapper = Callable[[VectorEnv], VectorEnv]


def _raw_numbers(view: View) -> np.ndarray:
    return np.concatenate([view[key].reshape(len(view[key]), -1) for key in sorted(view)], axis=1, dtype=np.float32)


registry.add("features", "features", lambda view, game: game.features(view))
registry.add("features", "all_seats", lambda view, game: game.all_seats(view))
registry.add("features", "flat", lambda view, game: game.flat(view))
registry.add("features", "dict", _raw_numbers)


@dataclass(frozen=True)
class CustomCode:
    """The parts that were passed as arguments. `completed` adds those that a config names."""

    policy: type[Any] | None = None
    features: Features | None = None
    wrapper: Wrapper | None = None
    callbacks: tuple[Any, ...] = ()  # Each is one, or makes one. They change nothing that a run must have again.

    def names(self) -> list[str]:
        return [name for name in ("policy", "features", "wrapper") if getattr(self, name) is not None]

    def completed(self, config: Config, *, playing: bool = False) -> "CustomCode":
        policy, env = config.network.policy, config.env
        reading = CustomCode(
            registry.lookup("policy", policy) if policy else self.policy,
            self.features or (registry.lookup("features", env.observation) if config.has_own_features else None),
        )
        if playing:
            return reading
        wrappers = [*(registry.lookup("wrapper", name) for name in env.wrappers), *filter(None, [self.wrapper])]
        wrapper = partial(_wrapped_in_turn, wrappers) if len(wrappers) > 1 else next(iter(wrappers), None)
        callbacks = (*(registry.lookup("callback", name) for name in config.callbacks), *self.callbacks)
        return replace(reading, wrapper=wrapper, callbacks=callbacks)

    def for_playing(self) -> "CustomCode":
        return CustomCode(self.policy, self.features)

    def require(self, recorded: tuple[str, ...], run: object, function: str) -> None:
        """A run records which parts it had, never their code, so its user must bring the same again."""
        if missing := [name for name in recorded if name not in self.names()]:
            arguments = ", ".join(f"{name}=..." for name in missing)
            cause = f"was trained with its own {' and '.join(missing)}"
            raise UserError(f"{run} {cause}. Pass the same in Python: {function}(..., {arguments})")
        if extra := [name for name in self.names() if name not in recorded]:
            raise UserError(f"{run} was trained without its own {extra[0]}, so leave that argument out")

    def encoder(self, config: Config, game: Game) -> Encoder:
        """How a view becomes the vector that the network reads."""
        if self.features is None:
            bound = np.inf if config.env.observation == "dict" else game.vector_bound
            return vector_encoder(game, with_game(registry.lookup("features", config.env.observation), game), bound)
        encode = partial(_own_features, with_game(self.features, game), _width(self.features, game))
        if config.network.group_actions or config.network.scale_value or config.fits_any_map:
            ours = game.features(view := sample_view(game, 5))
            if not np.array_equal(encode(view)[:, : ours.shape[1]], ours):
                needs = "a graph needs" if config.fits_any_map else "network.group_actions and network.scale_value need"
                raise UserError(
                    f"{needs} features that begin with game.features, and these do not{line_of(self.features)}"
                )
        return vector_encoder(game, encode)


def with_game(features: Features, game: Game) -> Callable[[View], np.ndarray]:
    parameters = inspect.signature(features).parameters if inspect.isfunction(features) else {}
    return partial(features, game=game) if "game" in parameters else features


def _width(features: Features, game: Game) -> int:
    """Two batches of different sizes are tried, so that a transposed array cannot pass by chance."""
    width = _own_features(with_game(features, game), None, sample_view(game, 2)).shape[1]
    return _own_features(with_game(features, game), width, sample_view(game, 3)).shape[1]


def _own_features(features: Callable[[View], np.ndarray], width: int | None, view: View) -> np.ndarray:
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


def _wrapped_in_turn(wrappers: Sequence[Wrapper], envs: VectorEnv) -> VectorEnv:
    for wrapper in wrappers:
        envs = wrapper(envs)
    return envs
