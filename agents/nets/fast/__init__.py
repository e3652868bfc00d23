"""Numba kernels for the networks on the CPU. Tests hold their results and gradients to those of plain torch."""

from typing import Any

import numpy as np

Context = Any  # What an `autograd.Function` keeps from its forward pass for the backward one. It takes any attribute.
Rows = Any  # A tensor, or a float32 array.


def legal_array(masks: Any, shape: tuple[int, int]) -> np.ndarray:
    """A copy of the masks as the kernels read them. None allows every action."""
    return np.ones(shape, bool) if masks is None else np.array(np.asarray(masks), bool, order="C").reshape(shape)


def reuse_freed_memory() -> None:
    """Freeing one large block makes glibc reuse memory from then on, where it would map each large array afresh."""
    np.empty(30 * 2**20, np.uint8)
