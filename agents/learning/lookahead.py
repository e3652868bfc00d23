"""Fitted value iteration on the positions between turns of a dice game. It is model-based: it knows the dice's odds."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from agents.config.sections import LookaheadConfig
from agents.learning.algorithm import Algorithm
from agents.learning.positions import Positions
from agents.learning.rollout import Rollout
from agents.lookahead.agent import LookaheadAgent
from agents.lookahead.card_features import card_features
from agents.lookahead.column_stakes import boxes_left, prospects, shares_of_the_stakes
from agents.lookahead.network import Cards, ValueNetwork, pairs_of, usual_spread, winning_chances
from agents.lookahead.outlook import Outlook, Scorecards, distinct_cards
from agents.nets.network import Network, start_near_zero
from general_env.agent import best_legal
from general_env.game import view_of
from general_env.games.dice.actions import FIRST_RECORD
from general_env.games.dice.endings import moments_of
from general_env.games.dice.game import DiceGame

_LEAST_CHANCE = 1e-6
_SHARE_FAR_APART = 0.25


class Layers(Network):
    """The weights of a `ValueNetwork`."""

    def __init__(self, shapes: dict[str, tuple[int, int]]) -> None:
        super().__init__()
        for name in dict.fromkeys(name.partition(".")[0] for name in shapes):
            mlp = nn.ModuleList(nn.Linear(*sizes) for layer, sizes in shapes.items() if layer.startswith(name))
            start_near_zero(mlp[-1])
            self.add_module(name, mlp)

    def hidden_matrices(self) -> list[Tensor]:
        return [layer.weight for mlp in self.children() for layer in list(mlp.children())[:-1]]  # type: ignore[misc]


class Lookahead(Algorithm):
    """Learns what a position is worth between turns. Its target is the exact value of the next turn, by the network.

    So no target holds any luck. The games only supply lifelike cards, and are played for points. For the chances, it
    takes some of a game's cards to a table of their own, and tries them with several leads.
    """

    game: DiceGame
    settings: LookaheadConfig
    network: Layers

    def make_network(self) -> nn.Module:
        return Layers(ValueNetwork.shapes(self.game, self.config))

    def make_agent(self) -> LookaheadAgent:
        return LookaheadAgent(self._on_arrays())

    def setup(self) -> None:
        self.turn_values = np.zeros((0, moments_of(self.game).first_hand), np.float32)  # Of each game's turn under way.
        self.new_cards: list[np.ndarray] = []  # The summaries of the turns that began in this rollout.
        self.samples: dict[int, list[np.ndarray]] = {}  # By the number of seats: the newest positions, and targets.

    def act(self, positions: Positions) -> np.ndarray:
        view, masks, moments = positions.view, positions.masks.numpy(force=True), moments_of(self.game)
        begins = view["roll"][:, 0] == 1
        if len(self.turn_values) != len(masks):
            self.turn_values, begins[:] = np.zeros((len(masks), moments.first_hand), np.float32), True
        if begins.any():
            cards = Scorecards.of(self.game, view_of(view, begins)).summaries
            self.turn_values[begins] = values = self.make_agent().whole_turns(cards[:, 0])
            self._keep(1, cards[:, 0], values[:, moments.start] / np.float32(self.game.unit))
            self.new_cards.append(cards)
        values = np.take_along_axis(self.turn_values, moments.after_actions(view, may_win=False), axis=1)
        actions = best_legal(values, masks)
        explores = (actions >= FIRST_RECORD) & (self.rng.random(len(masks)) < self.settings.epsilon)
        records = masks[:, FIRST_RECORD:]
        any_box = FIRST_RECORD + (self.rng.random(records.shape) * records).argmax(axis=1)
        return np.where(explores, any_box, actions)

    def update(self, rollout: Rollout) -> None:
        tables = self._table_sizes()
        if self.new_cards:
            cards, self.new_cards = np.concatenate(self.new_cards), []
            for seats in tables:
                self._add_chances(cards[: max(len(cards) // self._cost(seats), 1)], seats)
        network = ValueNetwork(self.game, dict(self.network.named_parameters()), self.config.network.layer_norm)
        loss = points_loss = self._points_loss(network)
        self.record("train/value_loss", points_loss)
        for seats in tables:
            if seats in self.samples:
                loss = loss + self._chances_loss(network, seats) / (seats - 1)
        self.descend(loss)

    def _table_sizes(self) -> list[int]:
        """Each update takes tables of two, and either those of three or those of one larger size, each in its turn."""
        players, (turn, is_odd) = self.game.players, divmod(self.steps // self.config.steps_per_update, 2)
        larger = 4 + turn % (players - 3) if is_odd and players > 3 else 3
        return [seats for seats in (2, larger) if seats <= players]

    def _cost(self, seats: int) -> int:
        """Larger tables take longer, and get that many times fewer samples. So do leads that need a pass each."""
        return math.comb(seats, 2) * (self.settings.leads if self.game.stakes else 1) or 1

    def _keep(self, seats: int, *columns: np.ndarray) -> None:
        turns_to_wait = self.game.players - 3 if seats > 3 else 1
        most = max(self.settings.replay_size // self._cost(seats) // turns_to_wait, 1)
        old = self.samples.get(seats) or [column[:0] for column in columns]
        self.samples[seats] = [np.concatenate(pair)[-most:] for pair in zip(old, columns, strict=True)]

    def _draw(self, seats: int, size: int) -> list[np.ndarray]:
        rows = self.rng.integers(len(self.samples[seats][0]), size=size)
        return [column[rows] for column in self.samples[seats]]

    def _add_chances(self, cards: np.ndarray, seats: int) -> None:
        """Work out the targets of the movers' turns against some of their rivals, who keep their order."""
        network, rivals = self._on_arrays(), cards[:, 1:]
        drawn = np.sort(self.rng.random(rivals.shape[:2]).argsort(axis=1)[:, : seats - 1], axis=1)
        summaries = np.hstack([cards[:, :1], np.take_along_axis(rivals, drawn[..., np.newaxis], axis=1)])
        totals = self._draw_totals(network, summaries)
        start = np.full((len(cards), 1), moments_of(self.game).start)
        targets = Outlook(network, Scorecards(summaries, totals)).chances(start)[..., 0].clip(0, 1)
        as_rows = np.moveaxis(totals, 0, 2), targets.transpose(2, 0, 1)  # Both begin with (games, seats, leads).
        self._keep(seats, summaries, *(part.astype(np.float32) for part in as_rows))

    def _draw_totals(self, network: ValueNetwork, summaries: np.ndarray) -> np.ndarray:
        """(leads, games, seats, races): totals that mostly leave a race open, and sometimes put the seats far apart."""
        game, by_race = self.game, (*summaries.shape[:2], -1)
        cards = network.cards(card_features(game, summaries.reshape(-1, game.columns)))
        left, to_come, scales = len(game.boxes) * cards.features[:, :1], game.unit * cards.to_come, np.ones(1)
        if game.stakes:
            left, to_come = boxes_left(game, cards.features), prospects(network, cards.features)
            scales = game.multipliers
        left, to_come = left.reshape(by_race).mean(axis=1, keepdims=True), to_come.reshape(by_race)
        is_far = self.rng.random((self.settings.leads, *left.shape)) < _SHARE_FAR_APART
        spreads = usual_spread(game, np.where(is_far, 2 * len(game.boxes) / len(scales), left + 0.5))
        expected_scores = spreads * self.rng.logistic(0, 0.6, (self.settings.leads, *to_come.shape))
        return np.round((expected_scores - to_come) / scales.mean()) * scales

    def _points_loss(self, network: ValueNetwork) -> Tensor:
        size = self.settings.batch_size if self.game.players == 1 else (self.settings.batch_size + 1) // 2
        summaries, targets = self._draw(1, size)
        to_come = network.cards(self._tensor(card_features(self.game, summaries))).to_come[:, 0]
        return nn.functional.mse_loss(to_come, self._tensor(targets))

    def _chances_loss(self, network: ValueNetwork, seats: int) -> Tensor:
        """The Kullback-Leibler divergence of the seats' chances from their targets."""
        size = max(self.settings.batch_size // self._cost(seats), 1)
        summaries, totals, targets = self._draw(seats, size)
        predicted = self._shares_of_the_stakes if self.game.stakes else self._winning_chances
        chances = predicted(network, summaries, totals)
        wanted = self._tensor(targets.transpose(2, 1, 0))
        loss = (wanted * ((wanted + _LEAST_CHANCE) / (chances + _LEAST_CHANCE)).log()).sum(1).mean()
        self.record(f"train/chances_loss/{seats}", loss)
        return loss

    def _winning_chances(self, network: ValueNetwork, summaries: np.ndarray, totals: np.ndarray) -> Tensor:
        """(leads, seats, samples), from what `_add_chances` keeps."""
        size, seats, _ = summaries.shape
        distinct, places = distinct_cards(summaries.reshape(size * seats, -1))
        cards, places = self._on_arrays().cards(card_features(self.game, distinct)), places.reshape(size, seats)
        sooner, later = pairs_of(seats)
        ones, others = (Cards(*map(self._tensor, cards.at(places[:, side].T.ravel()))) for side in (sooner, later))
        curves = network.curves(ones, others, seats)
        leads = (totals[:, sooner] - totals[:, later])[..., 0].transpose(2, 1, 0).reshape(self.settings.leads, -1)
        return winning_chances(curves.ahead(None, leads).reshape(len(leads), -1, size), curves.blends, seats)

    def _shares_of_the_stakes(self, network: ValueNetwork, summaries: np.ndarray, totals: np.ndarray) -> Tensor:
        """The same where the columns are won apart."""
        size, seats, leads, columns = totals.shape
        features = card_features(self.game, summaries.swapaxes(0, 1).reshape(-1, columns)).reshape(seats, size, -1)
        by_seat = totals.transpose(1, 2, 0, 3).reshape(seats, leads * size, columns)
        shares = shares_of_the_stakes(network, self._tensor(np.tile(features, (1, leads, 1))), by_seat)
        return shares.reshape(seats, leads, size).swapaxes(0, 1).clamp(min=0)

    def _on_arrays(self) -> ValueNetwork:
        weights = {name: weight.numpy(force=True) for name, weight in self.network.named_parameters()}
        return ValueNetwork(self.game, weights, self.config.network.layer_norm)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.device)
