"""One map as the graph network reads it, and the step in which its places hear from each other.

Hidden numbers are (channels, places, games): one product then serves all places, and every inner loop runs over games.
"""

import numpy as np
import torch
from torch import nn

from agents.learning.fast import mixing
from general_env.graph import NONE, Graph


class Wiring(nn.Module):
    """It holds no weights, and nothing that is saved."""

    whole: torch.Tensor
    places: torch.Tensor
    fixed: torch.Tensor
    actions: torch.Tensor
    listeners: torch.Tensor  # With `speakers`: both directions of each border.
    speakers: torch.Tensor
    regions: torch.Tensor
    shares: torch.Tensor  # Each place's share of its region.

    def __init__(self, graph: Graph, inputs: int, further_columns: range) -> None:
        super().__init__()
        self.inputs, self.size, self.chosen = inputs, len(graph.borders), list(graph.chosen)
        counts, (kind, place) = [len(others) for others in graph.borders], graph.picks.T
        _, regions, members = np.unique(graph.regions, return_inverse=True, return_counts=True)
        self.region_count = len(members)
        arrays = {
            "whole": np.array([*graph.whole, *further_columns]),
            "places": np.where(graph.places == NONE, inputs, graph.places).T.ravel(),
            "fixed": graph.fixed.astype(np.float32).T,
            "actions": np.where(place == NONE, kind, graph.kinds[0] + kind * self.size + place),
            "listeners": np.arange(self.size).repeat(counts),
            "speakers": np.array([other for others in graph.borders for other in others], np.int64),
            "regions": regions,
            "shares": (1 / members[regions]).astype(np.float32),
        }
        for name, array in arrays.items():
            self.register_buffer(name, torch.tensor(array), persistent=False)
        self._links = mixing.Links(np.cumsum([0, *counts]), arrays["speakers"], regions, arrays["shares"])

    def read(self, vectors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """From (games, inputs): the whole's (n, games) features, and the places' (m, places, games)."""
        columns = torch.cat([vectors.T, torch.zeros_like(vectors.T[:1])])
        places = columns.index_select(0, self.places).unflatten(0, (-1, self.size))
        fixed = self.fixed.unsqueeze(2).expand(-1, -1, vectors.shape[0])
        return columns.index_select(0, self.whole), torch.cat([places, fixed])

    def scores(self, whole: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        """(games, actions), from the whole's (kinds, games) outputs and the places' (kinds, places, games)."""
        return torch.cat([whole, places.flatten(0, 1)]).index_select(0, self.actions).T

    def mix(
        self, hidden: torch.Tensor, weight: torch.Tensor, news: torch.Tensor, pools: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Each place hears itself, its neighbours, its region, and the (channels, games) `news` of the whole.

        Returns the places' new numbers, and their sums under each of the (pools, places, games) weights.
        """
        if hidden.is_cpu and not torch.compiler.is_exporting():
            return mixing.Mix.apply(hidden, weight, news, pools, self._links)
        return self.mix_plainly(hidden, weight, news, pools)

    def mix_plainly(
        self, hidden: torch.Tensor, weight: torch.Tensor, news: torch.Tensor, pools: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        width, local = hidden.shape[0], mixing.local_channels(hidden.shape[0])
        own, near, wide = on_each_place(weight, hidden).split([width, local, width - local])
        near = _summed(near.index_select(1, self.speakers), self.listeners, self.size) * float(mixing.A_NEIGHBOUR)
        wide = _summed(wide * self.shares.unsqueeze(1), self.regions, self.region_count).index_select(1, self.regions)
        heard = own + torch.cat([near, wide]) + news.unsqueeze(1)
        hidden = hidden + nn.functional.silu(heard * (heard.square().mean(0) + float(mixing.EPSILON)).rsqrt())
        return hidden, (pools.unsqueeze(1) * hidden).sum(2)


def on_each_place(weight: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    return (weight @ places.flatten(1)).unflatten(1, (places.shape[1], -1))


def _summed(parts: torch.Tensor, targets: torch.Tensor, count: int) -> torch.Tensor:
    total = parts.new_zeros(parts.shape[0], count, parts.shape[2])
    return total.scatter_add(1, targets[None, :, None].expand_as(parts), parts)
