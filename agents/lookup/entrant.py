"""What runs in an `IsolatedAgent`'s process. It imports only what every agent needs."""

import gc
import importlib.machinery
import io
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import psutil

from agents.players.batches import seed_global_generators
from agents.players.neighbours import is_library, package_of
from agents.system.errors import RunError
from agents.system.user_code import UserCode
from general_env.agent import Agent, ask, ask_for_probabilities
from general_env.game import Game, View
from general_env.opponents import require_same_game

Loader = Callable[[str, Game], Agent]


class _Start:
    """The process as it was before the user's code ran."""

    def __init__(self) -> None:
        self._folder, self._path, self._variables = Path.cwd(), list(sys.path), dict(os.environ)
        self._modules, self._threads = set(sys.modules), threading.active_count()

    def restore(self, package: str) -> None:
        """Forget the user's modules, and `package` even if it is installed. Libraries stay, as they load slowly."""
        for name in [n for n in sys.modules.keys() - self._modules if not is_library(n) or package_of(n) == package]:
            del sys.modules[name]
        os.chdir(self._folder)
        sys.path = list(self._path)
        os.environ.clear()
        os.environ.update(self._variables)
        gc.collect()
        if threading.active_count() > self._threads or psutil.Process().children():
            raise RunError("has left threads or processes running")


class _Generators:
    """Seeds the global generators. It is an import hook too, since the agent may import torch at any time."""

    def __init__(self) -> None:
        self._seed = 0

    def seed(self, seed: int) -> None:
        self._seed = seed
        seed_global_generators(seed)

    def find_spec(self, name: str, path: Any, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        if name != "torch" or not (spec := importlib.machinery.PathFinder.find_spec(name)) or not spec.loader:
            return None
        run = spec.loader.exec_module

        def run_and_seed(torch: ModuleType) -> None:
            run(torch)
            torch.manual_seed(self._seed % 2**64)

        vars(spec.loader)["exec_module"] = run_and_seed
        return spec


_generators = _Generators()
_start: _Start
_agent: Agent


def prepare(code: UserCode) -> None:
    global _start
    sys.meta_path.insert(0, _generators)
    code.run()
    if isinstance(sys.stdout, io.TextIOWrapper):  # What it prints before a crash must not be lost.
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    _start = _Start()


def is_this_process() -> bool:
    return _generators in sys.meta_path


def load(loader: Loader, name: str, game: Game, seed: int) -> bool:
    """Returns whether the agent is sweepable."""
    global _agent
    _generators.seed(seed)
    _agent = loader(name, game)
    require_same_game(_agent, game)
    _generators.seed(seed)  # The games begin as they would for an agent that was loaded beforehand.
    return bool(_agent.sweepable)


def unload(package: str) -> None:
    global _agent
    del _agent
    _start.restore(package)


def act(view: View, mask: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.random.Generator]:
    return ask(_agent, view, mask, rng)[0], rng


def probabilities(view: View, mask: np.ndarray) -> np.ndarray:
    return ask_for_probabilities(_agent, view, mask)
