"""Large tables in the user's cache folder. Whatever goes wrong there costs time, and never a result."""

import contextlib
import os
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from agents.system.console import notice
from agents.system.files import remove_partial_files, write_atomically
from agents.system.locks import Lock
from agents.system.user_folders import cache_folder

MAX_BYTES = 2 * 10**9
_SUFFIX = ".table"  # Floats, then a checksum in the place of one more.


def has_table(name: str, size: int) -> bool:
    """Whether it is there and sound, so that asking for it will be quick."""
    return _read(cache_folder() / (name + _SUFFIX), size, np.float32) is not None


def can_keep(size: int) -> bool:
    with contextlib.suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
    return 4 * size <= MAX_BYTES and os.access(cache_folder(), os.W_OK)


def cached_floats(name: str, size: int, build: Callable[[], np.ndarray], dtype: type = np.float32) -> np.ndarray:
    """The table of that name, built if it is missing or damaged. It must not be written to."""
    path = cache_folder() / (name + _SUFFIX)
    table = _read(path, size, dtype)
    with _only_builder(path.parent, wait=table is None) as may_write:
        if table is None and (table := _read(path, size, dtype)) is None:  # Another process may have built it by now.
            if os.path.exists(path):
                notice(f"The cached table {path} is damaged, and is being built again.")
            table = build()
            if not (may_write and _write(path, table)):
                notice(f"The table cannot be kept in {path.parent}, so it stays in memory for now.")
    return table


@contextlib.contextmanager
def _only_builder(folder: Path, wait: bool) -> Iterator[bool]:
    """Take the one lock that all builds share, and yield whether that worked."""
    with contextlib.closing(Lock(folder / "build.lock")) as lock:
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if not lock.try_now() and wait:
                notice("Waiting for another process, which is building a table.")
                lock.wait()
            if lock.is_held:
                remove_partial_files(folder, "")
        yield lock.is_held


def _read(path: Path, size: int, dtype: type) -> np.ndarray | None:
    try:
        # Copy on write: processes share the pages, and Numba sees the same type as for a fresh table.
        mapped = np.asarray(np.memmap(path, dtype, "c"))
    except (OSError, ValueError):
        return None
    if len(mapped) != size + 1 or mapped[size:].tobytes() != _checksum(path, mapped[:size]):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # The tables that were used least recently go first.
    return mapped[:size]


def _write(path: Path, table: np.ndarray) -> bool:
    if table.nbytes > MAX_BYTES:
        return False
    try:
        others = sorted(set(path.parent.glob(f"*{_SUFFIX}")) - {path}, key=lambda other: other.stat().st_mtime)
        while others and table.nbytes + sum(other.stat().st_size for other in others) > MAX_BYTES:
            others.pop(0).unlink()
        write_atomically(path, table.data, _checksum(path, table))
    except OSError:
        return False
    return True


def _checksum(path: Path, table: np.ndarray) -> bytes:
    return zlib.crc32(table.data, zlib.crc32(path.name.encode())).to_bytes(table.itemsize, "little")
