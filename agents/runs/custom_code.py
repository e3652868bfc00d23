"""The pieces of a run that a researcher supplies as code."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from agents.runs.config import Config
from general_env.errors import UserError
from general_env.game import Game, View
from general_env.observations import Encoder, encoder_for, vector_encoder

Features = Callable[[View], np.ndarray]
Wrapper = Callable[[VectorEnv], VectorEnv]


@dataclass(frozen=True)
class CustomCode:
    policy: type[Any] | None = None
    features: Features | None = None
    wrapper: Wrapper | None = None

    def names(self) -> list[str]:
        return [name for name, part in vars(self).items() if part is not None]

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
        if self.features is not None:
            return vector_encoder(game, partial(_own_features, self.features))
        if config.env.observation == "dict":
            return vector_encoder(game, _raw_numbers)
        return encoder_for(game, config.env.observation)


def _own_features(features: Features, view: View) -> np.ndarray:
    games = len(next(iter(view.values())))
    vectors = np.asarray(features(view), np.float32)
    if vectors.ndim != 2 or len(vectors) != games:
        raise UserError(f"features must turn {games} observations into a ({games}, n) array, not {vectors.shape}")
    return vectors


def _raw_numbers(view: View) -> np.ndarray:
    return np.concatenate([view[key].reshape(len(view[key]), -1) for key in sorted(view)], axis=1, dtype=np.float32)
