"""The few operations that arrays and tensors spell differently."""

import sys
from typing import Any

import numpy as np

from agents.nets.fast import Rows


def softmax(logits: Rows, axis: int) -> Rows:
    xp = library_of(logits)
    if xp is not np:
        return logits.softmax(axis)
    weights = np.exp(logits - logits.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def like(constant: np.ndarray, rows: Rows) -> Rows:
    return constant if isinstance(rows, np.ndarray) else library_of(rows).as_tensor(constant, device=rows.device)


def library_of(rows: Rows) -> Any:
    return np if isinstance(rows, np.ndarray) else sys.modules["torch"]
