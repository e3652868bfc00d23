"""A network whose weights fit every map of a game. All places share them, and hear from their neighbours in rounds."""

import torch
from torch import nn

from agents.learning.wiring import Wiring, on_each_place
from agents.runs.sections import NetworkConfig
from general_env.game import Game
from general_env.observations import sample_view

_PLACES_A_PASS = 8192  # Over all its games. More would fall out of the processor's cache.
_WHOLE = 3  # How many times as wide as a place the whole is.


class GraphNetwork(nn.Module):
    def __init__(self, inputs: int | None, game: Game, config: NetworkConfig, valued_seats: int) -> None:
        """`inputs` beyond the game's own features go to the whole."""
        super().__init__()
        graph, width, wide = game.graph(), config.width, _WHOLE * config.width
        assert graph is not None
        self.wirings = nn.ModuleList([wiring := wiring_for(game, inputs)])
        self.valued_seats, self.value_limit = valued_seats, game.reward_scale
        self.whole = nn.Linear(len(wiring.whole), wide)
        self.places = nn.Linear(graph.places.shape[1] + graph.fixed.shape[1], width, bias=False)
        self.rounds = nn.ModuleList(_Round(width, wide, 1 + len(graph.chosen)) for _ in range(config.depth))
        self.actions, self.picks = nn.Linear(wide, graph.kinds[0]), nn.Linear(width, graph.kinds[1], bias=False)
        self.value = nn.Linear(wide, game.player_counts[-1])
        with torch.no_grad():  # Start with every action about as likely as the next.
            for parameter in (*self.actions.parameters(), *self.picks.parameters(), *self.value.parameters()):
                parameter.mul_(0.01)

    def forward(self, vectors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """As `Network.forward`."""
        wiring, vectors = self.wirings[0], vectors.float()
        assert isinstance(wiring, Wiring)
        return self._on(wiring, vectors) if torch.compiler.is_exporting() else self.in_passes(wiring, vectors)

    def in_passes(self, wiring: Wiring, vectors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        passes = -(-len(vectors) * wiring.size // _PLACES_A_PASS) if vectors.is_cpu else 1
        if passes <= 1:
            return self._on(wiring, vectors)
        games = 32 * -(-len(vectors) // (32 * passes))  # Whole vectors of the processor's.
        outputs, values = zip(*(self._on(wiring, part) for part in vectors.split(games)), strict=True)
        return torch.cat(outputs), torch.cat(values)

    def _on(self, wiring: Wiring, vectors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        whole, places = wiring.read(vectors)
        pools = torch.cat([torch.full_like(places[:1], 1 / wiring.size), places[wiring.chosen]])
        whole, hidden = _activated(self.whole(whole.T)), on_each_place(self.places.weight, places)
        for one in self.rounds:
            whole, hidden = one(wiring, whole, hidden, pools)
        outputs = wiring.scores(self.actions(whole).T, on_each_place(self.picks.weight, hidden))
        return outputs, self.value_limit * self.value(whole)[:, : self.valued_seats].tanh()

    def matrices(self) -> list[torch.Tensor]:
        return [self.whole.weight, self.places.weight, *(one for one in self.rounds.parameters() if one.ndim == 2)]


class MixedGraphNetwork(GraphNetwork):
    """For several maps at once. Rows are padded to one length, and end with the number of their wiring."""

    def __init__(self, actions: int, game: Game, config: NetworkConfig, valued_seats: int) -> None:
        super().__init__(None, game, config, valued_seats)
        self._actions = actions

    def play_on(self, games: list[Game]) -> None:
        self.wirings = nn.ModuleList(wiring_for(game) for game in games).to(self.value.weight.device)

    def forward(self, vectors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        numbers = vectors[:, -1].long()
        order, outputs, values = numbers.argsort(stable=True), [], []
        for wiring, rows in zip(self.wirings, order.split(numbers.bincount().tolist()), strict=False):
            assert isinstance(wiring, Wiring)
            if len(rows):
                scores, worth = self.in_passes(wiring, vectors[:, : wiring.inputs].index_select(0, rows))
                outputs.append(nn.functional.pad(scores, (0, self._actions - scores.shape[1])))
                values.append(worth)
        return torch.cat(outputs).index_select(0, back := order.argsort()), torch.cat(values).index_select(0, back)


def wiring_for(game: Game, inputs: int | None = None) -> Wiring:
    graph, own = game.graph(), game.features(sample_view(game)).shape[1]
    assert graph is not None
    return Wiring(graph, inputs or own, range(own, inputs or own))


class _Round(nn.Module):
    def __init__(self, width: int, wide: int, pools: int) -> None:
        super().__init__()
        self.news, self.said = nn.Linear(wide, width), nn.Linear(width, 2 * width, bias=False)
        self.summary = nn.Linear(wide + pools * width, wide)

    def forward(
        self, wiring: Wiring, whole: torch.Tensor, hidden: torch.Tensor, pools: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        hidden, pooled = wiring.mix(hidden, self.said.weight, self.news(whole).T, pools)
        return whole + _activated(self.summary(torch.cat([whole, pooled.flatten(0, 1).T], dim=1))), hidden


def _activated(rows: torch.Tensor) -> torch.Tensor:
    return nn.functional.silu(nn.functional.layer_norm(rows, rows.shape[1:]))
