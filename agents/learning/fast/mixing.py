"""`Wiring.mix_plainly` and its gradient, each as a few compiled passes between the matrix products."""

from typing import Any, NamedTuple

import numpy as np
import torch

from agents.learning.fast.floats import F, exp
from general_env.compiling import compiled_unchecked

A_NEIGHBOUR = F(1 / 3)  # Each one's weight in their sum. A mean would hide how many there are.
EPSILON = F(1e-5)


class Links(NamedTuple):
    starts: np.ndarray  # Where each place's neighbours begin, and where the last one's end.
    neighbours: np.ndarray
    regions: np.ndarray
    shares: np.ndarray


def local_channels(width: int) -> int:
    """How many of a place's channels go to its neighbours. The others go to its region."""
    return width - width // 4


class Mix(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, hidden: Any, weight: Any, news: Any, pools: Any, links: Links) -> Any:
        width, hidden, pools = len(hidden), hidden.contiguous(), pools.contiguous()
        said = (weight @ hidden.flatten(1)).view(-1, *hidden.shape[1:]).numpy()
        heard, after, pooled = said[:width], said[width:], np.zeros((len(pools), *news.shape), np.float32)
        _spread(after, heard, local_channels(width), *links)
        scales = _activate(hidden.numpy(), heard, news.contiguous().numpy(), pools.numpy(), after, pooled)
        context.save_for_backward(hidden, weight, pools)
        context.rest = heard, scales, links
        return torch.from_numpy(after), torch.from_numpy(pooled)

    @staticmethod
    def backward(context: Any, d_after: Any, d_pooled: Any) -> Any:
        (hidden, weight, pools), (normed, scales, links) = context.saved_tensors, context.rest
        width, d_hidden = len(hidden), torch.empty_like(hidden)
        d_said = torch.empty(2 * width, *hidden.shape[1:])
        d_heard, d_spread = d_said[:width].numpy(), d_said[width:].zero_().numpy()
        d_after, d_pooled = d_after.contiguous().numpy(), d_pooled.contiguous().numpy()
        d_news = _activate_backward(d_after, d_pooled, pools.numpy(), normed, scales, d_hidden.numpy(), d_heard)
        _spread(d_heard, d_spread, local_channels(width), *links)  # It is its own transpose.
        d_hidden.flatten(1).addmm_(weight.T, d_said.flatten(1))
        return d_hidden, d_said.flatten(1) @ hidden.flatten(1).T, torch.from_numpy(d_news), None, None


@compiled_unchecked
def _spread(said: Any, heard: Any, local: int, starts: Any, neighbours: Any, regions: Any, shares: Any) -> None:
    width, places, games = said.shape
    for channel in range(local):
        for place in range(places):
            for other in neighbours[starts[place] : starts[place + 1]]:
                for game in range(games):
                    heard[channel, place, game] += A_NEIGHBOUR * said[channel, other, game]
    means = np.empty((regions.max() + 1, games), np.float32)
    for channel in range(local, width):
        means[:] = 0
        for place in range(places):
            region, share = regions[place], shares[place]
            for game in range(games):
                means[region, game] += share * said[channel, place, game]
        for place in range(places):
            region = regions[place]
            for game in range(games):
                heard[channel, place, game] += means[region, game]


@compiled_unchecked
def _activate(hidden: Any, heard: Any, news: Any, pools: Any, after: Any, pooled: Any) -> Any:
    """Normalises `heard` in place, fills `after`, adds to `pooled`, and returns the (places, games) scales."""
    width, places, games = hidden.shape
    scales = np.zeros((places, games), np.float32)
    for channel in range(width):
        for place in range(places):
            for game in range(games):
                scales[place, game] += (heard[channel, place, game] + news[channel, game]) ** 2
    scales = F(1) / np.sqrt(scales / F(width) + EPSILON)
    for channel in range(width):
        for place in range(places):
            for game in range(games):
                normed = (heard[channel, place, game] + news[channel, game]) * scales[place, game]
                heard[channel, place, game] = normed
                after[channel, place, game] = hidden[channel, place, game] + normed / (F(1) + exp(-normed))
            for pool in range(len(pools)):
                for game in range(games):
                    pooled[pool, channel, game] += pools[pool, place, game] * after[channel, place, game]
    return scales


@compiled_unchecked
def _activate_backward(
    d_after: Any, d_pooled: Any, pools: Any, normed: Any, scales: Any, d_hidden: Any, d_heard: Any
) -> Any:
    """Fills `d_hidden`, as far as it passes the product by, and `d_heard`. Returns the gradient of the news."""
    width, places, games = normed.shape
    along, d_news = np.zeros((places, games), np.float32), np.zeros((width, games), np.float32)
    for channel in range(width):
        for place in range(places):
            for game in range(games):
                d_hidden[channel, place, game] = d_after[channel, place, game]
            for pool in range(len(pools)):
                for game in range(games):
                    d_hidden[channel, place, game] += pools[pool, place, game] * d_pooled[pool, channel, game]
            for game in range(games):
                x = normed[channel, place, game]
                gate = F(1) / (F(1) + exp(-x))
                d_normed = d_hidden[channel, place, game] * gate * (F(1) + x * (F(1) - gate))
                d_heard[channel, place, game] = d_normed
                along[place, game] += d_normed * x
    along /= F(width)
    for channel in range(width):
        for place in range(places):
            for game in range(games):
                d_normed = d_heard[channel, place, game] - normed[channel, place, game] * along[place, game]
                d_heard[channel, place, game] = scales[place, game] * d_normed
                d_news[channel, game] += scales[place, game] * d_normed
    return d_news
