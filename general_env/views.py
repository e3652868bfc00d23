"""Users' own observations, checked before the rules read them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from general_env.errors import UserError, quoted, unknown
from general_env.game import View


def read_view(space: spaces.Dict, observation: Mapping[str, Any]) -> tuple[View, bool]:
    """Check an observation's keys. Returns them as a batch in the space's types, and whether they were one position.

    Beside a batch, a key with a single position holds for all of it.
    """
    if not isinstance(observation, Mapping):
        keys = ", ".join(space.keys())
        raise UserError(f"expected a dict observation with the keys {keys}, not {quoted(observation)}")
    for key in observation:
        if key not in space.spaces:
            raise UserError(unknown("observation key", key, space.keys()))
    boxes: dict[str, Any] = {key: space.spaces[key] for key in observation}
    arrays = {key: _read_array(key, observation[key], box) for key, box in boxes.items()}
    sizes = {len(values) for key, values in arrays.items() if values.shape != boxes[key].shape}
    if len(sizes) > 1:
        raise UserError(f"the observation's keys hold different numbers of games: {sorted(sizes)}")
    games = max(sizes, default=1)
    view = {key: np.empty((games, *box.shape), box.dtype) for key, box in boxes.items()}
    for key, values in arrays.items():
        view[key][:] = values
    return view, not sizes


def _read_array(key: str, given: Any, box: spaces.Box) -> np.ndarray:
    try:
        values = np.array(given, copy=None, ndmin=1)
    except ValueError:
        raise UserError(f"'{key}' must have the shape {box.shape}, but its rows differ in length") from None
    if values.dtype.kind not in "biuf" or (values.dtype.kind == "f" and (values != np.floor(values)).any()):
        raise UserError(f"'{key}' must hold whole numbers, not {quoted(given)}")
    if box.shape not in (values.shape, values.shape[1:]):
        raise UserError(f"'{key}' must have the shape {box.shape}, or be a batch of such, not {values.shape}")
    outside = (values < box.low) | (values > box.high)
    if np.count_nonzero(outside):
        low, high = (np.broadcast_to(limit, values.shape)[outside][0] for limit in (box.low, box.high))
        raise UserError(f"'{key}' must hold numbers from {low} to {high}, not {values[outside][0]}")
    return values
