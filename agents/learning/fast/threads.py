"""Passes on several cores: each takes a share of the rows. Torch's own threads gain little on products this small."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

from agents.learning.fast import softmax
from agents.learning.fast.passes import Passes
from agents.learning.network import Network


class FastNetwork:
    def __init__(self, network: Network, rows: int, dtype: torch.dtype, threads: int) -> None:
        """`rows` is the most that a pass will take, and `dtype` is that of the trunk's products."""
        self._passes = [Passes(network, -(-rows // threads), dtype) for _ in range(threads)]
        self._outputs = np.empty((rows, network.group_table.shape[1]), np.float32)

    def forward(
        self, vectors: np.ndarray, masks: np.ndarray, for_backward: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The (rows, actions) masked outputs, which the next pass overwrites, and the (rows, valued seats) values."""
        outputs, share = self._outputs[: len(vectors)], -(-len(vectors) // len(self._passes))
        if masks.shape != outputs.shape:
            raise ValueError(f"expected masks of the shape {outputs.shape}, not {masks.shape}")
        self._shares = [slice(start, start + share) for start in range(0, len(vectors), share)]
        values = self._on_each(lambda own, rows: own.forward(vectors[rows], masks[rows], outputs[rows], for_backward))
        return outputs, np.concatenate(values)

    def backward(self, d_outputs: np.ndarray, d_values: np.ndarray) -> None:
        """Give each weight its `.grad`, from the loss's gradient at the last `forward`'s results."""
        total, *others = self._on_each(lambda own, rows: own.backward(d_outputs[rows], d_values[rows]))
        for weight, gradient in total.items():
            for other in others:
                gradient += other[weight]
            weight.grad = gradient if weight.requires_grad else None

    def _on_each(self, work: Callable[[Passes, slice], Any]) -> list[Any]:
        first, *rest = zip(self._passes, self._shares, strict=False)
        futures = [_helpers(len(self._passes) - 1, os.getpid()).submit(work, *share) for share in rest]
        return [work(*first), *(future.result() for future in futures)]


def compile_passes(network: Network, dtype: torch.dtype) -> None:
    """Run every pass once on a blank row, so that no training step waits for the compiler."""
    fast, masks = FastNetwork(network, 1, dtype, 1), np.ones((1, network.group_table.shape[1]), bool)
    logits, values = fast.forward(np.zeros((1, network.matrices()[0].shape[1]), np.float32), masks, for_backward=True)
    actions, log_probs = softmax.sample(logits, masks, np.zeros(1, np.float32))
    softmax.policy_gradient(logits, actions, log_probs, np.zeros(1, np.float32), 0.0, 0.0, 0.0)
    fast.backward(logits, values)
    network.zero_grad()


@functools.cache
def _helpers(count: int, process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, and so gets a pool of its own."""
    return ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(1,))
