"""Storing a batch of games by field name, so that stored games do not depend on how a state lies in memory."""

from collections.abc import Mapping

import numpy as np

from general_env.game import State


def as_fields(state: State) -> dict[str, np.ndarray]:
    return {name: state[name] for name in state.dtype.names or ()}


def from_fields(fields: Mapping[str, np.ndarray], like: State) -> State:
    """Stored games in the dtype of `like`. If a field has since been added or enlarged, its new cells are 0."""
    state = np.zeros_like(like)
    for name, stored in fields.items():
        shared = (slice(None), *map(slice, np.minimum(stored.shape, state[name].shape)[1:]))
        state[name][shared] = stored[shared]
        if np.count_nonzero(state[name]) != np.count_nonzero(stored) or (state[name][shared] != stored[shared]).any():
            raise ValueError(f"the stored '{name}' does not fit into this game's")
    return state
