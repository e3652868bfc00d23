"""The matrix products that training does, and how fast it would run if it did nothing else."""

import contextlib
import functools
import timeit
from collections import Counter
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from agents.learning.trainer import Trainer
from agents.nets.fast import either, floats, heads, mlp_pass

_PRODUCTS = {"mm", "addmm", "bmm", "baddbmm"}


class Products(TorchDispatchMode):
    """Watches one rollout and its update, so that acting, learning and Muon all count."""

    def __init__(self, trainer: Trainer) -> None:
        super().__init__()
        self._counts: Counter[Any] = Counter()  # By the two factors' shapes, strides and types.
        self._steps, self._in_torch, self._in_numba = trainer.config.steps_per_update, 0, 0
        trainer.advance()  # Fills DQN's replay buffer.
        with self, self._counting("forward"), self._counting("backward"), contextlib.ExitStack() as patches:
            for module in (mlp_pass, either):  # Each calls `product` by a name of its own.
                patches.enter_context(mock.patch.object(module, "product", self._product_by_torch))
            trainer.advance()
        self.operations = (self._in_torch + self._in_numba) / self._steps  # For each sample. A multiply-add is two.

    def speed(self, trainer: Trainer) -> float:
        """The steps a second that the trainer really makes."""
        steps, seconds = trainer.steps, trainer.seconds
        while trainer.seconds < seconds + 1:
            trainer.advance()
        return (trainer.steps - steps) / (trainer.seconds - seconds)

    def limit(self) -> float:
        """Steps a second, if every operation ran at torch's best rate for these shapes."""
        seconds = 0.0
        for factors, count in self._counts.items():
            left, right = (
                torch.empty_strided(shape, strides, dtype=dtype).normal_() for shape, strides, dtype in factors
            )
            product = functools.partial(torch.matmul, left, right, out=left @ right)
            seconds += count * min(timeit.repeat(product, number=3, repeat=5)) / 3
        return self._in_torch / seconds / self.operations

    def __torch_dispatch__(self, function: Any, types: Any, arguments: Any = (), options: Any = None) -> Any:
        if function.overloadpacket.__name__.rstrip("_") in _PRODUCTS:
            left, right = arguments[-2:]
            self._counts[tuple((factor.shape, factor.stride(), factor.dtype) for factor in (left, right))] += 1
            self._in_torch += 2 * left.numel() * right.shape[-1]
        return function(*arguments, **options or {})

    @staticmethod
    def _product_by_torch(left: np.ndarray, right: np.ndarray, **options: bool) -> np.ndarray:
        if left.dtype == np.float32:
            return (torch.from_numpy(left) @ torch.from_numpy(right)).numpy()
        return floats.product(left, right, **options)

    def _counting(self, name: str) -> Any:
        """The heads' kernels work out each value, and an output for each group that has a wanted action."""
        original = getattr(heads, name)

        def counted(*arguments: np.ndarray) -> Any:
            if name == "forward":
                hidden, _, _, value_weight, _, table, keys, wanted, *_ = arguments
            else:
                hidden, _, value_weight, table, keys, _, wanted, _ = arguments
            rows, actions = wanted.nonzero()
            outputs = len(set(zip(rows, table[keys[rows], actions], strict=True))) + len(hidden) * len(value_weight)
            self._in_numba += (2 if name == "forward" else 4) * outputs * hidden.shape[1]
            return original(*arguments)

        return mock.patch.object(heads, name, counted)
