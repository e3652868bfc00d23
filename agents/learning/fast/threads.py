"""Passes on several cores: each takes a share of the rows. Torch's own threads gain little on products this small."""

import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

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
        """The (rows, actions) masked outputs, which the next pass overwrites, and the (rows,) values."""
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
            weight.grad = gradient

    def _on_each(self, work: Callable[[Passes, slice], Any]) -> list[Any]:
        first, *rest = zip(self._passes, self._shares, strict=False)
        futures = [_helpers(len(self._passes) - 1).submit(work, *share) for share in rest]
        return [work(*first), *(future.result() for future in futures)]


@functools.cache
def _helpers(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(1,))
