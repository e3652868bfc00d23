"""The lookahead's values where the columns are won apart. With arrays they play, and with tensors they train.

A seat's value is its share of the game points: 1 for a sweep, 0 if another sweeps, and an equal share for a net of 0.
The seats' shares add up to 1 as winning chances do, so they can stand in place of those.
"""

import numpy as np

from agents.lookahead.arrays import library_of, like, softmax
from agents.lookahead.card_features import of_each_column
from agents.lookahead.network import NORMS, USUAL_BOX, ValueNetwork, pairs_of, usual_spread, winning_chances
from agents.nets.fast import Rows
from general_env.games.dice.game import DiceGame
from general_env.games.dice.game_points import most_game_points

_LEAD_SCALES = (0.12, 0.45, 1.3)  # In the game's units.
_USUAL_SLOPE = 0.8


def boxes_left(game: DiceGame, features: Rows) -> Rows:
    """(cards, columns)"""
    return of_each_column(game, features)[..., 0] * len(game.rules.boxes)


def prospects(network: ValueNetwork, features: Rows) -> Rows:
    """(cards, columns): roughly the points that each column will still bring. It is linear in the open boxes."""
    game, left = network.game, boxes_left(network.game, features)
    columns = of_each_column(game, features)
    learned = network.mlp("prospects", columns.reshape(-1, columns.shape[2])).reshape(left.shape)
    return game.unit * (USUAL_BOX * left + learned * (left > 0))


def shares_of_the_stakes(network: ValueNetwork, features: Rows, totals: np.ndarray) -> Rows:
    """(seats, positions), from (seats, positions, features) and (seats, positions, columns), in the order of play."""
    game, xp, (seats, positions, _) = network.game, library_of(features), totals.shape
    flat = features.reshape(seats * positions, -1)
    left, to_come = (part.reshape(totals.shape) for part in (boxes_left(game, flat), prospects(network, flat)))
    chances = _chances_in_columns(network, features, like(in_one_scale(game, totals), features), left, to_come)

    is_best = totals == totals.max(axis=0)
    sole_winners = (is_best & (is_best.sum(axis=0) == 1)).astype(np.float32)
    chances = xp.where(left.sum(0) > 0, chances, like(sole_winners, features))
    game_points = like(game.card["game_points"][: game.columns].astype(np.float32), features)
    won = chances @ game_points + game.rules.sweep_bonus * chances.prod(2)
    return 1 / seats + (won - won.mean(0)) / most_game_points(game.card)


def in_one_scale(game: DiceGame, totals: np.ndarray) -> np.ndarray:
    """The columns' totals as if each had the mean multiplier, which is what the game's unit counts in."""
    return (totals * (game.multipliers.mean() / game.multipliers)).astype(np.float32)


def _chances_in_columns(network: ValueNetwork, features: Rows, totals: Rows, left: Rows, to_come: Rows) -> Rows:
    """(seats, positions, columns): each seat's chance to win each column."""
    game, xp, seats = network.game, library_of(features), len(features)
    sooner, later = pairs_of(seats).tolist()
    leads, both_left = totals[sooner] - totals[later], left[sooner] + left[later]
    # The expected lead at the end, in standard deviations. Between two full columns, any lead is far beyond doubt.
    z = ((leads + to_come[sooner] - to_come[later]) / (usual_spread(game, both_left) + 1e-3)).clip(-20, 20)
    standing = [xp.tanh(z / 3), xp.tanh(z), xp.tanh(3 * z), *(xp.tanh(leads / (game.unit * it)) for it in _LEAD_SCALES)]
    crowding = xp.full_like(z[..., :1], 1 - 2 / seats)
    inputs = xp.concatenate([features[sooner], features[later], *standing, crowding], axis=2)
    outputs = network.mlp("columns", inputs.reshape(-1, inputs.shape[2])).reshape(*z.shape, -1)
    outputs = outputs * (both_left > 0)[..., None]
    ahead = 0.5 + 0.5 * xp.tanh(_USUAL_SLOPE * z * xp.exp(outputs[..., 0].clip(-4, 4)) + outputs[..., 1])
    blends = None
    if seats > 2:
        blends = softmax(xp.moveaxis(outputs[..., 2:], 3, 0).reshape(NORMS, 2, len(sooner), -1), 0)
    return winning_chances(ahead.reshape(1, len(sooner), -1), blends, seats).reshape(seats, *z.shape[1:])
