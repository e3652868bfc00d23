"""Settings that would do nothing. New ones are refused, and those that a user has stored are taken as they are."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import NamedTuple

_READING_STORED = ContextVar("reading_stored_settings", default=False)


class Idle(NamedTuple):
    """A key that has no effect, because of another one's value. Both are dotted."""

    key: str
    because_of: str
    cause: str

    def __str__(self) -> str:
        return f"{self.key} would do nothing, since {self.cause}"


@contextlib.contextmanager
def as_stored() -> Iterator[None]:
    """Within this, idle keys and empty files pass, since earlier releases accepted them and users rely on that."""
    token = _READING_STORED.set(True)
    try:
        yield
    finally:
        _READING_STORED.reset(token)


def is_stored() -> bool:
    return _READING_STORED.get()
