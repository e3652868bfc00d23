"""How many threads our own agents may use while they are scored."""

import contextlib
import contextvars
from collections.abc import Iterator

_SCORING_THREADS = contextvars.ContextVar("scoring_threads", default=1)


def scoring_threads() -> int:
    """How many threads one of our agents may use for a large batch."""
    return _SCORING_THREADS.get()


@contextlib.contextmanager
def scoring_on(threads: int) -> Iterator[None]:
    before = _SCORING_THREADS.set(threads)
    try:
        yield
    finally:
        _SCORING_THREADS.reset(before)
