"""Spreading rows over threads, for work that is spent in code that releases Python's lock."""

import contextlib
import contextvars
import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

_ROWS_A_THREAD = 400  # Handing over fewer takes longer than it saves.
_SCORING_THREADS = contextvars.ContextVar("scoring_threads", default=1)


@contextlib.contextmanager
def scoring_on(threads: int) -> Iterator[None]:
    """Within it, our own agents and judges split a large batch among so many threads.

    NumPy's matrix products get no threads of their own, which would crawl when another program has a core.
    """
    before = _SCORING_THREADS.set(threads)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        _SCORING_THREADS.reset(before)


def for_shares_of(rows: int, work: Callable[[slice], object]) -> None:
    """Work on all the rows, with a share for each thread that `scoring_on` allows."""
    in_parallel(work, shares_of(rows, min(_SCORING_THREADS.get(), rows // _ROWS_A_THREAD)))


def each_on_threads(work: Callable[[Item], object], items: Iterable[Item], threads: int) -> None:
    """Work on the items, so many at a time. An error or a Ctrl-C ends the wait at once, whatever is under way."""
    if threads == 1:
        for item in items:
            work(item)
        return
    with ThreadPool(threads, initializer=_use_one_core) as pool:  # Unlike an executor's, its threads are daemons.
        for _ in pool.imap_unordered(work, items):
            pass


def shares_of(rows: int, threads: int) -> list[slice]:
    size = max(-(-rows // max(threads, 1)), 1)
    return [slice(start, min(start + size, rows)) for start in range(0, max(rows, 1), size)]


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Give each item a thread. The first takes the caller's."""
    first, *rest = items
    futures = [_pool(len(rest), os.getpid()).submit(work, item) for item in rest]
    return [work(first), *(future.result() for future in futures)]


@functools.cache
def _pool(count: int, process: int) -> ThreadPoolExecutor:
    """A pool for each `process`, since a forked one has none of its parent's threads."""
    return ThreadPoolExecutor(count, initializer=_use_one_core)


def _use_one_core() -> None:
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
