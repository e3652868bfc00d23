"""An MLP's forward and backward pass as one `autograd.Function`, so that any loss on top of it is fast.

Torch does the matrix products, and the kernels of layers.py and heads.py do the rest.
"""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from agents.nets.fast import Context, heads, layers

Result = TypeVar("Result")


class Job(NamedTuple):
    """All that one pass needs besides the weights."""

    observations: Tensor  # (rows, inputs)
    masks: np.ndarray  # (rows, actions)
    group_table: np.ndarray  # Its rows give each action's group.
    group_rows: np.ndarray  # (rows,): the row of that table for each observation.
    layer_norm: bool
    dtype: torch.dtype  # Of the trunk's matrix products.
    threads: int
    needs_gradient: bool
    plainly: Callable[[], tuple[Tensor, Tensor]]  # The same pass in plain torch.


class Passes(torch.autograd.Function):
    """From a `Job` and the MLP's parameters, in their order, to its masked outputs and its value head's results."""

    @staticmethod
    def forward(context: Context, job: Job, *parameters: Tensor) -> tuple[Tensor, Tensor]:
        rows, weights = len(job.masks), _Weights(job, parameters)
        outputs, values = torch.empty(job.masks.shape), torch.empty(rows, len(weights.value_bias))
        size = -(-rows // job.threads)
        shares = [_Share(job, weights, slice(start, start + size)) for start in range(0, rows, size)]
        _in_parallel(lambda share: share.forward(outputs.numpy(), values.numpy()), shares)
        context.save_for_backward(job.observations, *parameters)  # So that torch notices a change in place.
        context.set_materialize_grads(False)
        context.job, context.shares, context.shapes = job, shares, (outputs.shape, values.shape)
        return outputs, values

    @staticmethod
    def backward(context: Context, d_outputs: Tensor | None, d_values: Tensor | None) -> tuple[Tensor | None, ...]:
        """A head that the loss does not use gets no gradient, as in plain torch, so that the optimiser passes it by."""
        _, *parameters = context.saved_tensors
        given = [
            torch.zeros(shape) if gradient is None else gradient.contiguous()
            for gradient, shape in zip((d_outputs, d_values), context.shapes, strict=True)
        ]
        gradients: list[Tensor | None]
        if torch.is_grad_enabled():  # A gradient that is itself differentiated, as in TRPO, needs plain torch.
            trained = [parameter for parameter in parameters if parameter.requires_grad]
            found = iter(torch.autograd.grad(context.job.plainly(), trained, given, create_graph=True))
            gradients = [next(found) if parameter.requires_grad else None for parameter in parameters]
        else:
            total, *others = _in_parallel(lambda share: share.backward(*given), context.shares)
            for other in others:
                torch._foreach_add_(total, other)
            gradients = list(total)
        if d_outputs is None:
            gradients[-4:-2] = None, None
        if d_values is None:
            gradients[-2:] = None, None
        return None, *gradients


class _Weights:
    """The parameters in the forms that the kernels read."""

    def __init__(self, job: Job, parameters: Sequence[Tensor]) -> None:
        *trunk, self.action_weight, self.action_bias, self.value_weight, self.value_bias = (
            parameter.numpy(force=True) for parameter in parameters
        )
        self.vectors_a_layer = 3 if job.layer_norm else 1
        self.matrices: list[Tensor] = []  # One for each layer.
        self.vectors: list[np.ndarray] = []  # For each layer, its bias and LayerNorm's gain and shift.
        for first in range(0, len(trunk), 1 + self.vectors_a_layer):
            matrix, *given = trunk[first : first + 1 + self.vectors_a_layer]
            neutral = [] if job.layer_norm else [np.ones_like(given[0]), np.zeros_like(given[0])]
            self.matrices.append(torch.from_numpy(matrix).to(job.dtype))
            self.vectors.append(np.array([*given, *neutral]))


class _Share:
    """One thread's rows of a pass, with the activations that its backward pass needs."""

    def __init__(self, job: Job, weights: _Weights, rows: slice) -> None:
        self._job, self._weights, self._rows = job, weights, rows
        self._lookup = job.group_table, job.group_rows[rows], job.masks[rows]
        self._activations: list[tuple[Tensor, np.ndarray, np.ndarray, np.ndarray]] = []

    def forward(self, outputs: np.ndarray, values: np.ndarray) -> None:
        """Fill in these rows of `outputs` and `values`."""
        job, weights = self._job, self._weights
        hidden = job.observations[self._rows].to(job.dtype)
        for matrix, vectors in zip(weights.matrices, weights.vectors, strict=True):
            inputs, products = hidden, torch.mm(hidden, matrix.T)
            sums, scales = _array(products), np.empty(len(products), np.float32)
            # The heads work in float32, since advantages are small differences of values.
            dtype = torch.float32 if matrix is weights.matrices[-1] else job.dtype
            hidden = torch.empty_like(products, dtype=dtype)
            slopes = np.empty_like(sums if job.needs_gradient else sums[:0])
            layers.activate(sums, vectors, job.layer_norm, _array(hidden), slopes, scales)
            if job.needs_gradient:
                self._activations.append((inputs, sums, slopes, scales))
        self._hidden = hidden.numpy()
        both_heads = weights.action_weight, weights.action_bias, weights.value_weight, weights.value_bias
        heads.forward(self._hidden, *both_heads, *self._lookup, outputs[self._rows], values[self._rows])

    def backward(self, d_outputs: Tensor, d_values: Tensor) -> list[Tensor]:
        """Returns the gradient of each parameter, summed over these rows."""
        job, weights, given = self._job, self._weights, (d_outputs.numpy()[self._rows], d_values.numpy()[self._rows])
        found = heads.backward(self._hidden, weights.action_weight, weights.value_weight, *self._lookup, *given)
        d_hidden, *gradients = map(torch.from_numpy, found)
        for layer in reversed(range(len(weights.matrices))):
            (inputs, sums, slopes, scales), vectors = self._activations[layer], weights.vectors[layer]
            d_sums = d_hidden if d_hidden.dtype == job.dtype else torch.empty_like(d_hidden, dtype=job.dtype)
            d_vectors, kept = np.empty_like(vectors), (sums, slopes, scales)
            layers.activate_backward(_array(d_hidden), vectors[1], job.layer_norm, *kept, _array(d_sums), d_vectors)
            d_matrix = torch.mm(d_sums.T, inputs).float()
            gradients[:0] = d_matrix, *map(torch.from_numpy, d_vectors[: weights.vectors_a_layer])
            if layer:
                d_hidden = torch.mm(d_sums, weights.matrices[layer])
        return gradients


def _array(tensor: Tensor) -> np.ndarray:
    """The same memory, as `floats.get` reads it."""
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def _in_parallel(work: Callable[[_Share], Result], shares: Sequence[_Share]) -> list[Result]:
    """Give each share a thread. Torch's own threads gain little on products this small."""
    first, *rest = shares
    futures = [_threads(len(rest), os.getpid()).submit(work, share) for share in rest]
    return [work(first), *(future.result() for future in futures)]


@functools.cache
def _threads(count: int, process: int) -> ThreadPoolExecutor:
    """A pool for each `process`, since a forked one has none of its parent's threads."""
    return ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(1,))
