"""All that lies between two matrix products, as one pass over the rows. A `d_` marks the loss's gradient."""

import numpy as np

from agents.nets.fast.floats import F, exp, get, put
from general_env.compiling import compiled_unchecked

_EPSILON = F(1e-5)  # LayerNorm's.


@compiled_unchecked
def activate(
    sums: np.ndarray,
    bias: np.ndarray,
    gain: np.ndarray,
    shift: np.ndarray,
    normalise: bool,
    hidden: np.ndarray,
    slopes: np.ndarray,
    scales: np.ndarray,
) -> None:
    """Bias, LayerNorm and SiLU, from a layer's (rows, width) `sums` into `hidden`.

    If `slopes` has rows, all that the backward pass needs is kept: SiLU's derivatives there, each row's inverse
    deviation in `scales`, and the normalised `sums`.
    """
    width, for_backward = sums.shape[1], len(slopes) > 0
    for row in range(len(sums)):
        own, out = sums[row], hidden[row]
        total, squares = F(0), F(0)
        for i in range(width):
            x = get(own, i) + bias[i]
            total += x
            squares += x * x
        mean = total / F(width) if normalise else F(0)
        variance = max(squares / F(width) - mean * mean, F(0))
        scales[row] = scale = F(1) / np.sqrt(variance + _EPSILON) if normalise else F(1)
        for i in range(width):
            put(out, i, (get(own, i) + bias[i] - mean) * scale * gain[i] + shift[i])
        if for_backward:
            for i in range(width):
                put(own, i, (get(own, i) + bias[i] - mean) * scale)
    # SiLU is much quicker as one long loop than as a short one for each row.
    all_hidden, all_slopes = hidden.reshape(-1), slopes.reshape(-1)
    if not for_backward:
        for i in range(len(all_hidden)):
            y = get(all_hidden, i)
            put(all_hidden, i, y / (F(1) + exp(-y)))
    for i in range(len(all_slopes)):
        y = get(all_hidden, i)
        gate = F(1) / (F(1) + exp(-y))
        put(all_hidden, i, y * gate)
        put(all_slopes, i, gate * (F(1) + y * (F(1) - gate)))


@compiled_unchecked
def activate_backward(
    d_hidden: np.ndarray,
    gain: np.ndarray,
    normalise: bool,
    sums: np.ndarray,
    slopes: np.ndarray,
    scales: np.ndarray,
    d_sums: np.ndarray,
    d_weights: np.ndarray,
) -> None:
    """The backward pass of `activate`. `d_sums` may be `d_hidden` itself. `d_weights` has the bias, gain and shift."""
    width = sums.shape[1]
    d_weights[:] = 0
    d_bias, d_gain, d_shift, d = d_weights[0], d_weights[1], d_weights[2], np.empty(width, np.float32)
    for row in range(len(sums)):
        x, given, slope, out = sums[row], d_hidden[row], slopes[row], d_sums[row]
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
            put(out, i, d_sum)
