"""The one way in which functions are compiled with Numba."""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts a record's field to int64, so that Numba compiles a callee only once and a tuple's items have one type.
wide: Callable[[Any], int] = np.int64  # type: ignore[assignment]


def compiled(function: Function) -> Function:
    """Compile with bounds checks, so that no input can reach memory that is not its own."""
    return _compile(function, boundscheck=True)


def compiled_unchecked(function: Function) -> Function:
    """Compile an inner loop without bounds checks, for speed. None of its indices may come from a user."""
    return _compile(function, fastmath=True, error_model="numpy")


def _compile(function: Function, **options: Any) -> Function:
    dispatcher = numba.njit(nogil=True, **options)(function)
    with contextlib.suppress(RuntimeError, OSError):  # No writable folder: compile in each process.
        dispatcher._cache = _ForgivingCache(function)
    return dispatcher


class _ForgivingCache(FunctionCache):
    """Numba's disk cache, except that a damaged file or a full disk only costs a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba watches the function's own file alone, but callees and tables are compiled in too. They are read on
        # import, since a file that is edited later is not what this process compiles.
        folders = Path(function.__code__.co_filename).parent, Path(__file__).parent
        self._sources = tuple(map(_source_digest, folders))
        self._cache_file = _LabelledFiles(self.cache_path, self._impl.filename_base, self._cache_file._source_stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), self._sources, numba.__version__


class _LabelledFiles(IndexDataCacheFile):
    """Keeps each key with its code. Numba writes its index first and reuses file names, so after a failed write, a
    kill or a race between two processes, the index can point to other code."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        stored = super().load(key)
        return stored[1] if stored and stored[0] == key else None


@functools.cache
def _source_digest(folder: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py")))).hexdigest()
