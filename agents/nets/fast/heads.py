"""An MLP's two heads, as one pass over the rows. A `d_` marks the loss's gradient.

Few actions are legal, so working out their outputs alone beats a product with the whole matrix. `table[keys[row]]`
gives each action's group, which is its row of `weight`.
"""

import numpy as np

from agents.nets.fast.floats import FORBIDDEN, F
from general_env.compiling import compiled_unchecked


@compiled_unchecked
def forward(
    hidden: np.ndarray,
    weight: np.ndarray,
    bias: np.ndarray,
    value_weight: np.ndarray,
    value_bias: np.ndarray,
    table: np.ndarray,
    keys: np.ndarray,
    masks: np.ndarray,
    outputs: np.ndarray,
    values: np.ndarray,
) -> None:
    """Fill in the masked `outputs`, and the `values`."""
    found, found_in = np.empty(len(weight), np.float32), np.full(len(weight), -1)
    for row in range(len(hidden)):
        h, groups, allowed, out = hidden[row], table[keys[row]], masks[row], outputs[row]
        for seat in range(len(value_weight)):
            total = value_bias[seat]
            for i in range(len(h)):
                total += value_weight[seat, i] * h[i]
            values[row, seat] = total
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
def backward(
    hidden: np.ndarray,
    weight: np.ndarray,
    value_weight: np.ndarray,
    table: np.ndarray,
    keys: np.ndarray,
    masks: np.ndarray,
    d_outputs: np.ndarray,
    d_values: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """Returns the gradients of `hidden`, of `weight` and its bias, and of `value_weight` and its bias."""
    d_hidden, d_weight, d_value_weight = np.empty_like(hidden), np.zeros_like(weight), np.zeros_like(value_weight)
    d_bias, d_value_bias = np.zeros(len(weight), np.float32), np.zeros(len(value_weight), np.float32)
    by_group = np.zeros(len(weight), np.float32)
    for row in range(len(hidden)):
        h, d_h, groups, allowed, given = hidden[row], d_hidden[row], table[keys[row]], masks[row], d_outputs[row]
        for i in range(len(h)):
            d_h[i] = 0
        for seat in range(len(value_weight)):
            d_value = d_values[row, seat]
            d_value_bias[seat] += d_value
            for i in range(len(h)):
                d_h[i] += d_value * value_weight[seat, i]
                d_value_weight[seat, i] += d_value * h[i]
        for action in range(len(groups)):
            by_group[np.uint32(groups[action])] += given[action] * F(allowed[action] != 0)
        for action in range(len(groups)):
            group = np.uint32(groups[action])
            d_group = by_group[group]
            if d_group != 0:
                by_group[group] = 0
                d_bias[group] += d_group
                for i in range(len(h)):
                    d_h[i] += d_group * weight[group, i]
                    d_weight[group, i] += d_group * h[i]
    return d_hidden, d_weight, d_bias, d_value_weight, d_value_bias


@compiled_unchecked
def group_rows(observations: np.ndarray, key: np.ndarray, count: int) -> np.ndarray:
    """`MLP._group_rows`: each observation's sum under the weights `key`, as one of so many rows."""
    assert len(key) <= observations.shape[1]
    rows = np.empty(len(observations), np.int64)
    for row in range(len(observations)):
        total = F(0.5)
        for i in range(len(key)):
            total += observations[row, i] * key[i]
        rows[row] = min(max(int(total), 0), count - 1)
    return rows
