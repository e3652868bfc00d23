"""A lock between processes that ends with its holder, even on a cluster's disk that has no locks of its own."""

import errno
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

from agents.system.console import notice

LEASE_SECONDS = 15.0
_NO_LOCKS_HERE = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


class Lock:
    """The system's lock on a file or, failing that, a lease: a file that its holder keeps touching.

    A lease that has lain untouched for `LEASE_SECONDS` is a killed job's, and is taken over.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock: BaseFileLock = FileLock(path, thread_local=False, fallback_to_soft=False)

    def try_now(self) -> bool:
        """Take it if it is free."""
        try:
            return self._take(0)
        except OSError as error:
            if error.errno not in _NO_LOCKS_HERE:
                raise
        self._lock = SoftFileLease(f"{self._path}.lease", lease_duration=LEASE_SECONDS, thread_local=False)
        return self._take(0)

    def take_unless_in_use(self) -> bool:
        """Take it unless a living process holds it. For a lease, finding that out takes a while."""
        if self.try_now():
            return True
        if not isinstance(self._lock, SoftFileLease):
            return False
        notice(
            f"This disk has no locks. Waiting {LEASE_SECONDS:.0f} seconds to see whether {self._path.parent} is in use."
        )
        return self._take(1.25 * LEASE_SECONDS)

    def wait(self) -> None:
        if not self.try_now():
            self._take(-1)

    @property
    def is_held(self) -> bool:
        """False too if the process was suspended for so long that another has taken over its lease."""
        return self._lock.is_locked and not getattr(self._lock, "compromise", None)

    def close(self) -> None:
        self._lock.release()

    def _take(self, seconds: float) -> bool:
        try:
            self._lock.acquire(seconds)
        except Timeout:
            return False
        return True
