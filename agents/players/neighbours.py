"""The modules beside an agent's file. Two students both have a helpers.py, and Python has one place for that name."""

import contextlib
import importlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

_OUR_PACKAGES = ("agents", "general_env")
_lock = threading.RLock()  # sys.modules and sys.path are the whole process's.


class Neighbours:
    """One agent's own modules, which Python can find only while that agent's code runs."""

    def __init__(self, folder: Path) -> None:
        importlib.invalidate_caches()
        self._folder = folder
        self._names = {entry.stem for entry in folder.iterdir() if entry.suffix == ".py" or os.path.isdir(entry)}
        self._modules: dict[str, ModuleType] = {}
        # Libraries come first, so that a file named random.py shadows nothing.
        libraries = [entry for entry in sys.path if _holds_libraries(entry)]
        self._path = [*libraries, str(folder), *(entry for entry in sys.path if entry not in libraries)]

    def __reduce__(self) -> tuple[Any, ...]:
        return Neighbours, (self._folder,)

    def call(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        with self.visiting():
            return function(*arguments, **keywords)

    @contextlib.contextmanager
    def visiting(self) -> Iterator[None]:
        with _lock:
            path, known = sys.path, set(sys.modules)
            hidden = self.move_in()
            try:
                yield
            finally:
                self._path, sys.path = sys.path, path
                new = sys.modules.keys() - known | hidden.keys()
                self._modules = _take([name for name in new if not is_library(name) and self._is_here(name)])
                sys.modules.update(hidden)

    def move_in(self) -> dict[str, ModuleType]:
        """Make them importable. Returns the modules of the same names that had to make way."""
        in_use = self._names & sys.modules.keys() - {"__main__"}
        clashes = {name for name in in_use if not is_library(name) and not self._is_here(name)}
        hidden = _take([name for name in list(sys.modules) if package_of(name) in clashes]) if clashes else {}
        hidden |= _take([name for name in self._modules if name in sys.modules])
        sys.modules.update(self._modules)
        sys.path = self._path
        return hidden

    def _is_here(self, name: str) -> bool:
        return any(Path(place).is_relative_to(self._folder) for place in _places(name))


def is_library(name: str) -> bool:
    """Whether an imported module is Python's, ours or an installed one, rather than the user's own."""
    package = package_of(name)
    return (
        package in sys.stdlib_module_names or package in _OUR_PACKAGES or all(map(_holds_libraries, _places(package)))
    )


def package_of(name: str) -> str:
    return name.partition(".")[0]


def _places(name: str) -> list[str]:
    """A package's folders, or a module's file."""
    spec = getattr(sys.modules.get(name), "__spec__", None)
    return [] if spec is None else list(spec.submodule_search_locations or filter(None, [spec.origin]))


def _holds_libraries(place: str) -> bool:
    path = Path(place)
    return path.is_relative_to(Path(os.__file__).parent) or bool({"site-packages", "dist-packages"} & set(path.parts))


def _take(names: list[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in names}
