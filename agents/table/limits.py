"""How much one guest may ask of the table, so that none can spoil it for the others."""

import contextlib
import time
from collections import Counter
from collections.abc import Hashable, Iterator

from agents.games.adapter import Refusal

MOST_GAMES = 5  # Unfinished ones that a guest has started.
MOST_STREAMS = 8
_COSTLY_AT_ONCE = 2


class Allowance:
    """For each guest, a store of requests that fills again at a steady rate. Use it from one thread."""

    def __init__(self, most: int, a_second: float) -> None:
        self._most, self._a_second = most, a_second
        self._left: dict[Hashable, tuple[float, float]] = {}

    def spend(self, guest: Hashable) -> None:
        left, then = self._left.get(guest, (self._most, now := time.monotonic()))
        left = min(left + (now - then) * self._a_second, self._most)
        if left < 1:
            raise Refusal("limit", "too many requests: wait a moment")
        self._left[guest] = left - 1, now


class Limits:
    def __init__(self) -> None:
        self.requests, self._costly = Allowance(600, 30), Allowance(40, 1)
        self.joining = Allowance(60, 0.1)  # Of the invitation, for all who hold it.
        self._under_way = Counter[Hashable]()

    def costly(self, guest: Hashable, route: str) -> contextlib.AbstractContextManager[None]:
        self._costly.spend(guest)
        return self._at_once((guest, route), _COSTLY_AT_ONCE)

    def stream(self, guest: Hashable, route: str) -> contextlib.AbstractContextManager[None]:
        return self._at_once((guest, route), MOST_STREAMS)

    @contextlib.contextmanager
    def _at_once(self, key: Hashable, most: int) -> Iterator[None]:
        if self._under_way[key] >= most:
            raise Refusal("limit", f"at most {most} such requests may be under way at once")
        self._under_way[key] += 1
        try:
            yield
        finally:
            self._under_way[key] -= 1
