"""What a user's policy, features and wrapper do, in a few numbers. `learning/probes.py` takes them.

A fingerprint holds the traces of two trials. They differ if the code is random or keeps a state, and there are none if
it could not be tried. Such code may still be recognised, but is never refused.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

Trace = list[list[float]]  # For each array that the code gave: its size, its norm, and some projections.
Fingerprints = dict[str, list[Trace]]  # By part of the code.

GAMES = "games"  # The probe's own, which a later NumPy may deal differently. The others then say nothing.
POLICY_TRAINING = "policy_training"  # What only training uses of a policy: its values, dropout and optimiser.

_PROJECTIONS = 4
# Shares of the norm, well above what another processor's rounding gives. That adds up through a network's layers.
_TOLERANCES = {"policy": 1e-4, POLICY_TRAINING: 1e-4}
_TOLERANCE = 1e-5


def trace_of(arrays: Iterable[Any]) -> Trace:
    trace = []
    for array in arrays:
        values = np.arcsinh(np.nan_to_num(np.ravel(array).astype(float), nan=-7.7))  # Large ones would hide the rest.
        rng = np.random.RandomState(0)  # NumPy keeps this generator's numbers the same in every release.
        projections = (rng.uniform(-1, 1, len(values)) @ values for _ in range(_PROJECTIONS))
        trace.append([float(f"{number:.9g}") for number in (len(values), np.linalg.norm(values), *projections)])
    return trace


def compare(part: str, recorded: Fingerprints, found: Fingerprints) -> bool | None:
    """Whether this part does the same in both, or None if the fingerprints cannot tell."""
    if not (recorded.get(part) and found.get(part) and _any_alike(GAMES, recorded, found)):
        return None
    if _any_alike(part, recorded, found):
        return True
    return False if _alike(part, recorded[part][0], recorded[part][-1]) else None


def same_code(one: Fingerprints, other: Fingerprints) -> bool | None:
    """As `compare`, for all the parts."""
    verdicts = {compare(part, one, other) for part in one | other}
    return False if False in verdicts else True if verdicts == {True} else None


def _any_alike(part: str, one: Mapping[str, list[Trace]], other: Mapping[str, list[Trace]]) -> bool:
    return any(_alike(part, a, b) for a in one.get(part, ()) for b in other.get(part, ()))


def _alike(part: str, one: Trace, other: Trace) -> bool:
    tolerance = _TOLERANCES.get(part, _TOLERANCE)
    return len(one) == len(other) and all(
        len(a) == len(b) and np.allclose(a, b, rtol=0, atol=tolerance * (1 + a[1]))
        for a, b in zip(one, other, strict=True)
    )
