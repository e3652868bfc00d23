"""Digests that tell whether a user's code was edited. They are the same in every process and under every Python.

Where a digest cannot be sure, it differs: a false "edited" costs a retraining, and a false "same" a wrong result.
"""

import contextlib
import hashlib
import importlib.util
import inspect
import re
import secrets
import sys
import weakref
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from agents.system.syntax import canonical_file, read_function
from general_env.plugins import is_users

# Where decorators, partials, methods and properties keep what they stand for.
_WRAPPED = ("__wrapped__", "__func__", "__self__", "fget", "func", "args", "keywords", "py_func")
_FIRST_DIGESTS = weakref.WeakKeyDictionary[FunctionType, dict[str, str]]()
_MADE_BY_PYTHON = re.compile(r"__\w+__|_abc_impl")


def files_digest(files: Mapping[str, bytes]) -> str:
    """16 hex digits for the code in these files, whatever its comments and layout."""
    return _digest(canonical_file(files[name]) for name in sorted(files))


def value_digest(value: object) -> str:
    """16 hex digits for a function or a class, with all of the user's helpers and constants that it reaches."""
    state: set[object] = set()
    try:
        _digest(_Walk(state).labels(value))  # The first walk finds the state, which the second leaves out everywhere.
        return _digest(_Walk(state).labels(value))
    except Exception:  # Something cannot be read, so it may have changed.
        return secrets.token_hex(8)


def _digest(labels: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for label in labels:
        digest.update(label if isinstance(label, bytes) else f"{label!a}\n".encode())
    return digest.hexdigest()[:16]


class _Walk:
    """Describes a value and all that it leads to. Library code counts by its name alone.

    A variable that the code itself changes, such as a log that it appends to, counts by its first value alone, or
    using a part would be an edit. `state` collects such values' ids, and such globals' names.
    """

    def __init__(self, state: set[object]) -> None:
        self._state, self._seen = state, dict[int, tuple[int, object]]()

    def labels(self, value: Any) -> Iterator[object]:
        if value is None or isinstance(value, int | float | complex | str | bytes):
            yield value
        elif isinstance(value, tuple):
            yield from self._all(value)
        elif id(value) in self._state:
            yield "state", getattr(value, "maxlen", None)
        elif id(value) in self._seen:
            yield "as before", self._seen[id(value)][0]
        else:
            self._seen[id(value)] = len(self._seen), value  # It is held, so that no other value gets its id.
            yield from self._all(self._parts_of(value))

    def _all(self, values: Iterable[object]) -> Iterator[object]:
        yield "("
        for value in values:
            yield from self.labels(value)
        yield ")"

    def _parts_of(self, value: Any) -> Iterable[object]:
        if isinstance(value, FunctionType) and is_users(value.__code__.co_filename):
            return self._parts_of_function(value)
        if isinstance(value, ModuleType):
            is_own = is_users(getattr(value, "__file__", None) or "<frozen")
            return _attributes(value) if is_own else [value.__name__]
        if isinstance(value, type):
            return _parts_of_class(value)
        if isinstance(value, Mapping | list):
            return [getattr(value, "default_factory", None), *(value.items() if isinstance(value, Mapping) else value)]
        if isinstance(value, set | frozenset):
            return sorted(map(value_digest, value))
        if isinstance(value, np.random.Generator):  # Its seed is a setting, and its place in the stream is state.
            return [repr(value.bit_generator.seed_seq)]
        if hasattr(type(value), "__torch_function__"):
            return [value.double().numpy(force=True)]
        if isinstance(value, np.ndarray | np.generic):
            return [str(value.dtype), value.shape, value.tolist() if value.dtype.hasobject else value.tobytes()]
        if _is_library_function(value):
            is_closure = isinstance(value, FunctionType) and "<locals>" in value.__qualname__
            return [value.__name__, *(inspect.getclosurevars(value).nonlocals.items() if is_closure else ())]
        wrapped = [getattr(value, name) for name in _WRAPPED if hasattr(type(value), name) or name in _vars(value)]
        if wrapped:
            return [value.__name__, *wrapped] if inspect.isbuiltin(value) else wrapped
        if _vars(value) and _holds_settings(type(value)):
            return [type(value), *_attributes(value)]
        return [type(value), re.sub(r"0x[0-9a-f]+", "", repr(value))]  # Addresses differ in each process.

    def _parts_of_function(self, function: FunctionType) -> Iterable[object]:
        reading = read_function(function.__code__)
        variables = {name: function.__globals__[name] for name in reading.globals if name in function.__globals__}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # It is not assigned yet.
                variables[name] = cell.cell_contents
        mutated = {name for name in reading.mutated if isinstance(variables.get(name), list | dict | set | deque)}
        self._state |= {id(variables[name]) for name in mutated}
        self._state |= reading.rebound & reading.globals  # A setter rebinds a global too, but does not read it.
        first_values = [_first_digest(function, name, variables[name]) for name in sorted(mutated)]
        first_values += [_first_digest(function, name, variables.get(name)) for name in sorted(reading.rebound)]
        settings = [(name, variables[name]) for name in sorted(variables.keys() - reading.rebound - self._state)]
        imported = [files_digest(_files_of(module)) for module in reading.imports]
        return [
            reading.text,
            function.__defaults__,
            function.__kwdefaults__,
            *_attributes(function),
            *settings,
            *first_values,
            *imported,
        ]


def _first_digest(function: FunctionType, name: str, value: object) -> str:
    """The digest that a variable which the function changes had when this process first saw that function."""
    seen = _FIRST_DIGESTS.setdefault(function, {})
    if name not in seen:
        seen[name] = ""  # The value may lead back to the function.
        seen[name] = value_digest(value)
    return seen[name]


def _parts_of_class(kind: type) -> Iterable[object]:
    if not _is_users_module(kind.__module__):
        return [kind.__module__.partition(".")[0], kind.__qualname__]
    if issubclass(kind, tuple):  # A named tuple's methods are mostly generated.
        written = {name: it for name, it in _attributes(kind) if _is_written_method(it)}
        return [getattr(kind, "_fields", ()), getattr(kind, "_field_defaults", {}), written]
    fields = getattr(kind, "model_fields", None) or getattr(kind, "__dataclass_fields__", {})
    defaults = {name: (field.default, field.default_factory) for name, field in fields.items()}
    limits = [f"{field.annotation} {field.metadata}" for field in getattr(kind, "model_fields", {}).values()]
    methods = {name: member for name, member in vars(kind).items() if _is_written_method(member)}
    others = [(name, item) for name, item in _attributes(kind) if name not in methods and name != "model_config"]
    return [*kind.__bases__, defaults, limits, methods, *others]


def _is_users_module(name: str) -> bool:
    module = sys.modules.get(name)
    file = getattr(module, "__file__", None)
    return module is None or name == "__main__" or bool(file and is_users(file))


def _is_library_function(value: object) -> bool:
    """A bound method is none, since it carries its object."""
    module = getattr(value, "__module__", None)
    is_function = callable(value) and hasattr(value, "__name__") and not inspect.ismethod(value)
    return isinstance(value, np.ufunc) or (is_function and isinstance(module, str) and not _is_users_module(module))


def _holds_settings(kind: type) -> bool:
    """Whether an instance counts by its attributes. Those of a logger or an open file are no settings."""
    package = kind.__module__.partition(".")[0]
    return (
        _is_users_module(kind.__module__) or package in ("types", "argparse") or package not in sys.stdlib_module_names
    )


def _is_written_method(member: object) -> bool:
    """Those that a dataclass generates have no source, and differ among Pythons."""
    if not (isinstance(member, FunctionType) and is_users(member.__code__.co_filename)):
        return False
    return not (member.__code__.co_qualname.startswith("__create_fn__") or member.__name__.startswith("__annotate"))


def _vars(value: object) -> Mapping[str, object]:
    """What an object holds in its slots and its `__dict__`."""
    slots = (name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ()))
    return {name: getattr(value, name) for name in slots if hasattr(value, name)} | dict(getattr(value, "__dict__", {}))


def _attributes(value: object) -> list[tuple[str, object]]:
    return [(name, item) for name, item in _vars(value).items() if not _MADE_BY_PYTHON.fullmatch(str(name))]


def _files_of(module: str) -> dict[str, bytes]:
    """The files of a module that a function imports, if it is the user's. Importing it here would run it."""
    spec = None if module in sys.stdlib_module_names or module == "__main__" else importlib.util.find_spec(module)
    if not (spec and spec.origin and spec.has_location and is_users(spec.origin)):
        return {}
    paths = Path(spec.origin).parent.rglob("*.py") if spec.submodule_search_locations else [Path(spec.origin)]
    return {str(path): path.read_bytes() for path in paths}
