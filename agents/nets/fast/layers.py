"""All that lies between two matrix products, as one pass over the rows. A `d_` marks the loss's gradient."""

import numpy as np

from agents.nets.fast.floats import F, exp, get, put
from general_env.compiling import compiled_unchecked

_EPSILON = F(1e-5)  # LayerNorm's.


@compiled_unchecked
def activate(
    sums: np.ndarray, weights: np.ndarray, normalise: bool, hidden: np.ndarray, slopes: np.ndarray, scales: np.ndarray
) -> None:
    """Bias, LayerNorm and SiLU, from a layer's (rows, width) `sums` into `hidden`.

    `weights` has three rows: the bias, and LayerNorm's gain and shift. If `slopes` has rows, all that the backward pass
    needs is kept: SiLU's derivatives there, each row's inverse deviation in `scales`, and the normalised `sums`.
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
    d_sums: np.ndarray,
    d_weights: np.ndarray,
) -> None:
    """The backward pass of `activate`, which fills `d_sums` and `d_weights`. `d_sums` may be `d_hidden` itself."""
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
