"""The lookahead's network, as functions of its weights. With arrays they play, and with tensors they train.

It has two MLPs. `points` reads a card, and gives the points still to come if that is played for points. `curves` reads
two cards, and gives a curve: the chance that the one who moves sooner ends ahead, as a function of the lead. A curve
is a mixture of logistic steps, so it never falls, and one pass serves all the points that a box can take.

Where the columns are won apart, `columns` stands in place of `curves`. It reads two cards with the lead in each column,
and gives each column's chance. column_stakes.py has that part.
"""

import functools
import itertools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from agents.config.schema import Config
from agents.lookahead.arrays import library_of, like, softmax
from agents.lookahead.card_features import card_features, of_each_column
from agents.nets.fast import Rows, layers
from general_env.games.dice.game import DiceGame

Weights = Mapping[str, Rows]

_STEPS = 8  # Of a curve.
_NEAR = 60
NORMS = 3  # See `Curves.blends`.
USUAL_BOX = 0.55  # Points that a box is worth, in the game's units.
LEAD_FEATURES = 6  # Of each column that is won apart.
_USUAL_SPREAD = 0.35  # Of the lead for each open box, likewise.
_FIRST_CENTRES = np.linspace(-1.5, 1.5, _STEPS, dtype=np.float32)[:, np.newaxis]
_FIRST_LOG_SLOPE = 0.7
_LEAST_CHANCE = 1e-7


class Cards(NamedTuple):
    """Scorecards as the network reads them."""

    features: Rows  # (cards, features)
    to_come: Rows  # (cards, 1): the points still to come, in the game's units.

    def at(self, indices: np.ndarray) -> "Cards":
        return Cards(self.features[indices], self.to_come[indices])


class Curves(NamedTuple):
    """One curve for each pair of cards. The pairs are the last axis."""

    shares: Rows  # (steps, pairs): each step's height. They add up to 1.
    centres: Rows  # (steps, pairs): the lead at which it rises, in points.
    slopes: Rows  # (steps, pairs)
    ripples: Rows  # (leads, pairs): what is added to the logit at each lead from -_NEAR to _NEAR.
    blends: Rows  # (norms, either seat, pairs): how this rival's threat combines with others. See `winning_chances`.

    def ahead(self, pairs: np.ndarray | None, leads: np.ndarray) -> Rows:
        """(variants, items): the chance to end ahead at (variants, items) leads, each on its one of the `pairs`.

        Without `pairs`, the items are the curves in their order.
        """
        xp = library_of(self.shares)
        shares, centres, slopes = (part if pairs is None else part.take(pairs, axis=1) for part in self[:3])
        steps = xp.tanh((like(leads, shares)[:, None] - centres) * slopes)
        smooth = (0.5 + 0.5 * (shares * steps).sum(1)).clip(0, 1)
        places = (leads.clip(-_NEAR, _NEAR) + _NEAR).astype(np.int64) * self.shares.shape[1]
        places += np.arange(leads.shape[1]) if pairs is None else pairs
        odds = smooth * xp.exp(self.ripples.take(like(places, shares)).clip(-10, 10))
        return odds / (odds + (1 - smooth))


class ValueNetwork:
    """`weights` are named as in `shapes`."""

    def __init__(self, game: DiceGame, weights: Weights, layer_norm: bool) -> None:
        self.game, self.weights, self._layer_norm = game, weights, layer_norm

    @staticmethod
    def shapes(game: DiceGame, config: Config) -> dict[str, tuple[int, int]]:
        """The inputs and the outputs of each layer, by name."""
        features = card_features(game, game.first_summaries[np.newaxis]).shape[1]
        ends = {"points": (features, 1)}
        linear = {}
        if config.env.players != 1 and game.rules.won_by == "columns":
            ends["columns"] = 2 * features + LEAD_FEATURES * game.columns + 1, (2 + 2 * NORMS) * game.columns
            linear["prospects.0"] = of_each_column(game, np.zeros((1, features))).shape[2], 1
        elif config.env.players != 1:
            ends["curves"] = 2 * (features + 1) + 1, 3 * _STEPS + 2 * NORMS + 2 * _NEAR + 1
        hidden = [config.network.width] * config.network.depth
        return linear | {
            f"{name}.{layer}": sizes
            for name, (inputs, outputs) in ends.items()
            for layer, sizes in enumerate(itertools.pairwise([inputs, *hidden, outputs]))
        }

    @property
    def plays_to_win(self) -> bool:
        return ("columns.0.weight" if self.game.rules.won_by == "columns" else "curves.0.weight") in self.weights

    def cards(self, features: Rows) -> Cards:
        boxes_left = features[:, :1] * len(self.game.boxes)
        return Cards(features, boxes_left * (USUAL_BOX + self.mlp("points", features)))

    def curves(self, sooner: Cards, later: Cards, seats: int) -> Curves:
        """The curves of pairs of cards, at a table with so many seats."""
        xp, boxes = library_of(sooner.features), len(self.game.boxes)
        crowding = xp.full_like(sooner.to_come, 1 - 2 / seats)
        inputs = [sooner.features, sooner.to_come / boxes, later.features, later.to_come / boxes, crowding]
        outputs = self.mlp("curves", xp.concatenate(inputs, axis=1), outputs_first=True)
        heights, centres, log_slopes = (outputs[part * _STEPS : (part + 1) * _STEPS] for part in range(3))

        boxes_left = boxes * (sooner.features[:, 0] + later.features[:, 0])
        spread, level = usual_spread(self.game, boxes_left), self.game.unit * (later.to_come - sooner.to_come)[:, 0]
        centres = level + spread * (centres + like(_FIRST_CENTRES, outputs))
        # Between two full cards, the steps all stand at a lead of 0, and rise within a fraction of a point.
        spread = xp.where(boxes_left > 0, spread, 1e-6)
        slopes = xp.exp((log_slopes + _FIRST_LOG_SLOPE).clip(-6, 6)) / spread
        is_open = boxes_left > 0  # Else the network has no say, so that a tie is split evenly.
        blends = softmax(outputs[3 * _STEPS : 3 * _STEPS + 2 * NORMS].reshape(NORMS, 2, -1) * is_open, 0)
        ripples = outputs[3 * _STEPS + 2 * NORMS :] * (is_open / (boxes_left + 1))
        return Curves(softmax(heights, 0), centres, slopes, ripples, blends)

    def mlp(self, name: str, rows: Rows, outputs_first: bool = False) -> Rows:
        """(rows, outputs), or its transpose."""
        layer = 0
        while f"{name}.{layer + 1}.weight" in self.weights:
            rows = self._activated(
                rows @ self.weights[f"{name}.{layer}.weight"].T, self.weights[f"{name}.{layer}.bias"]
            )
            layer += 1
        weight, bias = self.weights[f"{name}.{layer}.weight"], self.weights[f"{name}.{layer}.bias"]
        return weight @ rows.T + bias[:, None] if outputs_first else rows @ weight.T + bias

    def _activated(self, sums: Rows, bias: Rows) -> Rows:
        """The bias, LayerNorm without weights if the network has that, and SiLU."""
        if isinstance(sums, np.ndarray):
            zeros, hidden = np.zeros_like(bias), np.empty_like(sums)
            layers.activate(sums, bias, zeros + 1, zeros, self._layer_norm, hidden, sums[:0], np.empty_like(sums[:, 0]))
            return hidden
        functional, sums = library_of(sums).nn.functional, sums + bias
        return functional.silu(functional.layer_norm(sums, bias.shape) if self._layer_norm else sums)


@functools.cache
def pairs_of(seats: int) -> np.ndarray:
    """(sooner or later, pairs): every pair of seats. Those with the last seat come last."""
    return np.array(np.tril_indices(seats, -1))[::-1]


def winning_chances(ahead: Rows, blends: Rows, seats: int) -> Rows:
    """(variants, seats, items): each seat's share of the win, from what `Curves` give for the `pairs_of(seats)`.

    `ahead` is (variants, pairs, items), and `blends` is (norms, either seat, pairs, items). A rival's threat is minus
    the logarithm of the chance to end ahead of that rival. If a seat's fate rests on its rivals' luck, their threats
    are independent, and add up. If it rests on its own, only the largest counts. The network blends these two norms,
    and the Euclidean one between them.
    """
    xp = library_of(ahead)
    either = xp.concatenate([ahead, 1 - ahead], axis=1)
    if seats == 2:
        return either
    by_seat = pairs_of(seats).ravel().argsort(kind="stable").reshape(seats, seats - 1)
    threats = -xp.log(either.clip(_LEAST_CHANCE, 1))[:, by_seat]  # (variants, seats, rivals, items)
    added, squared, largest = (threats * blend[by_seat] for blend in blends.reshape(NORMS, by_seat.size, -1))
    euclidean = xp.sqrt((squared * squared).sum(2) + _LEAST_CHANCE**2)
    return softmax(-(added.sum(2) + euclidean + xp.amax(largest, 2)), 1)


def usual_spread(game: DiceGame, boxes_left: Rows) -> Rows:
    """Roughly the standard deviation of what so many open boxes bring, in points."""
    return _USUAL_SPREAD * game.unit * boxes_left**0.5
