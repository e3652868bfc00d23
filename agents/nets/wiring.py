"""One map as the graph network reads it, and one step of message passing on it.

Hidden states are (channels, places, games): one product then serves all places, and every inner loop runs over games.
"""

import numpy as np
import torch
from torch import Tensor, nn

from agents.nets.fast import message_passing
from general_env.game import Game
from general_env.graph import NONE
from general_env.observations import sample_view


class Wiring(nn.Module):
    """A map's edges and regions, and where its places lie among the features and actions. It has no weights."""

    global_columns: Tensor  # The features that describe the game as a whole.
    place_columns: Tensor
    fixed: Tensor  # What never changes about each place.
    action_outputs: Tensor  # Which of the network's outputs scores each action.
    edge_sources: Tensor  # With `edge_targets`: both directions of each border.
    edge_targets: Tensor
    regions: Tensor
    shares: Tensor  # Each place's share of its region.

    def __init__(self, game: Game, inputs: int) -> None:
        """`inputs` is the length of an observation: the game's features, and then any of the user's."""
        super().__init__()
        graph = game.graph()
        assert graph is not None
        self.inputs, self.size, self.chosen = inputs, len(graph.borders), list(graph.chosen)
        degrees, (kind, place) = [len(others) for others in graph.borders], graph.picks.T
        _, regions, members = np.unique(graph.regions, return_inverse=True, return_counts=True)
        self.region_count = len(members)
        arrays = {
            "global_columns": np.array([*graph.whole, *range(game.features(sample_view(game)).shape[1], inputs)]),
            "place_columns": np.where(graph.places == NONE, inputs, graph.places).T.ravel(),
            "fixed": graph.fixed.astype(np.float32).T,
            "action_outputs": np.where(place == NONE, kind, graph.kinds[0] + kind * self.size + place),
            "edge_sources": np.array([other for others in graph.borders for other in others], np.int64),
            "edge_targets": np.arange(self.size).repeat(degrees),
            "regions": regions,
            "shares": (1 / members[regions]).astype(np.float32),
        }
        for name, array in arrays.items():
            self.register_buffer(name, torch.tensor(array), persistent=False)
        self._edges = message_passing.Edges(np.cumsum([0, *degrees]), arrays["edge_sources"], regions, arrays["shares"])

    def read(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Split (games, inputs) observations into (n, games) global features and (m, places, games) of the places."""
        columns = torch.cat([observations.T, torch.zeros_like(observations.T[:1])])
        places = columns.index_select(0, self.place_columns).unflatten(0, (-1, self.size))
        fixed = self.fixed.unsqueeze(2).expand(-1, -1, observations.shape[0])
        return columns.index_select(0, self.global_columns), torch.cat([places, fixed])

    def scores(self, global_outputs: Tensor, place_outputs: Tensor) -> Tensor:
        """(games, actions), from the (kinds, games) global outputs and the places' (kinds, places, games)."""
        return torch.cat([global_outputs, place_outputs.flatten(0, 1)]).index_select(0, self.action_outputs).T

    def pass_messages(
        self, hidden: Tensor, weight: Tensor, global_bias: Tensor, pools: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Update each place from itself, its neighbours, its region, and the (channels, games) `global_bias`.

        Returns the new hidden states, and their sums under each of the (pools, places, games) weights.
        """
        if hidden.is_cpu and not torch.compiler.is_exporting():
            return message_passing.MessagePassing.apply(hidden, weight, global_bias, pools, self._edges)
        return self.pass_messages_plainly(hidden, weight, global_bias, pools)

    def pass_messages_plainly(
        self, hidden: Tensor, weight: Tensor, global_bias: Tensor, pools: Tensor
    ) -> tuple[Tensor, Tensor]:
        width, local = hidden.shape[0], message_passing.local_channels(hidden.shape[0])
        own, to_neighbours, to_region = on_each_place(weight, hidden).float().split([width, local, width - local])
        from_neighbours = _scatter_sum(to_neighbours.index_select(1, self.edge_sources), self.edge_targets, self.size)
        region_means = _scatter_sum(to_region * self.shares.unsqueeze(1), self.regions, self.region_count)
        received = from_neighbours * float(message_passing.EDGE_WEIGHT), region_means.index_select(1, self.regions)
        aggregated = own + torch.cat(received) + global_bias.unsqueeze(1)
        normalised = aggregated * (aggregated.square().mean(0) + float(message_passing.EPSILON)).rsqrt()  # RMSNorm.
        hidden = hidden + nn.functional.silu(normalised)
        return hidden, (pools.unsqueeze(1) * hidden).sum(2)


def on_each_place(weight: Tensor, places: Tensor) -> Tensor:
    """Apply a linear map to the channels of (channels, places, games)."""
    return (weight @ places.flatten(1)).unflatten(1, (places.shape[1], -1))


def _scatter_sum(parts: Tensor, targets: Tensor, count: int) -> Tensor:
    total = parts.new_zeros(parts.shape[0], count, parts.shape[2])
    return total.scatter_add(1, targets[None, :, None].expand_as(parts), parts)
