"""Users' own agents: a class, an instance or a plain function, from a file or a module."""

import contextlib
import hashlib
import importlib
import importlib.util
import operator
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from agents.players.neighbours import Neighbours
from general_env.agent import Agent, blaming
from general_env.errors import AgentError, quoted, unknown
from general_env.game import Game, View, row
from general_env.plugins import line_of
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
                raise AgentError(
                    self.name, f"must return an action's number, not {quoted(answer)}{line_of(self._function)}"
                ) from None
        return actions


def from_file(name: str, game: Game, *, alone: bool = False) -> Agent:
    """The agent that `FILE.py[:name]` stands for, loaded in its folder. One `alone` in its process stays there."""
    file, attribute = (name, "agent") if name.lower().endswith(".py") else name.rsplit(":", 1)
    if not (path := user_path(file)).is_file():
        raise AgentError(name, f"failed to load: there is no file {file}")
    with blaming(name, "failed to load"):
        neighbours = Neighbours((path := path.resolve()).parent)
    if alone:
        neighbours.move_in()
        os.chdir(path.parent)
    with contextlib.ExitStack() as stack:
        if not alone:  # Only while it loads, since other threads share the working directory.
            stack.enter_context(neighbours.visiting())
            stack.enter_context(contextlib.chdir(path.parent))
        with blaming(name, "failed to load"):
            module = _import_file(path, alone)
        agent = as_agent(_member(module, attribute, name), game, name)
    if not alone:
        sys.modules[module.__name__] = module  # Its name is unique, and pickle needs to find it.
        for method in ("act", "probabilities"):  # It may import more as it plays.
            vars(agent)[method] = partial(neighbours.call, getattr(agent, method))
    return agent


def from_module(name: str, game: Game) -> Agent:
    """The agent that `module:name` stands for."""
    source, attribute = name.rsplit(":", 1)
    if str(Path.cwd()) not in sys.path:  # `python -m` adds it, but the general-rl command does not.
        sys.path.append(str(Path.cwd()))
    with blaming(name, "failed to load"):
        module = importlib.import_module(source)
    return as_agent(_member(module, attribute, name), game, name)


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


def _member(module: ModuleType, attribute: str, name: str) -> Any:
    if not hasattr(module, attribute):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise AgentError(
            name, f"failed to load: {unknown('name', attribute, own)}" if own else f"defines no '{attribute}'"
        )
    return getattr(module, attribute)


def _import_file(path: Path, alone: bool) -> ModuleType:
    # Each file gets a unique module name, so that two files named agent.py, or a random.py, shadow nothing.
    # But a pool's workers must import the file to find its functions, so it has its plain name where that is free.
    unique = f"_user_agent_{hashlib.sha256(bytes(path)).hexdigest()[:16]}"
    spec = importlib.util.spec_from_file_location(path.stem if alone and _is_importable(path) else unique, path)
    assert spec and spec.loader
    sys.modules[unique] = sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _is_importable(path: Path) -> bool:
    if "." in path.stem or path.stem in sys.modules:
        return False
    spec = importlib.util.find_spec(path.stem)
    return spec is not None and spec.origin == str(path)
