"""A user's agent in a process of its own, so that its exit, crash or endless loop is its own alone.

This guards against accidents. It is no sandbox: the code runs with the user's rights.
"""

import contextlib
import multiprocessing
import signal
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from agents.lookup.resolving import agent_for
from agents.players.batches import global_generators
from agents.system.signals import end_with_parent
from general_env.agent import Agent, ask
from general_env.errors import AgentError, UserError
from general_env.game import Game, View

SECONDS_TO_LOAD = 60.0
SECONDS_A_CALL = 20.0
SECONDS_A_POSITION = 0.02


class IsolatedAgent(Agent):
    def __init__(self, game: Game, name: str, seed: int) -> None:
        super().__init__(game)
        self.name = name
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, game, name, seed), daemon=True)
        self._process.start()
        theirs.close()
        self._answer(SECONDS_TO_LOAD)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        with contextlib.suppress(OSError):  # If it has gone, waiting for the answer will say how.
            self._pipe.send((observation, mask, rng.integers(2**63)))
        return self._answer(SECONDS_A_CALL + SECONDS_A_POSITION * len(mask))

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _answer(self, seconds: float) -> Any:
        try:
            answer = self._pipe.recv() if self._pipe.poll(seconds) else f"gave no answer within {seconds:.0f} seconds"
        except (EOFError, OSError):
            self._process.join(1)
            answer = f"exited with status {self._process.exitcode}"
        except BaseException:
            self.close()
            raise
        if isinstance(answer, str):
            self.close()
            raise AgentError(self.name, answer)
        return answer


def _serve(pipe: Connection, game: Game, name: str, seed: int) -> None:
    """Answers with None once loaded, then with actions, or with the cause of a failure as text."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    end_with_parent()
    try:
        with global_generators(seed):
            agent = agent_for(name, game)
            pipe.send(None)
            while True:
                view, mask, call_seed = pipe.recv()
                pipe.send(ask(agent, view, mask, np.random.default_rng(call_seed))[0])
    except UserError as error:
        pipe.send(cause_of(error))
    except (EOFError, OSError):
        return


def cause_of(error: UserError) -> str:
    return error.cause if isinstance(error, AgentError) else f"failed to load: {error}"
