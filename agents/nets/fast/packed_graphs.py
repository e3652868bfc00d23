"""A batch of games on any maps as one disjoint graph, with `Wiring`'s methods. States are (all places, channels)."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from agents.nets.fast import Context, Rows, graph_kernels, legal_array
from agents.nets.fast.either import linear
from agents.nets.fast.graph_kernels import Tables
from general_env.graph import NONE


def joined_tables(maps: Sequence[Tables], actions: int) -> Tables:
    """The tables of several single maps as one, with room for so many actions."""
    picks = np.full((len(maps), actions, 2), NONE)
    for own, tables in zip(picks, maps, strict=True):
        own[: tables.picks.shape[1]] = tables.picks[0]
    columns = {name: np.concatenate([getattr(one, name) for one in maps]) for name in Tables._fields if name != "picks"}
    sizes, degrees = [len(one.regions) for one in maps], np.concatenate([np.diff(one.edge_firsts) for one in maps])
    return Tables(picks=picks, **columns | {"firsts": _firsts(sizes), "edge_firsts": _firsts(degrees)})


def _firsts(sizes: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(sizes)])


class PackedGraphs:
    def __init__(self, tables: Tables, maps: np.ndarray, chosen: Sequence[int], needs_torch: bool) -> None:
        """`maps` gives each game's place among the tables, and `chosen` is as in `Graph`.

        The states are tensors if the pass `needs_torch`, for a gradient or for bfloat16, and otherwise arrays.
        """
        self.tables, self.maps, self._chosen, self._needs_torch = tables, maps, np.array(chosen, np.int64), needs_torch
        self.firsts = _firsts(tables.firsts[maps + 1] - tables.firsts[maps])

    def read(self, observations: np.ndarray) -> tuple[Rows, Rows, np.ndarray]:
        tables, places = self.tables, self.firsts[-1]
        global_features = np.empty((len(self.maps), tables.global_columns.shape[1]), np.float32)
        place_features = np.empty((places, tables.place_columns.shape[1] + tables.fixed.shape[1]), np.float32)
        pools = np.empty((places, 1 + len(self._chosen)), np.float32)
        given = np.ascontiguousarray(observations), self._chosen
        graph_kernels.read(tables, self.maps, self.firsts, *given, global_features, place_features, pools)
        if self._needs_torch:
            return torch.from_numpy(global_features), torch.from_numpy(place_features), pools
        return global_features, place_features, pools

    def pass_messages(self, hidden: Rows, layer: nn.Linear, global_bias: Rows, pools: np.ndarray) -> tuple[Rows, Rows]:
        batch = self.tables, self.maps, self.firsts, pools
        if self._needs_torch:
            return _MessagePassing.apply(hidden, layer.weight, global_bias, batch)
        return _passed(batch, hidden, linear(layer, hidden), global_bias)[:2]

    def scores(self, global_outputs: Rows, place_outputs: Rows, masks: Rows) -> Rows:
        picks = self.tables.picks
        batch = picks, self.maps, self.firsts, legal_array(masks, (len(self.maps), picks.shape[1]))
        if self._needs_torch:
            return _Scores.apply(global_outputs, place_outputs, batch)
        return _scores(batch, global_outputs, place_outputs)


Batch = tuple[Any, ...]  # The first arguments of a kernel, which its backward pass has too.


def _passed(batch: Batch, hidden: np.ndarray, products: np.ndarray, global_bias: np.ndarray) -> tuple[Any, ...]:
    """The new hidden states, their pools, and the kernel of the backward pass."""
    forward, backward = graph_kernels.round_kernels(width := hidden.shape[1])
    if (products.shape[1], global_bias.shape[1]) != (2 * width, width):
        raise ValueError(f"a round's layers do not fit the places' {width} channels")
    kept = np.empty_like(hidden), np.empty(len(hidden), np.float32)
    updated, pooled = np.empty_like(hidden), np.zeros((len(global_bias), batch[-1].shape[1] * width), np.float32)
    forward(*batch, hidden, products, global_bias, *kept, updated, pooled)
    return updated, pooled, functools.partial(backward, *batch, *kept)


def _scores(batch: Batch, global_outputs: np.ndarray, place_outputs: np.ndarray) -> np.ndarray:
    picks, maps, firsts, masks = batch
    outputs = np.empty(masks.shape, np.float32)
    graph_kernels.scores(picks, maps, firsts, masks, global_outputs, place_outputs, outputs)
    return outputs


class _MessagePassing(torch.autograd.Function):
    """Under autocast, the matrix products of both passes are in bfloat16. The kernels work in float32."""

    @staticmethod
    def forward(
        context: Context, hidden: Tensor, weight: Tensor, global_bias: Tensor, batch: Batch
    ) -> tuple[Tensor, ...]:
        products = hidden @ weight.T
        updated, pooled, context.kernel = _passed(batch, *map(_array, (hidden, products.float(), global_bias)))
        context.save_for_backward(hidden, weight)
        context.dtype = products.dtype
        return torch.from_numpy(updated), torch.from_numpy(pooled)

    @staticmethod
    @once_differentiable
    def backward(context: Context, d_updated: Tensor, d_pooled: Tensor) -> tuple[Tensor | None, ...]:
        (hidden, weight), dtype = context.saved_tensors, context.dtype
        d_hidden, d_products = torch.empty_like(hidden), torch.empty(len(hidden), len(weight))
        d_global_bias = torch.zeros(len(d_pooled), hidden.shape[1])
        context.kernel(*map(_array, (d_updated, d_pooled, d_hidden, d_products, d_global_bias)))
        d_products = d_products.to(dtype)
        if dtype == torch.float32:  # Adding within the product saves a pass over the memory.
            d_hidden.addmm_(d_products, weight)
        else:
            d_hidden.add_(d_products @ weight.to(dtype))
        return d_hidden, (d_products.T @ hidden.to(dtype)).float(), d_global_bias, None


class _Scores(torch.autograd.Function):
    @staticmethod
    def forward(context: Context, global_outputs: Tensor, place_outputs: Tensor, batch: Batch) -> Tensor:
        context.batch, context.shapes = batch, (global_outputs.shape, place_outputs.shape)
        return torch.from_numpy(_scores(batch, _array(global_outputs), _array(place_outputs)))

    @staticmethod
    @once_differentiable
    def backward(context: Context, d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        gradients = [torch.zeros(shape) for shape in context.shapes]
        graph_kernels.scores_backward(*context.batch, *map(_array, (*gradients, d_outputs)))
        return *gradients, None


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.contiguous().numpy(force=True)
