"""A user's agent in a process of its own, so that its modules, generators, crash or endless loop are its own alone.

This guards against accidents. It is no sandbox: the code runs with the user's rights.
"""

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from loky import cpu_count

from agents.games.catalogue import KITS
from agents.interop.onnx_agent import onnx_agent
from agents.lookup import entrant
from agents.lookup.names import Kind, kind_of
from agents.lookup.resolving import AgentLike, agent_for, is_name
from agents.players import own_agents
from agents.players.batches import global_generators
from agents.players.neighbours import package_of
from agents.programs.agent import RETRIES, ProgramAgent
from agents.system import limits, user_code
from agents.system.errors import RunError
from agents.system.processes import ChildProcess, forking_after
from general_env.agent import Agent
from general_env.errors import AgentError, UserError
from general_env.game import Game, View

# Unlike `agent_for`, these spare the process from importing every game's kit.
_LOADERS: dict[Kind, entrant.Loader] = {
    Kind.PYTHON_FILE: partial(own_agents.from_file, alone=True),
    Kind.MODULE: own_agents.from_module,
    Kind.ONNX_MODEL: onnx_agent,
}
_FEWEST_FORKED = 4
_loading = threading.RLock()


@dataclass(frozen=True)
class Terms:
    """What all entrants play under."""

    seed: int
    timed: bool = True  # Whether to give up on one that would keep others waiting.
    retries: int = RETRIES  # For a program's illegal moves.


@contextlib.contextmanager
def entered(source: AgentLike, game: Game, terms: Terms) -> Iterator[Agent]:
    """The agent, in a process of its own if it is named and not wholly ours."""
    # A file that scores itself as it loads would otherwise start one process after another.
    if not is_name(source) or not kind_of(source).is_isolated or entrant.is_this_process():
        with _loading:
            own = in_this_process(source, game)
        yield own
    elif kind_of(source) is Kind.PROGRAM:
        with contextlib.closing(ProgramAgent(game, os.fspath(source), terms.timed, terms.retries)) as program:
            yield program
    else:
        with contextlib.closing(IsolatedAgent(game, os.fspath(source), terms.timed)) as agent:
            agent.start(terms.seed)
            yield agent


def threads_for(game: Game, sources: Iterable[AgentLike]) -> int:
    """How many entrants may play at once. A user's code in this process could draw from the global generators."""
    is_all_ours = all(map(is_name, sources)) and not (user_code.has_run() or KITS[game.id].runs_in_python)
    return cpu_count() if is_all_ours and not entrant.is_this_process() else 1


def ready_for(names: Iterable[str]) -> contextlib.AbstractContextManager[None]:
    """For a command, within which many entrants' processes start at once."""
    is_worth_it = sum(kind_of(name).is_isolated for name in names) >= _FEWEST_FORKED
    return forking_after("agents.lookup.warmed_up") if is_worth_it else contextlib.nullcontext()


def in_this_process(source: AgentLike, game: Game) -> Agent:
    """The agent. One that a user's class or file makes is made anew by `afresh`."""
    is_made_by_user = isinstance(source, type) or (is_name(source) and kind_of(source) is Kind.PYTHON_FILE)
    return _RemadeAgent(game, source) if is_made_by_user else agent_for(source, game)


def afresh(agent: Agent, seed: int) -> Agent:
    """The agent, without anything that it may have kept from earlier games. `seed` is for its global generators."""
    if isinstance(agent, IsolatedAgent | ProgramAgent | _RemadeAgent):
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
                self._call(limits.SECONDS_TO_LOAD, entrant.unload, package)
                self._load(seed)
        if not self._process:
            self._process = ChildProcess(guarded=True)
            self._call(limits.SECONDS_TO_LOAD, entrant.prepare, user_code.for_workers())
            self._load(seed)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        self._has_played = True
        actions, used = self._call(limits.seconds_for(len(mask)), entrant.act, observation, mask, rng)
        _catch_up(rng.bit_generator, used.bit_generator)
        return actions

    def probabilities(self, observation: View, mask: np.ndarray) -> np.ndarray:
        self._has_played = True
        return self._call(2 * limits.seconds_for(len(mask)), entrant.probabilities, observation, mask)

    def close(self) -> None:
        with contextlib.suppress(UserError, RunError):
            try:
                if self._process:  # It gets the chance to close its files and run its exit handlers.
                    self._process.call(sys.exit, seconds=limits.SECONDS_TO_LEAVE)
            finally:
                self._kill()

    def _load(self, seed: int) -> None:
        loader = _LOADERS.get(self._kind, agent_for)
        self.sweepable = self._call(limits.SECONDS_TO_LOAD, entrant.load, loader, self.name, self.game, seed)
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
