"""A message-passing network whose weights fit every map of a game."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from agents.config.sections import NetworkConfig
from agents.nets.categorical import masked
from agents.nets.network import Network, start_near_zero
from agents.nets.wiring import Wiring, on_each_place
from general_env.game import Game

_PLACES_A_PASS = 8192  # Over all its games. More would fall out of the processor's cache.
_GLOBAL_WIDTH = 3  # As a multiple of a place's width.


class GraphNetwork(Network):
    """A graph network with a global state (Battaglia et al., 2018), in which the map's places are the nodes.

    Each place scores the actions that pick it. The global state scores the other actions, and gives the values.
    """

    def __init__(self, inputs: int, game: Game, config: NetworkConfig, valued_seats: int) -> None:
        """`inputs` beyond the game's own features go to the global state."""
        super().__init__()
        graph, width, global_width = game.graph(), config.width, _GLOBAL_WIDTH * config.width
        assert graph is not None
        self.wiring = Wiring(game, inputs)
        self.valued_seats, self.value_limit = valued_seats, game.reward_scale
        self.global_embedding = nn.Linear(len(self.wiring.global_columns), global_width)
        self.place_embedding = nn.Linear(graph.places.shape[1] + graph.fixed.shape[1], width, bias=False)
        self.rounds = nn.ModuleList(_Round(width, global_width, 1 + len(graph.chosen)) for _ in range(config.depth))
        self.actions = nn.Linear(global_width, graph.kinds[0])
        self.picks = nn.Linear(width, graph.kinds[1], bias=False)
        self.value = nn.Linear(global_width, game.player_counts[-1])
        start_near_zero(self.actions, self.picks, self.value)

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        run = self._one_pass if torch.compiler.is_exporting() else self._in_passes
        outputs, values = run(self.wiring, observations.float())
        return masked(outputs, masks), values

    def hidden_matrices(self) -> list[Tensor]:
        in_rounds = [parameter for parameter in self.rounds.parameters() if parameter.ndim == 2]
        return [self.global_embedding.weight, self.place_embedding.weight, *in_rounds]

    def _in_passes(self, wiring: Wiring, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The outputs and values on one map, in as many passes as keep the CPU's work within its cache."""
        passes = -(-len(observations) * wiring.size // _PLACES_A_PASS) if observations.is_cpu else 1
        if passes <= 1:
            return self._one_pass(wiring, observations)
        games = 32 * -(-len(observations) // (32 * passes))  # A multiple of the processor's vector length.
        outputs, values = zip(*(self._one_pass(wiring, part) for part in observations.split(games)), strict=True)
        return torch.cat(outputs), torch.cat(values)

    def _one_pass(self, wiring: Wiring, observations: Tensor) -> tuple[Tensor, Tensor]:
        global_features, place_features = wiring.read(observations)
        # The global state reads the mean place, and those that the move under way has picked.
        pools = torch.cat([torch.full_like(place_features[:1], 1 / wiring.size), place_features[wiring.chosen]])
        with self.compute.autocast(observations.device):
            global_state = _activated(self.global_embedding(global_features.T))
            hidden = on_each_place(self.place_embedding.weight, place_features).float()
            for one_round in self.rounds:
                global_state, hidden = one_round(wiring, global_state, hidden, pools)
        outputs = wiring.scores(self.actions(global_state).T, on_each_place(self.picks.weight, hidden))
        return outputs, self.value_limit * self.value(global_state)[:, : self.valued_seats].tanh()


class MixedGraphNetwork(GraphNetwork):
    """The same weights on several maps at once. Observations are padded to one length, and end with a map's number."""

    def __init__(
        self,
        inputs: int,
        game: Game,
        config: NetworkConfig,
        seats: int,
        wiring_of: Callable[[int], Wiring],
        actions: int,
    ) -> None:
        """`wiring_of` gives a map by its number, and `actions` is the length to which the outputs are padded."""
        super().__init__(inputs, game, config, seats)
        self._wiring_of, self._padded_actions = wiring_of, actions

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        numbers, order = observations[:, -1].long().sort(stable=True)
        numbers, counts = numbers.unique_consecutive(return_counts=True)
        outputs, values = [], []
        for number, rows in zip(numbers.tolist(), order.split(counts.tolist()), strict=True):
            wiring = self._wiring_of(number)
            own_outputs, own_values = self._in_passes(wiring, observations[:, : wiring.inputs].index_select(0, rows))
            outputs.append(nn.functional.pad(own_outputs, (0, self._padded_actions - own_outputs.shape[1])))
            values.append(own_values)
        unsorted = order.argsort()
        return masked(torch.cat(outputs).index_select(0, unsorted), masks), torch.cat(values).index_select(0, unsorted)


class _Round(nn.Module):
    """One round of message passing, with residual connections around both the places and the global state."""

    def __init__(self, width: int, global_width: int, pools: int) -> None:
        super().__init__()
        self.global_bias = nn.Linear(global_width, width)
        self.messages = nn.Linear(width, 2 * width, bias=False)
        self.global_update = nn.Linear(global_width + pools * width, global_width)

    def forward(self, wiring: Wiring, global_state: Tensor, hidden: Tensor, pools: Tensor) -> tuple[Tensor, Tensor]:
        global_bias = self.global_bias(global_state).float().T
        hidden, pooled = wiring.pass_messages(hidden, self.messages.weight, global_bias, pools)
        update = self.global_update(torch.cat([global_state, pooled.flatten(0, 1).T], dim=1))
        return global_state + _activated(update), hidden


def _activated(rows: Tensor) -> Tensor:
    return nn.functional.silu(nn.functional.layer_norm(rows.float(), rows.shape[1:]))
