"""`Wiring.pass_messages_plainly` and its gradient, each as a few compiled passes between the matrix products."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from agents.nets.fast import Context
from agents.nets.fast.floats import F, exp
from general_env.compiling import compiled_unchecked

EDGE_WEIGHT = F(1 / 3)  # Each neighbour's weight in their sum. A mean would hide how many there are.
EPSILON = F(1e-5)


class Edges(NamedTuple):
    """A map's adjacency in compressed sparse rows, and its regions."""

    starts: np.ndarray  # Where each place's neighbours begin in `sources`, and where the last one's end.
    sources: np.ndarray
    regions: np.ndarray
    shares: np.ndarray


def local_channels(width: int) -> int:
    """How many of a place's channels go to its neighbours. The others go to its region."""
    return width - width // 4


class MessagePassing(torch.autograd.Function):
    """Under autocast, the matrix products of both passes are in bfloat16. The kernels work in float32."""

    @staticmethod
    def forward(
        context: Context, hidden: Tensor, weight: Tensor, global_bias: Tensor, pools: Tensor, edges: Edges
    ) -> tuple[Tensor, Tensor]:
        width, hidden, pools = len(hidden), hidden.contiguous(), pools.contiguous()
        products = weight @ hidden.flatten(1)
        aggregated, messages = products.float().view(2, *hidden.shape).numpy()  # A place's own part comes first.
        _aggregate(messages, aggregated, local_channels(width), *edges)
        updated, pooled = messages, np.zeros((len(pools), *global_bias.shape), np.float32)  # It reuses that memory.
        scales = _activate(hidden.numpy(), aggregated, global_bias.contiguous().numpy(), pools.numpy(), updated, pooled)
        context.save_for_backward(hidden, weight, pools)
        context.rest = aggregated, scales, edges, products.dtype
        return torch.from_numpy(updated), torch.from_numpy(pooled)

    @staticmethod
    @once_differentiable
    def backward(context: Context, d_updated: Tensor, d_pooled: Tensor) -> tuple[Tensor | None, ...]:
        (hidden, weight, pools), (normed, scales, edges, dtype) = context.saved_tensors, context.rest
        d_hidden, d_products = torch.empty_like(hidden), torch.empty(2, *hidden.shape)
        d_aggregated, d_messages = d_products[0].numpy(), d_products[1].zero_().numpy()
        given = d_updated.contiguous().numpy(), d_pooled.contiguous().numpy(), pools.numpy()
        d_global_bias = _activate_backward(*given, normed, scales, d_hidden.numpy(), d_aggregated)
        _aggregate(d_aggregated, d_messages, local_channels(len(hidden)), *edges)  # It is its own transpose.
        d_products = d_products.view(len(weight), -1).to(dtype)
        if dtype == torch.float32:  # Adding within the product saves a pass over the memory.
            d_hidden.flatten(1).addmm_(weight.T, d_products)
        else:
            d_hidden.flatten(1).add_(weight.T.to(dtype) @ d_products)
        d_weight = (d_products @ hidden.flatten(1).T.to(dtype)).float()
        return d_hidden, d_weight, torch.from_numpy(d_global_bias), None, None


@compiled_unchecked
def _aggregate(
    messages: np.ndarray,
    aggregated: np.ndarray,
    local: int,
    starts: np.ndarray,
    sources: np.ndarray,
    regions: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Add to `aggregated` what each place gets from its neighbours and its region."""
    width, places, games = messages.shape
    for channel in range(local):
        for place in range(places):
            for other in sources[starts[place] : starts[place + 1]]:
                for game in range(games):
                    aggregated[channel, place, game] += EDGE_WEIGHT * messages[channel, other, game]
    means = np.empty((regions.max() + 1, games), np.float32)
    for channel in range(local, width):
        means[:] = 0
        for place in range(places):
            region, share = regions[place], shares[place]
            for game in range(games):
                means[region, game] += share * messages[channel, place, game]
        for place in range(places):
            region = regions[place]
            for game in range(games):
                aggregated[channel, place, game] += means[region, game]


@compiled_unchecked
def _activate(
    hidden: np.ndarray,
    aggregated: np.ndarray,
    global_bias: np.ndarray,
    pools: np.ndarray,
    updated: np.ndarray,
    pooled: np.ndarray,
) -> np.ndarray:
    """Normalises `aggregated` in place, fills `updated`, adds to `pooled`, and returns the (places, games) scales."""
    width, places, games = hidden.shape
    scales = np.zeros((places, games), np.float32)
    for channel in range(width):
        for place in range(places):
            for game in range(games):
                scales[place, game] += (aggregated[channel, place, game] + global_bias[channel, game]) ** 2
    scales = F(1) / np.sqrt(scales / F(width) + EPSILON)
    for channel in range(width):
        for place in range(places):
            for game in range(games):
                normed = (aggregated[channel, place, game] + global_bias[channel, game]) * scales[place, game]
                aggregated[channel, place, game] = normed
                updated[channel, place, game] = hidden[channel, place, game] + normed / (F(1) + exp(-normed))
            for pool in range(len(pools)):
                for game in range(games):
                    pooled[pool, channel, game] += pools[pool, place, game] * updated[channel, place, game]
    return scales


@compiled_unchecked
def _activate_backward(
    d_updated: np.ndarray,
    d_pooled: np.ndarray,
    pools: np.ndarray,
    normed: np.ndarray,
    scales: np.ndarray,
    d_hidden: np.ndarray,
    d_aggregated: np.ndarray,
) -> np.ndarray:
    """Fills `d_aggregated`, and `d_hidden` with the residual connection's part. Returns `d_global_bias`."""
    width, places, games = normed.shape
    along, d_global_bias = np.zeros((places, games), np.float32), np.zeros((width, games), np.float32)
    for channel in range(width):
        for place in range(places):
            for game in range(games):
                d_hidden[channel, place, game] = d_updated[channel, place, game]
            for pool in range(len(pools)):
                for game in range(games):
                    d_hidden[channel, place, game] += pools[pool, place, game] * d_pooled[pool, channel, game]
            for game in range(games):
                x = normed[channel, place, game]
                gate = F(1) / (F(1) + exp(-x))
                d_normed = d_hidden[channel, place, game] * gate * (F(1) + x * (F(1) - gate))
                d_aggregated[channel, place, game] = d_normed
                along[place, game] += d_normed * x
    along /= F(width)
    for channel in range(width):
        for place in range(places):
            for game in range(games):
                d_normed = d_aggregated[channel, place, game] - normed[channel, place, game] * along[place, game]
                d_aggregated[channel, place, game] = scales[place, game] * d_normed
                d_global_bias[channel, game] += scales[place, game] * d_normed
    return d_global_bias
