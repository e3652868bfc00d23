"""A `Network` run forward and backward on buffers that are made once. It shares the network's own weights."""

import numpy as np
import torch
from torch import nn

from agents.learning.fast import layers
from agents.learning.network import Network

Gradients = dict[torch.Tensor, torch.Tensor]  # By weight.


class _Layer:
    """One layer of the trunk. Torch does its matrix products, and `layers` does the rest."""

    def __init__(self, linear: nn.Linear, norm: nn.Module, rows: int, dtype: torch.dtype, is_last: bool) -> None:
        width, self.linear, self.normalise = linear.out_features, linear, isinstance(norm, nn.LayerNorm)
        self.vectors = [linear.bias, *norm.parameters()]
        self.weights, self.d_weights = np.zeros((2, 3, width), np.float32)
        self.weights[1] = 1  # The gain, where there is no LayerNorm.
        self.sums, self.slopes = torch.empty(2, rows, width, dtype=dtype)
        # The outputs are worked out in float32, since advantages are small differences of values.
        self.hidden, self.d_hidden = torch.empty(2, rows, width, dtype=torch.float32 if is_last else dtype)
        self.scales = np.empty(rows, np.float32)
        self._arrays = [_array(buffer) for buffer in (self.sums, self.slopes, self.hidden, self.d_hidden)]

    def forward(self, inputs: torch.Tensor, for_backward: bool) -> torch.Tensor:
        rows, self.inputs, self.matrix = inputs.shape[0], inputs, self.linear.weight.detach().to(inputs.dtype)
        for place, vector in enumerate(self.vectors):
            self.weights[place] = vector.detach().numpy()
        torch.mm(inputs, self.matrix.T, out=self.sums[:rows])
        sums, slopes, hidden, _ = self._arrays
        layers.activate(sums[:rows], self.weights, self.normalise, hidden, slopes[: rows * for_backward], self.scales)
        return self.hidden[:rows]

    def backward(self, below: "_Layer | None") -> Gradients:
        """From this layer's `d_hidden` to its weights' gradients, and to the `d_hidden` of the layer below."""
        d_sums = self.sums[: len(self.inputs)]
        sums, slopes, _, d_hidden = self._arrays
        kept = sums[: len(d_sums)], slopes, self.scales
        layers.activate_backward(d_hidden, self.weights[1], self.normalise, *kept, self.d_weights)
        if below:
            torch.mm(d_sums, self.matrix, out=below.d_hidden[: len(d_sums)])
        gradients = dict(zip(self.vectors, torch.from_numpy(self.d_weights), strict=False))
        return gradients | {self.linear.weight: torch.mm(d_sums.T, self.inputs).float()}


class Passes:
    """One thread's share of `FastNetwork`'s work."""

    def __init__(self, network: Network, rows: int, dtype: torch.dtype) -> None:
        self._network, self._dtype, self._table = network, dtype, network.group_table.numpy()
        trunk = list(network.trunk)
        self._layers = [
            _Layer(linear, trunk[place + 1], rows, dtype, is_last=place + 3 == len(trunk))
            for place, linear in enumerate(trunk)
            if isinstance(linear, nn.Linear)
        ]

    def forward(self, vectors: np.ndarray, masks: np.ndarray, outputs: np.ndarray, for_backward: bool) -> np.ndarray:
        """Fill in the masked `outputs`, and return the values."""
        network = self._network
        hidden = torch.from_numpy(vectors).to(self._dtype)
        for layer in self._layers:
            hidden = layer.forward(hidden, for_backward)
        self._hidden = _array(hidden)
        self._keys = layers.nearest_rows(_weighted_sum(vectors, network.group_key, 0), len(self._table))
        weights = _array(network.actions.weight), _array(network.actions.bias)
        layers.outputs_of(self._hidden, *weights, self._table, self._keys, masks, outputs)

        self._value_slopes = _weighted_sum(vectors, network.value_scale, 1)[:, np.newaxis]
        values = np.stack([layers.weighted_sums(self._hidden, seat) for seat in _array(network.value.weight)], axis=1)
        values += _array(network.value.bias)
        values *= self._value_slopes
        if network.value_limit:
            values = np.tanh(values)
            self._value_slopes = self._value_slopes * (network.value_limit * (1 - values * values))
            values *= network.value_limit
        return values

    def backward(self, d_outputs: np.ndarray, d_values: np.ndarray) -> Gradients:
        actions, value, d_values = self._network.actions, self._network.value, d_values * self._value_slopes
        gradients: Gradients = {
            value.weight: torch.from_numpy(np.stack([seat @ self._hidden for seat in d_values.T])),
            value.bias: torch.from_numpy(d_values.sum(axis=0)),
            actions.weight: torch.empty_like(actions.weight),
            actions.bias: torch.empty_like(actions.bias),
        }
        d_hidden = self._layers[-1].d_hidden[: len(d_values)]
        torch.mm(torch.from_numpy(d_values), value.weight.detach(), out=d_hidden)
        results = _array(d_hidden), _array(gradients[actions.weight]), _array(gradients[actions.bias])
        layers.outputs_backward(d_outputs, self._hidden, _array(actions.weight), self._table, self._keys, *results)
        for layer, below in reversed(list(zip(self._layers, [None, *self._layers], strict=False))):
            gradients |= layer.backward(below)
        return gradients


def _array(tensor: torch.Tensor) -> np.ndarray:
    """The same memory, as `floats.get` reads it."""
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).detach().numpy()


def _weighted_sum(vectors: np.ndarray, weights: torch.Tensor | None, otherwise: float) -> np.ndarray:
    if weights is None:
        return np.full(len(vectors), otherwise, np.float32)
    return layers.weighted_sums(vectors, weights.numpy())
