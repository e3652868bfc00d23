"""All that lies between two matrix products, as one pass over the rows. A `d_` marks the loss's gradient."""

import numpy as np

from agents.learning.fast.floats import F, exp, get, put
from agents.learning.network import FORBIDDEN
from general_env.compiling import compiled_unchecked

_EPSILON = F(1e-5)  # LayerNorm's.


@compiled_unchecked
def activate(
    sums: np.ndarray, weights: np.ndarray, normalise: bool, hidden: np.ndarray, slopes: np.ndarray, scales: np.ndarray
) -> None:
    """Bias, LayerNorm and SiLU, from a layer's (rows, width) `sums` into `hidden`.

    `weights` has three rows: the bias, and LayerNorm's gain and shift. For the way back, `sums` become the normalised
    ones, and `scales` get what normalised each row. `slopes` get SiLU's, unless they have no rows.
    """
    width = sums.shape[1]
    bias, gain, shift, x = weights[0], weights[1], weights[2], np.empty(width, np.float32)
    for row in range(len(sums)):
        own, out = sums[row], hidden[row]
        mean, squares = F(0), F(0)
        for i in range(width):
            x[i] = get(own, i) + bias[i]
            mean += x[i]
        mean = mean / F(width) if normalise else F(0)
        for i in range(width):
            squares += (x[i] - mean) * (x[i] - mean)
        scale = F(1) / np.sqrt(squares / F(width) + _EPSILON) if normalise else F(1)
        if not len(slopes):
            for i in range(width):
                y = (x[i] - mean) * scale * gain[i] + shift[i]
                put(out, i, y / (F(1) + exp(-y)))
            continue
        slope, scales[row] = slopes[row], scale
        for i in range(width):
            put(own, i, (x[i] - mean) * scale)
            x[i] = (x[i] - mean) * scale * gain[i] + shift[i]
        for i in range(width):
            gate = F(1) / (F(1) + exp(-x[i]))
            put(out, i, x[i] * gate)
            put(slope, i, gate * (F(1) + x[i] * (F(1) - gate)))


@compiled_unchecked
def activate_backward(
    d_hidden: np.ndarray,
    gain: np.ndarray,
    normalise: bool,
    sums: np.ndarray,
    slopes: np.ndarray,
    scales: np.ndarray,
    d_weights: np.ndarray,
) -> None:
    """The way back through `activate`. `sums` become their own gradient."""
    width = sums.shape[1]
    d_weights[:] = 0
    d_bias, d_gain, d_shift, d = d_weights[0], d_weights[1], d_weights[2], np.empty(width, np.float32)
    for row in range(len(sums)):
        x, given, slope = sums[row], d_hidden[row], slopes[row]
        mean, along = F(0), F(0)
        for i in range(width):
            d[i] = get(given, i) * get(slope, i)
            mean += d[i] * gain[i]
            along += d[i] * gain[i] * get(x, i)
        for i in range(width):
            d_gain[i] += d[i] * get(x, i)
            d_shift[i] += d[i]
        share, scale = F(normalise) / F(width), scales[row]
        for i in range(width):
            d_sum = scale * (d[i] * gain[i] - share * (mean + get(x, i) * along))
            d_bias[i] += d_sum
            put(x, i, d_sum)


@compiled_unchecked
def outputs_of(
    hidden: np.ndarray,
    weight: np.ndarray,
    bias: np.ndarray,
    table: np.ndarray,
    keys: np.ndarray,
    masks: np.ndarray,
    outputs: np.ndarray,
) -> None:
    """The output of each action that `masks` allows. Few are legal, so this beats a product with all of `weight`."""
    found, found_in = np.empty(len(weight), np.float32), np.full(len(weight), -1)
    for row in range(len(hidden)):
        h, groups, allowed, out = hidden[row], table[keys[row]], masks[row], outputs[row]
        for action in range(len(groups)):
            out[action] = FORBIDDEN
            if allowed[action]:
                group = np.uint32(groups[action])
                if found_in[group] != row:
                    total = bias[group]
                    for i in range(len(h)):
                        total += weight[group, i] * h[i]
                    found[group], found_in[group] = total, row
                out[action] = found[group]


@compiled_unchecked
def outputs_backward(
    d_outputs: np.ndarray,
    hidden: np.ndarray,
    weight: np.ndarray,
    table: np.ndarray,
    keys: np.ndarray,
    d_hidden: np.ndarray,
    d_weight: np.ndarray,
    d_bias: np.ndarray,
) -> None:
    """The way back through `outputs_of`. It adds to `d_hidden`."""
    d_weight[:], d_bias[:] = 0, 0
    by_group = np.zeros(len(weight), np.float32)
    for row in range(len(hidden)):
        h, d_h, groups, given = hidden[row], d_hidden[row], table[keys[row]], d_outputs[row]
        for action in range(len(groups)):
            by_group[np.uint32(groups[action])] += given[action]
        for action in range(len(groups)):
            group = np.uint32(groups[action])
            d = by_group[group]
            if d != 0:
                by_group[group] = 0
                d_bias[group] += d
                for i in range(len(h)):
                    d_h[i] += d * weight[group, i]
                for i in range(len(h)):
                    d_weight[group, i] += d * h[i]


@compiled_unchecked
def weighted_sums(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of each row's first entries."""
    sums = np.zeros(len(vectors), np.float32)
    for row in range(len(vectors)):
        own, total = vectors[row], F(0)
        for i in range(min(len(own), len(weights))):
            total += own[i] * weights[i]
        sums[row] = total
    return sums


@compiled_unchecked
def nearest_rows(numbers: np.ndarray, rows: int) -> np.ndarray:
    nearest = np.empty(len(numbers), np.int64)
    for place, number in enumerate(numbers):
        nearest[place] = min(max(int(number + F(0.5)), 0), rows - 1)
    return nearest
