"""The names under which zips of releases 1.0 and 1.1 pickled our classes. interop/sb3/old_zips.py has the classes."""

import importlib
import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType

from general_env.games.maps import layout

_GONE_MODULES = ("agents.learning.config", "agents.runs.config", "agents.runs.sections")
_POLICY_NAMES = ("Policy", "TurnTakingBuffer", "MaskedReplayBuffer")


def serve_old_names() -> None:
    """Let pickle find the old classes of the modules that are gone. They load when it asks."""
    vars(layout)["_Copy"] = _Dropped
    for name in _GONE_MODULES:
        vars(sys.modules.setdefault(name, ModuleType(name)))["__getattr__"] = old_names_of(name)


def old_names_of(module: str) -> Callable[[str], object]:
    """A module's `__getattr__` that does the same."""
    return partial(_old_object, module)


class _Dropped:
    """Stands in for a part of a pickled game, which makes its parts anew."""

    def __init__(self, *fields: object) -> None:
        pass


def _old_object(module: str, name: str) -> object:
    if not (name.endswith(("Config", "_opponents")) if module in _GONE_MODULES else name in _POLICY_NAMES):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return importlib.import_module("agents.interop.sb3.old_zips").old_object(module, name)
