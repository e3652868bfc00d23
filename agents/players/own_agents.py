"""Users' own agents: a class, an instance or a plain function, from a file or a module."""

import hashlib
import importlib
import importlib.util
import operator
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from general_env.agent import Agent, blaming
from general_env.errors import AgentError, quoted, unknown
from general_env.game import Game, View, row
from general_env.settings.text import user_path


class FunctionAgent(Agent):
    """A function `(observation, mask) -> int`, asked about one position at a time."""

    def __init__(self, game: Game, function: Callable[..., Any]) -> None:
        super().__init__(game)
        self._function = function
        self.sweepable = getattr(function, "sweepable", False)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        actions = np.zeros(len(mask), np.int64)
        forced = mask[:, 0] & (mask.sum(axis=1) == 1)  # As in a finished game, which the function is spared.
        for index in np.flatnonzero(~forced).tolist():
            answer = self._function(row(observation, index), mask[index])
            try:
                actions[index] = operator.index(answer)
            except (TypeError, OverflowError):
                raise AgentError(self.name, f"must return an action's number, not {quoted(answer)}") from None
        return actions


def find(name: str, *, in_file: bool) -> Any:
    """The object that `FILE.py[:name]` or `module:name` stands for."""
    source, attribute = (name, "agent") if in_file and name.lower().endswith(".py") else name.rsplit(":", 1)
    if in_file and not user_path(source).is_file():
        raise AgentError(name, f"failed to load: there is no file {source}")
    with blaming(name, "failed to load"):
        module = _import_file(user_path(source).resolve()) if in_file else _import_module(source)
    if not hasattr(module, attribute):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise AgentError(
            name, f"failed to load: {unknown('name', attribute, own)}" if own else f"defines no '{attribute}'"
        )
    return getattr(module, attribute)


def as_agent(source: Any, game: Game, name: str) -> Agent:
    if isinstance(source, Agent):
        agent = source
    elif isinstance(source, type) and issubclass(source, Agent):
        with blaming(name, "failed to load"):
            agent = source(game)
    elif callable(source) and not isinstance(source, type):
        agent = FunctionAgent(game, source)
    else:
        kinds = "a general_env.Agent class or instance, or a function (observation, mask) -> int"
        raise AgentError(name, f"failed to load: it must be {kinds}, not {quoted(source)}")
    vars(agent).setdefault("game", game)  # A user's __init__ may not have called the base class's.
    vars(agent).setdefault("name", name)
    return agent


def _import_file(path: Path) -> ModuleType:
    # Each file gets a unique module name, so that two files named agent.py, or a random.py, shadow nothing.
    name = f"_user_agent_{hashlib.sha256(bytes(path)).hexdigest()[:16]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    _make_importable(path.parent)
    spec.loader.exec_module(module)
    return module


def _import_module(name: str) -> ModuleType:
    _make_importable(Path.cwd())  # `python -m` does this itself, but the general-rl command does not.
    return importlib.import_module(name)


def _make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
