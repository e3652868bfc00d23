"""A user's agent in a process of its own, so that its exit, crash or endless loop is its own alone.

This guards against accidents. It is no sandbox: the code runs with the user's rights.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from agents.lookup.resolving import agent_for
from agents.players.batches import seed_global_generators
from agents.system.errors import RunError
from agents.system.processes import ChildProcess
from general_env.agent import Agent, ask
from general_env.errors import AgentError, UserError
from general_env.game import Game, View

SECONDS_TO_LOAD = 60.0
SECONDS_A_CALL = 20.0
SECONDS_A_POSITION = 0.02

_agent: Agent  # In the child process.


class IsolatedAgent(Agent):
    def __init__(self, game: Game, name: str, seed: int) -> None:
        super().__init__(game)
        self.name, self._process = name, ChildProcess()
        self._call(SECONDS_TO_LOAD, _load, game, name, seed)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._call(SECONDS_A_CALL + SECONDS_A_POSITION * len(mask), _act, observation, mask, rng.integers(2**63))

    def close(self) -> None:
        self._process.close()

    def _call(self, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self._process.call(function, *arguments, seconds=seconds)
        except (UserError, RunError) as error:
            self.close()
            raise AgentError(self.name, cause_of(error) if isinstance(error, UserError) else str(error)) from None


def cause_of(error: UserError) -> str:
    return error.cause if isinstance(error, AgentError) else f"failed to load: {error}"


def _load(game: Game, name: str, seed: int) -> None:
    global _agent
    seed_global_generators(seed)
    _agent = agent_for(name, game)


def _act(view: View, mask: np.ndarray, seed: int) -> np.ndarray:
    return ask(_agent, view, mask, np.random.default_rng(seed))[0]
