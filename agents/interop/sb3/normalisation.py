"""Other people's models that were trained on rescaled observations, as under Stable-Baselines3's `VecNormalize`.

A zip leaves the statistics out, but holds the last observations that the model saw. Many of their entries are whole
numbers as a game gives them, so they show both whether they were rescaled, and which statistics undo that.
"""

import contextlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

from agents.system.console import notice
from general_env.agent import RandomAgent
from general_env.errors import AgentError
from general_env.game import Game
from general_env.observations import Encoder

_WHOLE = 0.003  # How far from a whole number an entry may typically lie.
_MOST_UNHEARD_OF = 0.5  # The share of entries that may lie beyond all that random play shows.
_LARGEST_FILE = 64 * 2**20
_ARRAY_PARTS = {"ndarray", "dtype", "_reconstruct", "_frombuffer", "scalar"}


def as_in_training(encoder: Encoder, game: Game, model: Any, path: Path, name: str) -> Encoder:
    """The encoder that gives a model what it saw in training. `path` is its zip."""
    last_seen, genuine, own_file = model._last_obs, _genuine_observations(encoder, game), path.with_suffix(".pkl")
    if last_seen is not None and _looks_genuine(last_seen, genuine, encoder.space):
        return encoder
    distances = {}
    for file in sorted([*path.parent.glob("*.pkl"), *path.parent.glob("*/vecnormalize.pkl")]):
        with contextlib.suppress(Exception):  # It may be any file at all.
            restored = _each(_restored, _statistics(file), genuine[0] if last_seen is None else last_seen)
            distances[file] = _distance_from_whole(restored, genuine)
    if last_seen is None:  # As after `set_env`. Only a file's name can then tie it to the model.
        began_normalised = isinstance(model, OnPolicyAlgorithm) and model._last_original_obs is not None
        if not distances and (own_file.exists() or not began_normalised):
            return encoder
        distances = {own_file: 0} if own_file in distances else {}
    if not (fitting := [file for file in distances if distances[file] < _WHOLE]):
        raise AgentError(
            name,
            "seems trained on rescaled observations, as under VecNormalize, and no statistics beside it are known to "
            f"be its own. Right after model.save(...), call env.save({str(own_file)!r}). "
            "For another kind of rescaling, write an agent of your own that applies it",
        )
    statistics = _statistics(file := min(fitting, key=distances.__getitem__))
    notice(f"{name} was trained under VecNormalize, and uses the statistics in {file}.")
    return Encoder(encoder.space, lambda view: _each(_normalised, statistics, encoder.encode(view)))


def _genuine_observations(encoder: Encoder, game: Game) -> list[Any]:
    rng, agent, seen = np.random.default_rng(0), RandomAgent(game), []
    state = game.start(16, rng)
    for _ in range(100):
        view = game.view(state, game.seat(state))
        seen.append(encoder.encode(view))
        game.step(state, agent.act(view, game.mask(view), rng), rng)
    return seen


def _looks_genuine(seen: Any, genuine: list[Any], space: Any) -> bool:
    """Whether the game could have given these observations. A rescaling such as 2x - 1 keeps whole numbers whole."""
    if _distance_from_whole(seen, genuine) >= _WHOLE:
        return False
    if isinstance(seen, dict):
        return all(((seen[key] >= space[key].low) & (seen[key] <= space[key].high)).all() for key in seen)
    samples = np.concatenate(genuine)
    flags = seen[:, np.isin(samples, (0, 1)).all(axis=0) & samples.any(axis=0)]
    are_flags = np.count_nonzero(flags == 1) >= np.count_nonzero(flags) / 2
    unheard_of = (seen < samples.min(axis=0) - _WHOLE) | (seen > samples.max(axis=0) + _WHOLE)
    return bool(are_flags and unheard_of.mean() < _MOST_UNHEARD_OF)


def _distance_from_whole(seen: Any, genuine: list[Any]) -> float:
    """The median over the entries that the game always gives as whole numbers, and not always as 0."""
    if isinstance(seen, dict):
        return max(_distance_from_whole(seen[key], [batch[key] for batch in genuine]) for key in seen)
    samples = np.concatenate(genuine)
    entries = seen[:, (samples == samples.round()).all(axis=0) & samples.any(axis=0)]
    return float(np.median(np.abs(entries - entries.round()))) if entries.size else 0.0


def _each(change: Callable[..., np.ndarray], statistics: Any, observations: Any) -> Any:
    """Apply `change` to a batch of vectors, or to each key of a batch of dicts that has statistics."""
    moments, limit = statistics.obs_rms, statistics.clip_obs

    def changed(values: np.ndarray, own: Any) -> np.ndarray:
        return values if own is None else change(values, own.mean, np.sqrt(own.var + statistics.epsilon), limit)

    if isinstance(observations, dict):
        return {key: changed(values, moments.get(key)) for key, values in observations.items()}
    return changed(observations, moments)


def _normalised(values: np.ndarray, mean: np.ndarray, deviation: np.ndarray, limit: float) -> np.ndarray:
    return np.clip((values - mean) / deviation, -limit, limit).astype(np.float32)


def _restored(values: np.ndarray, mean: np.ndarray, deviation: np.ndarray, limit: float) -> np.ndarray:
    return values * deviation + mean


def _statistics(file: Path) -> Any:
    if file.stat().st_size > _LARGEST_FILE:
        raise ValueError("this is no VecNormalize, but perhaps a replay buffer")
    with file.open("rb") as stream:
        return _ArraysOnly(stream).load()


class _ArraysOnly(pickle.Unpickler):
    """The user did not name this file, so nothing in it may run: all but arrays become plain bags of attributes."""

    def find_class(self, module: str, name: str) -> Any:
        is_array_part = module.partition(".")[0] == "numpy" and name in _ARRAY_PARTS
        return super().find_class(module, name) if is_array_part else _Bag


class _Bag:
    def __init__(self, *arguments: Any) -> None:
        """Takes whatever the class that it stands for would."""

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state if isinstance(state, dict) else {})

    def __setitem__(self, key: Any, value: Any) -> None:
        """Stands for an ordered dict of spaces."""
