"""What a user's features give on fixed positions, in a few numbers. It shows what no digest of their code can.

A fingerprint holds the traces of two trials. They differ if the code is random or keeps a state, and such code is
never refused. Release 1.1 took fingerprints of policies and wrappers too, and reports still compare those.
"""

import warnings
from collections.abc import Iterable

import numpy as np
from gymnasium.vector import AutoresetMode

from agents.config.encoding import checked_features
from agents.config.parts import Parts
from agents.config.schema import Config
from agents.players.batches import global_generators
from general_env.game import View
from general_env.opponents import SELF
from general_env.vector_env import GameVectorEnv

Trace = list[list[float]]  # For each array that the code gave: its size, its norm, and some projections.
Fingerprints = dict[str, list[Trace]]  # By kind of part.

GAMES = "games"  # The trace of the positions, which a later NumPy may deal differently. The others then say nothing.

# Stored fingerprints depend on these, and on all that `_fixed_positions` and `_trace_of` do.
_ENVS, _FEWEST_STEPS, _MOST_STEPS, _PROJECTIONS = 16, 128, 20_000, 4
# Shares of the norm, well above what another processor's rounding gives. That adds up through a policy's layers.
_TOLERANCE, _POLICY_TOLERANCE = 1e-5, 1e-4


def take_fingerprints(config: Config, parts: Parts) -> Fingerprints:
    """Empty for a run without features of the user's."""
    if parts.one("features") is None:
        return {}
    view, trials = _fixed_positions(config), []
    with global_generators(0):
        features = checked_features(parts.one("features"), config.env.game())
    for _ in range(2):
        with global_generators(0), warnings.catch_warnings(action="ignore"):
            trials.append(_trace_of([features({key: values.copy() for key, values in view.items()})]))
    return {GAMES: [_trace_of(view.values())], "features": trials}


def compare(kind: str, recorded: Fingerprints, found: Fingerprints) -> bool | None:
    """Whether that kind of part does the same in both, or None if the fingerprints cannot tell."""
    if not (recorded.get(kind) and found.get(kind) and _any_alike(GAMES, recorded, found)):
        return None
    if _any_alike(kind, recorded, found):
        return True
    is_repeatable = _alike(kind, recorded[kind][0], recorded[kind][-1])
    return False if is_repeatable else None


def same_code(one: Fingerprints, other: Fingerprints) -> bool | None:
    """As `compare`, for all the parts."""
    verdicts = {compare(kind, one, other) for kind in one | other}
    if False in verdicts:
        return False
    return True if verdicts == {True} else None


def _fixed_positions(config: Config) -> View:
    """Some positions of seeded random play, up to the end of every game."""
    game, rng = config.env.game(), np.random.RandomState(0)  # NumPy keeps this generator's numbers in every release.
    envs = GameVectorEnv(
        game.id,
        num_envs=_ENVS,
        rules=game.rules.model_dump(),
        players=game.players,
        opponent=config.env.opponent if config.env.opponent in (None, SELF) else "random",
        autoreset_mode=AutoresetMode.SAME_STEP,
    )
    views, ended = [], np.zeros(_ENVS, bool)
    envs.reset(seed=0)
    for step in range(_MOST_STEPS):
        mask = envs.action_masks()
        view, _, terminated, _, _ = envs.step((rng.random_sample(mask.shape) * mask).argmax(axis=1))
        if step % 2 ** max(0, step.bit_length() - 4) == 0:  # Ever fewer, since a game on a map is long.
            views.append(view)
        ended |= terminated
        if step >= _FEWEST_STEPS and ended.all():
            break
    return {key: np.concatenate([view[key] for view in views]) for key in sorted(views[0])}


def _trace_of(arrays: Iterable[np.ndarray]) -> Trace:
    trace = []
    for array in arrays:
        values = np.arcsinh(np.nan_to_num(np.ravel(array).astype(float), nan=-7.7))  # Large ones would hide the rest.
        rng = np.random.RandomState(0)
        projections = (rng.uniform(-1, 1, len(values)) @ values for _ in range(_PROJECTIONS))
        trace.append([float(f"{number:.9g}") for number in (len(values), np.linalg.norm(values), *projections)])
    return trace


def _any_alike(kind: str, one: Fingerprints, other: Fingerprints) -> bool:
    return any(_alike(kind, a, b) for a in one.get(kind, ()) for b in other.get(kind, ()))


def _alike(kind: str, one: Trace, other: Trace) -> bool:
    """Release 1.1's trace of the games goes on after the positions, with their rewards and endings."""
    tolerance = _POLICY_TOLERANCE if kind.startswith("policy") else _TOLERANCE
    return (kind == GAMES or len(one) == len(other)) and all(
        len(a) == len(b) and np.allclose(a, b, rtol=0, atol=tolerance * (1 + a[1]))
        for a, b in zip(one, other, strict=False)
    )
