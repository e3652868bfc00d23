"""The one way in which functions are compiled with Numba."""

import contextlib
import copy
import functools
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.registry import CPUDispatcher

from general_env import fingerprints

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
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    if cells := _cells_of(function):  # Numba names compiled code after its function, and no two may share a name.
        names = [
            (cell.py_func.__module__, cell.py_func.__qualname__) if isinstance(cell, _Kernel) else cell
            for cell in cells
        ]
        suffix = f"_{zlib.crc32(repr(names).encode()):08x}"
        function.__name__, function.__qualname__ = function.__name__ + suffix, function.__qualname__ + suffix
    options |= {"nopython": True, "nogil": True, "no_cfunc_wrapper": True}
    return cast(Function, _Kernel(function, targetoptions=options))


def _cells_of(function: Callable[..., Any]) -> list[Any]:
    """What a nested function takes from the one around it. Those are other compiled functions, or plain constants."""
    return [cell.cell_contents for cell in function.__closure__ or ()]


class _Kernel(CPUDispatcher):
    """What `numba.njit` returns, with our cache and with a twin for its compiled callers.

    The twin lacks the code that unpacks Python's objects. Most functions are never called from Python, and that code
    would be a good part of their compilation.
    """

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        with contextlib.suppress(RuntimeError, OSError):  # No writable folder: compile in each process.
            self._cache = _ForgivingCache(self.py_func, self.targetoptions)

    @functools.cached_property
    def _twin(self) -> Any:
        twin: Any = _Callee(self.py_func, targetoptions=self.targetoptions | {"no_cpython_wrapper": True})
        twin._cache = copy.copy(self._cache)  # It keeps the sources as they were on import.
        twin._cache.options = twin.targetoptions
        return twin

    @property
    def _numba_type_(self) -> Any:
        return self._twin._numba_type_


class _Callee(CPUDispatcher):
    """Compiled once for all whole numbers, where Numba would compile it again for each constant that it is given."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        plain = (kind.literal_type if isinstance(kind, numba.types.IntegerLiteral) else kind for kind in args)
        return super().get_call_template(tuple(plain), kws)


class _ForgivingCache(FunctionCache):
    """Numba's disk cache, with two differences.

    A damaged file or a full disk only costs a compilation. And an entry lasts while the code means the same, in the
    function's own folder and in this package, since callees and tables are compiled in too. After an edit that only
    moves lines, an error that compiled code raises may therefore name its old line.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function)
        file = Path(function.__code__.co_filename)
        # The sources are read on import, since a file that is edited later is not what this process compiles.
        folders = fingerprints.sources_in(file.parent) + fingerprints.sources_in(Path(__file__).parent)
        sources = ((file.name, file.read_bytes()), *folders)
        self._meaning = fingerprints.of_sources(sources, Path(self.cache_path, f"{file.stem}.meaning"))
        self.options = options
        name = f"{file.stem}.{function.__name__.strip('<>')}.{sys.implementation.cache_tag}"
        self._cache_file = _LabelledFiles(self.cache_path, name, self._meaning)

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
        return sig, codegen.magic_tuple(), self.identity(), str(self.options), numba.__version__

    def identity(self) -> tuple[Any, ...]:
        """Equal for functions that do the same, in any process. Two functions of a file may have the same name."""
        cells = (cell._cache.identity() if isinstance(cell, _Kernel) else cell for cell in _cells_of(self._py_func))
        return self._meaning, fingerprints.of_function(self._py_func.__code__), *cells


class _LabelledFiles(IndexDataCacheFile):
    """Keeps each key with its code. Numba writes its index first and reuses file names, so after a failed write, a
    kill or a race between two processes, the index can point to other code."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        stored = super().load(key)
        return stored[1] if stored and stored[0] == key else None
