"""An MLP's forward and backward pass as one `autograd.Function`, so that any loss on top of it is fast.

The passes work on NumPy's arrays, whose calls cost a fraction of torch's. Between the matrix products, the kernels of
layers.py and heads.py do the rest.
"""

import weakref
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from agents.nets.fast import Context, heads, layers
from agents.nets.fast.floats import BFLOAT16, product, rounded
from agents.nets.threads import in_parallel


class Weights:
    """An MLP's parameters as the kernels read them. The arrays share their memory, and so follow any training."""

    def __init__(self, parameters: Sequence[Tensor], layer_norm: bool) -> None:
        self.addresses, self.layer_norm = [parameter.data_ptr() for parameter in parameters], layer_norm
        arrays = [parameter.numpy(force=True) for parameter in parameters]
        *trunk, self.action_weight, self.action_bias, self.value_weight, self.value_bias = arrays
        self.vectors_a_layer = 3 if layer_norm else 1
        self.matrices: list[np.ndarray] = []  # One for each layer.
        self.vectors: list[list[np.ndarray]] = []  # For each layer, its bias and LayerNorm's gain and shift.
        for first in range(0, len(trunk), 1 + self.vectors_a_layer):
            matrix, *given = trunk[first : first + 1 + self.vectors_a_layer]
            self.matrices.append(matrix)
            self.vectors.append(given if layer_norm else [*given, np.ones_like(given[0]), np.zeros_like(given[0])])


_KNOWN_WEIGHTS: weakref.WeakKeyDictionary[object, Weights] = weakref.WeakKeyDictionary()


def weights_of(network: object, parameters: Sequence[Tensor], layer_norm: bool) -> Weights:
    """They are kept until a parameter moves to other memory."""
    known = _KNOWN_WEIGHTS.get(network)
    if known is None or known.addresses != [parameter.data_ptr() for parameter in parameters]:
        known = _KNOWN_WEIGHTS[network] = Weights(parameters, layer_norm)
    return known


class Job(NamedTuple):
    """All that one pass needs."""

    weights: Weights
    observations: np.ndarray  # (rows, inputs)
    masks: np.ndarray  # (rows, actions)
    group_table: np.ndarray  # Its rows give each action's group.
    group_rows: np.ndarray  # (rows,): the row of that table for each observation.
    in_bfloat16: bool  # The trunk's matrix products.
    threads: int


def forward_pass(job: Job, needs_gradient: bool) -> tuple[np.ndarray, np.ndarray, list["_Share"]]:
    """The masked outputs, the value head's results, and what a backward pass needs."""
    rows, matrices = len(job.masks), [rounded(matrix, job.in_bfloat16) for matrix in job.weights.matrices]
    outputs, values = np.empty(job.masks.shape, np.float32), np.empty((rows, len(job.weights.value_bias)), np.float32)
    size = -(-rows // job.threads)
    shares = [_Share(job, matrices, slice(start, start + size)) for start in range(0, rows, size)]
    in_parallel(lambda share: share.forward(outputs, values, needs_gradient), shares)
    return outputs, values, shares


class Passes(torch.autograd.Function):
    """`forward_pass` with the gradients of the parameters, given in their order. `plainly` is the same in torch."""

    @staticmethod
    def forward(
        context: Context, job: Job, plainly: Callable[[], tuple[Tensor, Tensor]], seen: Tensor, *parameters: Tensor
    ) -> tuple[Tensor, Tensor]:
        outputs, values, shares = forward_pass(job, needs_gradient=True)
        context.save_for_backward(seen, *parameters)  # So that torch notices a change in place.
        context.set_materialize_grads(False)
        context.plainly, context.shares, context.shapes = plainly, shares, (outputs.shape, values.shape)
        return torch.from_numpy(outputs), torch.from_numpy(values)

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
            found = iter(torch.autograd.grad(context.plainly(), trained, given, create_graph=True))
            gradients = [next(found) if parameter.requires_grad else None for parameter in parameters]
        else:
            arrays = [gradient.numpy() for gradient in given]
            by_share = in_parallel(lambda share: share.backward(*arrays), context.shares)
            gradients = [torch.from_numpy(sum(rest, first)) for first, *rest in zip(*by_share, strict=True)]
        if d_outputs is None:
            gradients[-4:-2] = None, None
        if d_values is None:
            gradients[-2:] = None, None
        return None, None, None, *gradients


class _Share:
    """One thread's rows of a pass, with the activations that its backward pass needs."""

    def __init__(self, job: Job, matrices: list[np.ndarray], rows: slice) -> None:
        self._job, self._matrices, self._rows = job, matrices, rows
        self._lookup = job.group_table, job.group_rows[rows], job.masks[rows]
        self._activations: list[tuple[np.ndarray, ...]] = []

    def forward(self, outputs: np.ndarray, values: np.ndarray, needs_gradient: bool) -> None:
        """Fill in these rows of `outputs` and `values`."""
        weights = self._job.weights
        hidden = rounded(self._job.observations[self._rows], self._job.in_bfloat16)
        for matrix, vectors in zip(self._matrices, weights.vectors, strict=True):
            inputs, sums = hidden, product(hidden, matrix.T)
            # The heads work in float32, since advantages are small differences of values.
            hidden = np.empty(sums.shape, np.float32 if matrix is self._matrices[-1] else sums.dtype)
            slopes, scales = np.empty_like(sums) if needs_gradient else sums[:0], np.empty(len(sums), np.float32)
            layers.activate(sums, *vectors, weights.layer_norm, hidden, slopes, scales)
            if needs_gradient:
                self._activations.append((inputs, sums, slopes, scales))
        self._hidden = hidden
        both_heads = weights.action_weight, weights.action_bias, weights.value_weight, weights.value_bias
        heads.forward(hidden, *both_heads, *self._lookup, outputs[self._rows], values[self._rows])

    def backward(self, d_outputs: np.ndarray, d_values: np.ndarray) -> list[np.ndarray]:
        """Returns the gradient of each parameter, summed over these rows."""
        weights, given = self._job.weights, (d_outputs[self._rows], d_values[self._rows])
        found = heads.backward(self._hidden, weights.action_weight, weights.value_weight, *self._lookup, *given)
        d_hidden, *gradients = found
        for layer in reversed(range(len(self._matrices))):
            inputs, *kept = self._activations[layer]
            d_sums = d_hidden if d_hidden.dtype == inputs.dtype else np.empty(d_hidden.shape, BFLOAT16)
            d_vectors, gain = np.empty((3, d_sums.shape[1]), np.float32), weights.vectors[layer][1]
            layers.activate_backward(d_hidden, gain, weights.layer_norm, *kept, d_sums, d_vectors)
            gradients[:0] = product(d_sums.T, inputs, widened=True), *d_vectors[: weights.vectors_a_layer]
            if layer:
                d_hidden = product(d_sums, self._matrices[layer])
        return gradients
