"""A message-passing network whose weights fit every map of a game."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from agents.config.sections import NetworkConfig
from agents.nets.categorical import masked
from agents.nets.fast import Rows
from agents.nets.fast.either import activated, joined, linear
from agents.nets.fast.graph_kernels import Tables, local_channels
from agents.nets.fast.packed_graphs import PackedGraphs, joined_tables
from agents.nets.network import Network, start_near_zero
from agents.nets.wiring import Wiring
from general_env.game import Game

Graphs = Wiring | PackedGraphs

_CPU = torch.device("cpu")
_PLACES_A_PASS = 16384  # Over all its games. More would fall out of the processor's cache.
_GLOBAL_WIDTH = 3  # As a multiple of a place's width.


class GraphNetwork(Network):
    """A graph network with a global state (Battaglia et al., 2018), in which the map's places are the nodes.

    Each place scores the actions that pick it. The global state scores the other actions, and gives the values.
    """

    def __init__(self, inputs: int, game: Game, config: NetworkConfig, valued_seats: int, form: str | None) -> None:
        """The `inputs` that describe no place in an observation of that `form` go to the global state."""
        super().__init__()
        graph, width, global_width = game.graph(), config.width, _GLOBAL_WIDTH * config.width
        assert graph is not None
        self.wiring = Wiring(game, inputs, form)
        self.valued_seats, self.value_limit = valued_seats, game.reward_scale
        self.global_embedding = nn.Linear(len(self.wiring.global_columns), global_width)
        self.place_embedding = nn.Linear(graph.of_form(form).places.shape[1] + graph.fixed.shape[1], width, bias=False)
        self.rounds = nn.ModuleList(_Round(width, global_width, 1 + len(graph.chosen)) for _ in range(config.depth))
        self.actions = nn.Linear(global_width, graph.kinds[0])
        self.picks = nn.Linear(width, graph.kinds[1], bias=False)
        self.value = nn.Linear(global_width, game.player_counts[-1])
        start_near_zero(self.actions, self.picks, self.value)

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        if self.may_use_kernels(observations) and self._has_both_kinds_of_message():
            needs_torch = torch.is_grad_enabled() or self.compute.dtype != torch.float32
            outputs, values = map(torch.as_tensor, self._by_kernels(observations.float().numpy(), masks, needs_torch))
        else:
            outputs, values = self._plainly(observations.float(), masks)
        return outputs, self.value_limit * values[:, : self.valued_seats].tanh()

    def logits(self, observations: np.ndarray, masks: np.ndarray | None) -> np.ndarray:
        if self.may_take_arrays() and self._has_both_kinds_of_message():
            return self._by_kernels(np.asarray(observations, np.float32), masks, needs_torch=False)[0]
        return super().logits(observations, masks)

    def hidden_matrices(self) -> list[Tensor]:
        in_rounds = [parameter for parameter in self.rounds.parameters() if parameter.ndim == 2]
        return [self.global_embedding.weight, self.place_embedding.weight, *in_rounds]

    def _has_both_kinds_of_message(self) -> bool:
        width = self.picks.in_features
        return local_channels(width) < width

    def _maps_of(self, observations: np.ndarray) -> tuple[Tables, np.ndarray]:
        """The maps, and which of them each game is on."""
        return self.wiring.tables, np.zeros(len(observations), np.int64)

    def _plainly(self, observations: Tensor, masks: Tensor | None) -> tuple[Tensor, Tensor]:
        with self.compute.autocast(observations.device):
            states = self._trunk(self.wiring, observations)
        return self._heads(self.wiring, *states, masks)

    @np.errstate(all="ignore")  # A run that diverges is stopped by the trainer.
    def _by_kernels(self, observations: np.ndarray, masks: Rows, needs_torch: bool) -> tuple[Rows, Rows]:
        """In as many passes as keep the work within the processor's cache."""
        tables, maps = self._maps_of(observations)
        places = len(maps) * len(tables.regions) // len(tables.global_columns)
        games, outputs, values = -(-len(maps) // -(-places // _PLACES_A_PASS)), [], []
        for start in range(0, len(maps), games):
            rows = slice(start, start + games)
            graphs = PackedGraphs(tables, maps[rows], self.wiring.chosen, needs_torch)
            with self.compute.autocast(_CPU):
                states = self._trunk(graphs, observations[rows])
            own_outputs, own_values = self._heads(graphs, *states, None if masks is None else masks[rows])
            outputs.append(own_outputs)
            values.append(own_values)
        return joined(outputs, 0), joined(values, 0)

    def _trunk(self, graphs: Graphs, observations: Rows) -> tuple[Rows, Rows]:
        """The global state and the places' hidden states, after all rounds."""
        global_features, place_features, pools = graphs.read(observations)
        global_state = activated(linear(self.global_embedding, global_features))
        hidden = linear(self.place_embedding, place_features)
        for one_round in self.rounds:
            global_state, hidden = one_round(graphs, global_state, hidden, pools)
        return global_state, hidden

    def _heads(self, graphs: Graphs, global_state: Rows, hidden: Rows, masks: Rows) -> tuple[Rows, Rows]:
        outputs = graphs.scores(linear(self.actions, global_state), linear(self.picks, hidden), masks)
        return outputs, linear(self.value, global_state)


class MixedGraphNetwork(GraphNetwork):
    """The same weights on several maps at once. Observations are padded to one length, and end with a map's number."""

    def __init__(
        self,
        inputs: int,
        game: Game,
        config: NetworkConfig,
        seats: int,
        form: str | None,
        wiring_of: Callable[[int], Wiring],
        actions: int,
    ) -> None:
        """`wiring_of` gives a map by its number, and `actions` is the length to which the outputs are padded."""
        super().__init__(inputs, game, config, seats, form)
        self._wiring_of, self._padded_actions = wiring_of, actions
        self._last_tables: tuple[list[int], Tables] = [], self.wiring.tables

    def _maps_of(self, observations: np.ndarray) -> tuple[Tables, np.ndarray]:
        distinct, maps = np.unique(observations[:, -1].astype(np.int64), return_inverse=True)
        if (numbers := distinct.tolist()) != self._last_tables[0]:
            each = [self._wiring_of(number).tables for number in numbers]
            self._last_tables = numbers, joined_tables(each, self._padded_actions)
        return self._last_tables[1], maps

    def _plainly(self, observations: Tensor, masks: Tensor | None) -> tuple[Tensor, Tensor]:
        numbers, order = observations[:, -1].long().sort(stable=True)
        numbers, counts = numbers.unique_consecutive(return_counts=True)
        outputs, values = [], []
        for number, rows in zip(numbers.tolist(), order.split(counts.tolist()), strict=True):
            wiring = self._wiring_of(number)
            with self.compute.autocast(observations.device):
                states = self._trunk(wiring, observations[rows, : wiring.inputs])
            own_outputs, own_values = self._heads(wiring, *states, None)
            outputs.append(nn.functional.pad(own_outputs, (0, self._padded_actions - own_outputs.shape[1])))
            values.append(own_values)
        unsorted = order.argsort()
        return masked(torch.cat(outputs)[unsorted], masks), torch.cat(values)[unsorted]


class _Round(nn.Module):
    """One round of message passing, with residual connections around both the places and the global state."""

    def __init__(self, width: int, global_width: int, pools: int) -> None:
        super().__init__()
        self.global_bias = nn.Linear(global_width, width)
        self.messages = nn.Linear(width, 2 * width, bias=False)
        self.global_update = nn.Linear(global_width + pools * width, global_width)

    def forward(self, graphs: Graphs, global_state: Rows, hidden: Rows, pools: Rows) -> tuple[Rows, Rows]:
        global_bias = linear(self.global_bias, global_state)
        hidden, pooled = graphs.pass_messages(hidden, self.messages, global_bias, pools)
        update = linear(self.global_update, joined([global_state, pooled], 1))
        return global_state + activated(update), hidden
