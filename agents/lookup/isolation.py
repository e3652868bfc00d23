"""A user's agent in a process of its own, so that its modules, generators, crash or endless loop are its own alone.

This guards against accidents. It is no sandbox: the code runs with the user's rights.
"""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from agents.lookup import entrant
from agents.lookup.names import Kind, kind_of
from agents.lookup.resolving import AgentLike, agent_for, is_name
from agents.players import own_agents
from agents.players.batches import global_generators
from agents.players.neighbours import package_of
from agents.system.errors import RunError
from agents.system.processes import ChildProcess
from agents.system.user_code import for_workers
from general_env.agent import Agent
from general_env.errors import AgentError, UserError
from general_env.game import Game, View

SECONDS_TO_LOAD = 60.0
SECONDS_A_CALL = 20.0
SECONDS_A_POSITION = 0.02
_SECONDS_TO_LEAVE = 2.0

# Unlike `agent_for`, these spare the process from importing every game's kit.
_LOADERS: dict[Kind, entrant.Loader] = {
    Kind.PYTHON_FILE: partial(own_agents.from_file, alone=True),
    Kind.MODULE: own_agents.from_module,
}


@contextlib.contextmanager
def entered(source: AgentLike, game: Game, seed: int, *, timed: bool = True) -> Iterator[Agent]:
    """The agent, isolated if it is named code. `timed` gives up on one that would keep others waiting."""
    # A file that scores itself as it loads would otherwise start one process after another.
    if is_name(source) and kind_of(source).runs_code and not entrant.is_this_process():
        with contextlib.closing(IsolatedAgent(game, os.fspath(source), timed)) as agent:
            agent.start(seed)
            yield agent
    else:
        yield in_this_process(source, game)


def in_this_process(source: AgentLike, game: Game) -> Agent:
    """The agent. One that a user's class or file makes is made anew by `afresh`."""
    is_made_by_user = isinstance(source, type) or (is_name(source) and kind_of(source) is Kind.PYTHON_FILE)
    return _RemadeAgent(game, source) if is_made_by_user else agent_for(source, game)


def afresh(agent: Agent, seed: int) -> Agent:
    """The agent, without anything that it may have kept from earlier games. `seed` is for its global generators."""
    if isinstance(agent, IsolatedAgent | _RemadeAgent):
        agent.start(seed)
    return agent


def cause_of(error: UserError) -> str:
    return error.cause if isinstance(error, AgentError) else f"failed to load: {error}"


class _RemadeAgent(Agent):
    def __init__(self, game: Game, source: AgentLike) -> None:
        super().__init__(game)
        self._source, self._agent, self._has_played = source, agent_for(source, game), False
        self.name, self.sweepable = self._agent.name, self._agent.sweepable

    def start(self, seed: int) -> None:
        if self._has_played:
            with global_generators(seed):
                self._agent, self._has_played = agent_for(self._source, self.game), False

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        self._has_played = True
        return self._agent.act(observation, mask, rng)

    def probabilities(self, observation: View, mask: np.ndarray) -> np.ndarray:
        return self._agent.probabilities(observation, mask)


class IsolatedAgent(Agent):
    """Passes each call on to the named agent, in a process of its own."""

    def __init__(self, game: Game, name: str, timed: bool) -> None:
        super().__init__(game)
        self.name, self._timed, self._kind = name, timed, kind_of(name)
        self._process: ChildProcess | None = None
        self._has_played = False

    def start(self, seed: int) -> None:
        """Load the agent, or load it again if it has played."""
        if self._process and self._has_played:
            # The same process is far quicker than a new one, but some code cannot run twice in it.
            with contextlib.suppress(AgentError):
                package = package_of(self.name.partition(":")[0]) if self._kind is Kind.MODULE else ""
                self._call(SECONDS_TO_LOAD, entrant.unload, package)
                self._load(seed)
        if not self._process:
            self._process = ChildProcess(guarded=True)
            self._call(SECONDS_TO_LOAD, entrant.prepare, for_workers())
            self._load(seed)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        self._has_played = True
        actions, used = self._call(SECONDS_A_CALL + SECONDS_A_POSITION * len(mask), entrant.act, observation, mask, rng)
        _catch_up(rng.bit_generator, used.bit_generator)
        return actions

    def probabilities(self, observation: View, mask: np.ndarray) -> np.ndarray:
        self._has_played = True
        return self._call(
            2 * (SECONDS_A_CALL + SECONDS_A_POSITION * len(mask)), entrant.probabilities, observation, mask
        )

    def close(self) -> None:
        with contextlib.suppress(UserError, RunError):
            try:
                if self._process:  # It gets the chance to close its files and run its exit handlers.
                    self._process.call(sys.exit, seconds=_SECONDS_TO_LEAVE)
            finally:
                self._kill()

    def _load(self, seed: int) -> None:
        loader = _LOADERS.get(self._kind, agent_for)
        self.sweepable = self._call(SECONDS_TO_LOAD, entrant.load, loader, self.name, self.game, seed)
        self._has_played = False

    def _call(self, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
        assert self._process
        try:
            return self._process.call(function, *arguments, seconds=seconds if self._timed else None)
        except (UserError, RunError) as error:
            self._kill()
            raise AgentError(self.name, cause_of(error) if isinstance(error, UserError) else str(error)) from None

    def _kill(self) -> None:
        if self._process:
            self._process.close()
        self._process = None


def _catch_up(ours: Any, copy: Any) -> None:
    """Leave a bit generator as the agent left its copy, so that the games go as they would in one process."""
    ours.state = copy.state
    ours.seed_seq.spawn(copy.seed_seq.n_children_spawned - ours.seed_seq.n_children_spawned)
