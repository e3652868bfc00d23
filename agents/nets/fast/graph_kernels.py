"""The kernels behind `PackedGraphs`. A `d_` marks the loss's gradient.

A batch has a row for each place of each game. Game `g` has the rows `firsts[g]` to `firsts[g + 1]`, and is played on
map `maps[g]`, whose places begin at `tables.firsts[maps[g]]` in the `Tables`.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from agents.nets.fast.floats import FORBIDDEN, F, exp
from general_env.compiling import compiled, compiled_unchecked
from general_env.graph import NONE
from general_env.lanes import add, dot, load_part, scale, store_part, zeros

EDGE_WEIGHT = F(1 / 3)  # Each neighbour's weight in their sum. A mean would hide how many there are.
EPSILON = F(1e-5)
_U: Any = np.uint64  # An unsigned index spares the test for a negative one.
_I: Any = np.int64


class Tables(NamedTuple):
    """Several maps, with the places of each after those of the last. A place's number counts within its map."""

    firsts: np.ndarray  # Where each map's places begin, and where the last one's end.
    global_columns: np.ndarray  # (maps, global features)
    picks: np.ndarray  # (maps, actions, 2): each action's kind and place. The kind is NONE beyond a map's actions.
    place_columns: np.ndarray  # (places, features)
    fixed: np.ndarray  # (places, further features)
    edge_firsts: np.ndarray  # Where each place's neighbours begin in `neighbours`, and where the last one's end.
    neighbours: np.ndarray
    regions: np.ndarray
    shares: np.ndarray  # Each place's share of its region.


def local_channels(width: int) -> int:
    """How many of a place's channels go to its neighbours. The others go to its region."""
    return width - width // 4


@compiled
def read(
    tables: Tables,
    maps: np.ndarray,
    firsts: np.ndarray,
    observations: np.ndarray,
    chosen: np.ndarray,
    global_features: np.ndarray,
    place_features: np.ndarray,
    pools: np.ndarray,
) -> None:
    """Fill in the last three, as `Wiring.read` gives them."""
    global_columns, place_columns, fixed = tables.global_columns, tables.place_columns, tables.fixed
    observed = place_columns.shape[1]
    for game, own in enumerate(maps):
        for index in range(global_columns.shape[1]):
            global_features[game, index] = observations[game, _U(global_columns[own, index])]
        size = firsts[game + 1] - firsts[game]
        for place in range(size):
            row, known = _U(firsts[game] + place), _U(tables.firsts[own] + place)
            for index in range(observed):
                column = place_columns[known, index]
                place_features[row, index] = 0 if column == NONE else observations[game, _U(column)]
            for index in range(fixed.shape[1]):
                place_features[row, observed + index] = fixed[known, index]
            pools[row, 0] = 1 / size
            for pool, feature in enumerate(chosen):
                pools[row, 1 + pool] = place_features[row, feature]


@compiled
def scores(
    picks: np.ndarray,
    maps: np.ndarray,
    firsts: np.ndarray,
    masks: np.ndarray,
    global_outputs: np.ndarray,
    place_outputs: np.ndarray,
    outputs: np.ndarray,
) -> None:
    """Give each legal action its output."""
    for game, own in enumerate(maps):
        for action in range(outputs.shape[1]):
            kind, place = picks[own, action, 0], picks[own, action, 1]
            if kind == NONE or not masks[game, action]:
                outputs[game, action] = FORBIDDEN
            elif place == NONE:
                outputs[game, action] = global_outputs[game, kind]
            else:
                outputs[game, action] = place_outputs[firsts[game] + place, kind]


@compiled
def scores_backward(
    picks: np.ndarray,
    maps: np.ndarray,
    firsts: np.ndarray,
    masks: np.ndarray,
    d_global_outputs: np.ndarray,
    d_place_outputs: np.ndarray,
    d_outputs: np.ndarray,
) -> None:
    """Add `d_outputs` to the two before it."""
    for game, own in enumerate(maps):
        for action in range(d_outputs.shape[1]):
            kind, place = picks[own, action, 0], picks[own, action, 1]
            if kind == NONE or not masks[game, action]:
                continue
            if place == NONE:
                d_global_outputs[game, kind] += d_outputs[game, action]
            else:
                d_place_outputs[firsts[game] + place, kind] += d_outputs[game, action]


@compiled_unchecked
def _add_silu(inputs: np.ndarray, residual: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(out)):
        out[index] = residual[index] + inputs[index] / (F(1) + exp(-inputs[index]))


@compiled_unchecked
def _silu_backward(inputs: np.ndarray, d_outputs: np.ndarray, d_inputs: np.ndarray) -> None:
    for index in range(len(d_inputs)):
        gate = F(1) / (F(1) + exp(-inputs[index]))
        d_inputs[index] = d_outputs[index] * gate * (F(1) + inputs[index] * (F(1) - gate))


@functools.cache
def round_kernels(width: int) -> tuple[Callable[..., None], Callable[..., None]]:
    """The forward and the backward pass of `Wiring.pass_messages`, after and before its matrix product.

    They are compiled for each width, so that a place's channels are a few vector registers. They take one game at a
    time, which stays in the processor's nearest cache.
    """
    local, regional = local_channels(width), width - local_channels(width)

    @compiled_unchecked
    def exchange(tables, own, first, means, sent, sent_at, received, received_at):  # type: ignore[no-untyped-def]
        """Add to each place of one game what it gets from its neighbours and its region. It is its own transpose."""
        edge_firsts, neighbours, regions, shares = tables.edge_firsts, tables.neighbours, tables.regions, tables.shares
        start, end = _U(tables.firsts[own]), _U(tables.firsts[own + 1])
        offset = first - tables.firsts[own]
        for known in range(start, end):
            store_part(means, regions[known], 0, zeros(means, regional))
        for known in range(start, end):
            share = scale(load_part(sent, offset + _I(known), sent_at + local, regional), shares[known])
            store_part(means, regions[known], 0, add(load_part(means, regions[known], 0, regional), share))
        for known in range(start, end):
            row, near = offset + _I(known), zeros(sent, local)
            for edge in range(_U(edge_firsts[known]), _U(edge_firsts[known + _U(1)])):
                near = add(near, load_part(sent, first + neighbours[edge], sent_at, local))
            near = add(load_part(received, row, received_at, local), scale(near, EDGE_WEIGHT))
            far = add(
                load_part(received, row, received_at + local, regional), load_part(means, regions[known], 0, regional)
            )
            store_part(received, row, received_at, near)
            store_part(received, row, received_at + local, far)

    @compiled_unchecked
    def forward(  # type: ignore[no-untyped-def]
        tables, maps, firsts, pools, hidden, products, global_bias, normed, scales, updated, pooled
    ):
        """`products` holds each place's own part and then its messages. Fills the last three, and adds to `pooled`."""
        means = np.empty((len(tables.regions), regional), np.float32)
        all_hidden, all_normed, all_updated = hidden.reshape(-1), normed.reshape(-1), updated.reshape(-1)
        for game, own in enumerate(maps):
            first, last = firsts[game], firsts[game + 1]
            exchange(tables, own, first, means, products, width, products, 0)
            for row in range(first, last):
                total = add(load_part(products, row, 0, width), load_part(global_bias, game, 0, width))
                scales[_U(row)] = dot(total, total)
                store_part(normed, row, 0, total)
            for row in range(_U(first), _U(last)):  # RMSNorm. In a loop of their own, the roots overlap.
                scales[row] = F(1) / np.sqrt(scales[row] / F(width) + EPSILON)
            for row in range(first, last):
                store_part(normed, row, 0, scale(load_part(normed, row, 0, width), scales[_U(row)]))
            part = slice(first * width, last * width)
            _add_silu(all_normed[part], all_hidden[part], all_updated[part])
            for pool in range(pools.shape[1]):
                total = load_part(pooled, game, pool * width, width)
                for row in range(first, last):
                    total = add(total, scale(load_part(updated, row, 0, width), pools[row, pool]))
                store_part(pooled, game, pool * width, total)

    @compiled_unchecked
    def backward(  # type: ignore[no-untyped-def]
        tables, maps, firsts, pools, normed, scales, d_updated, d_pooled, d_hidden, d_products, d_global_bias
    ):
        """Fills `d_products`, and `d_hidden` with the residual connection's part. Adds to `d_global_bias`."""
        means = np.empty((len(tables.regions), regional), np.float32)
        d_normed = np.empty((len(tables.regions), width), np.float32)  # Of one game.
        all_normed, all_d_hidden, all_d_normed = normed.reshape(-1), d_hidden.reshape(-1), d_normed.reshape(-1)
        for game, own in enumerate(maps):
            first, last = firsts[game], firsts[game + 1]
            for row in range(first, last):
                total = load_part(d_updated, row, 0, width)
                for pool in range(pools.shape[1]):
                    total = add(total, scale(load_part(d_pooled, game, pool * width, width), pools[row, pool]))
                store_part(d_hidden, row, 0, total)
            part = slice(first * width, last * width)
            _silu_backward(all_normed[part], all_d_hidden[part], all_d_normed[: (last - first) * width])
            d_bias = load_part(d_global_bias, game, 0, width)
            for row in range(first, last):
                given, direction = load_part(d_normed, row - first, 0, width), load_part(normed, row, 0, width)
                d_total = scale(add(given, scale(direction, -dot(given, direction) / F(width))), scales[row])
                d_bias = add(d_bias, d_total)
                store_part(d_products, row, 0, d_total)
                store_part(d_products, row, width, zeros(d_products, width))
            store_part(d_global_bias, game, 0, d_bias)
            exchange(tables, own, first, means, d_products, 0, d_products, width)

    return forward, backward
