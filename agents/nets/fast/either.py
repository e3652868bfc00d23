"""A few layers for both tensors and arrays. Without a gradient, arrays spare a small batch most of torch's overhead."""

import numpy as np
import torch
from torch import nn

from agents.nets.fast import Rows, layers
from agents.nets.fast.arrays import arrays_of
from agents.nets.fast.floats import product


def linear(layer: nn.Linear, rows: Rows) -> Rows:
    """The result is float32, even under autocast."""
    if not isinstance(rows, np.ndarray):
        return layer(rows).float()
    weight, *bias = arrays_of(layer, layer._parameters.values())
    sums = product(rows, weight.T)
    if bias:
        sums += bias[0]
    return sums


def activated(rows: Rows) -> Rows:
    """LayerNorm without weights, and then SiLU."""
    if not isinstance(rows, np.ndarray):
        return nn.functional.silu(nn.functional.layer_norm(rows, rows.shape[1:]))
    zeros, hidden = np.zeros(rows.shape[1], np.float32), np.empty_like(rows)
    layers.activate(rows, zeros, zeros + 1, zeros, True, hidden, rows[:0], np.empty(len(rows), np.float32))
    return hidden


def joined(parts: list[Rows], axis: int) -> Rows:
    return np.concatenate(parts, axis) if isinstance(parts[0], np.ndarray) else torch.cat(parts, axis)
