"""One map as the graph network reads it, in plain torch, which runs on any device and can be exported.

Hidden states are (games, places, channels). On the CPU, fast/packed_graphs.py does the same for games on any maps.
"""

import numpy as np
import torch
from torch import Tensor, nn

from agents.nets.categorical import masked
from agents.nets.fast.graph_kernels import EDGE_WEIGHT, EPSILON, Tables, local_channels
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

    def __init__(self, game: Game, inputs: int, form: str | None) -> None:
        """`inputs` is the length of an observation of that `form`: the game's features, and then any others."""
        super().__init__()
        graph = game.graph()
        assert graph is not None
        graph = graph.of_form(form)
        others = np.setdiff1d(np.arange(game.features(sample_view(game)).shape[1], inputs), graph.places)
        self.inputs, self.size, self.chosen = inputs, len(graph.borders), list(graph.chosen)
        degrees, (kind, place) = [len(others) for others in graph.borders], graph.picks.T
        _, regions, members = np.unique(graph.regions, return_inverse=True, return_counts=True)
        self.region_count = len(members)
        self.tables = tables = Tables(
            firsts=np.array([0, self.size]),
            global_columns=np.array([[*graph.whole, *others]]),
            picks=np.array([graph.picks], np.int64),
            place_columns=np.array(graph.places, np.int64, order="C"),
            fixed=np.array(graph.fixed, np.float32, order="C"),
            edge_firsts=np.cumsum([0, *degrees]),
            neighbours=np.array([other for others in graph.borders for other in others], np.int64),
            regions=regions,
            shares=(1 / members[regions]).astype(np.float32),
        )
        arrays = {
            "global_columns": tables.global_columns[0],
            "place_columns": np.where(graph.places == NONE, inputs, graph.places).ravel(),
            "fixed": tables.fixed,
            "action_outputs": np.where(place == NONE, kind, graph.kinds[0] + place * graph.kinds[1] + kind),
            "edge_sources": tables.neighbours,
            "edge_targets": np.arange(self.size).repeat(degrees),
            "regions": regions,
            "shares": tables.shares,
        }
        for name, array in arrays.items():
            self.register_buffer(name, torch.tensor(array), persistent=False)

    def read(self, observations: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Split (games, inputs) observations into the global features, the places' features, and the pools.

        The pools are the weights with which the global state reads the places: their mean, and each that the move
        under way has picked.
        """
        columns = torch.cat([observations, torch.zeros_like(observations[:, :1])], dim=1)
        places = columns.index_select(1, self.place_columns).unflatten(1, (self.size, -1))
        pools = torch.cat([torch.full_like(places[..., :1], 1 / self.size), places[..., self.chosen]], dim=2)
        fixed = self.fixed.expand(observations.shape[0], -1, -1)
        return columns.index_select(1, self.global_columns), torch.cat([places, fixed], dim=2), pools

    def pass_messages(
        self, hidden: Tensor, layer: nn.Linear, global_bias: Tensor, pools: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Update each place from itself, its neighbours, its region, and the (games, channels) `global_bias`.

        Returns the new hidden states, and their sums under each of the pools, as (games, pools * channels).
        """
        width, local = hidden.shape[2], local_channels(hidden.shape[2])
        own, to_neighbours, to_region = layer(hidden).float().split([width, local, width - local], dim=2)
        from_neighbours = _scatter_sum(to_neighbours.index_select(1, self.edge_sources), self.edge_targets, self.size)
        region_means = _scatter_sum(to_region * self.shares.unsqueeze(1), self.regions, self.region_count)
        received = from_neighbours * float(EDGE_WEIGHT), region_means.index_select(1, self.regions)
        aggregated = own + torch.cat(received, dim=2) + global_bias.unsqueeze(1)
        normalised = aggregated * (aggregated.square().mean(2, keepdim=True) + float(EPSILON)).rsqrt()  # RMSNorm.
        hidden = hidden + nn.functional.silu(normalised)
        return hidden, (pools.unsqueeze(3) * hidden.unsqueeze(2)).sum(1).flatten(1)

    def scores(self, global_outputs: Tensor, place_outputs: Tensor, masks: Tensor | None) -> Tensor:
        """The masked (games, actions) outputs, from those of the global state and of the places."""
        outputs = torch.cat([global_outputs, place_outputs.flatten(1)], dim=1)
        return masked(outputs.index_select(1, self.action_outputs), masks)


def _scatter_sum(parts: Tensor, targets: Tensor, count: int) -> Tensor:
    total = parts.new_zeros(parts.shape[0], count, parts.shape[2])
    return total.scatter_add(1, targets[None, :, None].expand_as(parts), parts)
