"""Spreading a network's rows over threads. Torch's own threads gain little on products this small."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Give each item a thread. The first takes the caller's."""
    first, *rest = items
    futures = [_pool(len(rest), os.getpid()).submit(work, item) for item in rest]
    return [work(first), *(future.result() for future in futures)]


@functools.cache
def _pool(count: int, process: int) -> ThreadPoolExecutor:
    """A pool for each `process`, since a forked one has none of its parent's threads."""
    return ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(1,))
