"""An MLP's forward and backward pass on NumPy's arrays, whose calls cost a fraction of torch's.

Between the matrix products, the kernels of layers.py and heads.py do the rest.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from agents.config.sections import NetworkConfig
from agents.nets.fast import heads, layers, legal_array
from agents.nets.fast.floats import BFLOAT16, product, rounded
from agents.system.threads import in_parallel, shares_of
from general_env.game import Game


def action_groups_of(game: Game, config: NetworkConfig) -> tuple[np.ndarray, np.ndarray]:
    """As `Game.action_groups`. Without groups, the key is empty, and each action has an output of its own."""
    groups = game.action_groups() if config.group_actions else None
    key, table = groups or (np.zeros(0), np.arange(game.n_actions)[np.newaxis])
    return np.array(key, np.float32), np.array(table, np.int32)


class Weights:
    """An MLP's parameters, given in their order, as the kernels read them."""

    def __init__(self, arrays: Sequence[np.ndarray], layer_norm: bool) -> None:
        self.layer_norm = layer_norm
        *trunk, self.action_weight, self.action_bias, self.value_weight, self.value_bias = arrays
        self.vectors_a_layer = 3 if layer_norm else 1
        self.matrices: list[np.ndarray] = []  # One for each layer.
        self.vectors: list[list[np.ndarray]] = []  # For each layer, its bias and LayerNorm's gain and shift.
        for first in range(0, len(trunk), 1 + self.vectors_a_layer):
            matrix, *given = trunk[first : first + 1 + self.vectors_a_layer]
            self.matrices.append(matrix)
            self.vectors.append(given if layer_norm else [*given, np.ones_like(given[0]), np.zeros_like(given[0])])


class Job(NamedTuple):
    """All that one pass needs."""

    weights: Weights
    observations: np.ndarray  # (rows, inputs)
    masks: np.ndarray  # (rows, actions)
    group_table: np.ndarray  # Its rows give each action's group.
    group_rows: np.ndarray  # (rows,): the row of that table for each observation.
    in_bfloat16: bool = False  # The trunk's matrix products.
    threads: int = 1


def job_for(weights: Weights, observations: np.ndarray, masks: Any, key: np.ndarray, table: np.ndarray) -> Job:
    """`key` and `table` are the action groups."""
    observations = np.ascontiguousarray(observations, np.float32)
    legal = legal_array(masks, (len(observations), table.shape[1]))
    return Job(weights, observations, legal, table, heads.group_rows(observations, key, len(table)))


def forward_pass(job: Job, needs_gradient: bool) -> tuple[np.ndarray, np.ndarray, list["_Share"]]:
    """The masked outputs, the value head's results, and what a backward pass needs."""
    rows, matrices = len(job.masks), [rounded(matrix, job.in_bfloat16) for matrix in job.weights.matrices]
    outputs, values = np.empty(job.masks.shape, np.float32), np.empty((rows, len(job.weights.value_bias)), np.float32)
    shares = [_Share(job, matrices, share) for share in shares_of(rows, job.threads)]
    in_parallel(lambda share: share.forward(outputs, values, needs_gradient), shares)
    return outputs, values, shares


class _Share:
    """One thread's rows of a pass, with the activations that its backward pass needs."""

    def __init__(self, job: Job, matrices: list[np.ndarray], rows: slice) -> None:
        self._job, self._matrices, self._rows = job, matrices, rows
        self._lookup = job.group_table, job.group_rows[rows], job.masks[rows]
        self._activations: list[tuple[np.ndarray, ...]] = []

    @np.errstate(all="ignore")  # A run that diverges is stopped by the trainer.
    def forward(self, outputs: np.ndarray, values: np.ndarray, needs_gradient: bool) -> None:
        """Fill in these rows of `outputs` and `values`."""
        weights = self._job.weights
        hidden = rounded(self._job.observations[self._rows], self._job.in_bfloat16)
        for matrix, (bias, gain, shift) in zip(self._matrices, weights.vectors, strict=True):
            inputs, sums = hidden, product(hidden, matrix.T)
            # The heads work in float32, since advantages are small differences of values.
            hidden = np.empty(sums.shape, np.float32 if matrix is self._matrices[-1] else sums.dtype)
            slopes, scales = np.empty_like(sums) if needs_gradient else sums[:0], np.empty(len(sums), np.float32)
            layers.activate(sums, bias, gain, shift, weights.layer_norm, hidden, slopes, scales)
            if needs_gradient:
                self._activations.append((inputs, sums, slopes, scales))
        self._hidden = hidden
        both_heads = weights.action_weight, weights.action_bias, weights.value_weight, weights.value_bias
        heads.forward(hidden, *both_heads, *self._lookup, outputs[self._rows], values[self._rows])

    @np.errstate(all="ignore")
    def backward(self, d_outputs: np.ndarray, d_values: np.ndarray) -> list[np.ndarray]:
        """Returns the gradient of each parameter, summed over these rows."""
        weights, given = self._job.weights, (d_outputs[self._rows], d_values[self._rows])
        found = heads.backward(self._hidden, weights.action_weight, weights.value_weight, *self._lookup, *given)
        d_hidden, *gradients = found
        for layer in reversed(range(len(self._matrices))):
            inputs, sums, slopes, scales = self._activations[layer]
            d_sums = d_hidden if d_hidden.dtype == inputs.dtype else np.empty(d_hidden.shape, BFLOAT16)
            d_vectors, gain = np.empty((3, d_sums.shape[1]), np.float32), weights.vectors[layer][1]
            layers.activate_backward(d_hidden, gain, weights.layer_norm, sums, slopes, scales, d_sums, d_vectors)
            gradients[:0] = product(d_sums.T, inputs, widened=True), *d_vectors[: weights.vectors_a_layer]
            if layer:
                d_hidden = product(d_sums, self._matrices[layer])
        return gradients
