"""Starting a run's other processes on this machine, and handing the run to them or to those that torchrun started.

This module imports no torch, so that they can start while the leader still imports it.
"""

import multiprocessing
import tempfile
from multiprocessing.connection import Connection
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from agents.config.sharing import BYTES_A_PROCESS, can_share
from agents.runs.folder import RunFolder
from agents.system.errors import LostRank, RunError
from agents.system.processes import ChildProcess
from agents.system.user_code import UserCode, for_workers
from agents.training.plan import Plan
from general_env.errors import UserError
from general_env.machine import usable_memory

if TYPE_CHECKING:
    from agents.learning.ranks import Ranks
    from agents.learning.trainer import Trainer

_SECONDS_TO_END = 2


class Team:
    """A context in which the leader has its followers. Leaving it ends those that it started."""

    def __init__(self, plan: Plan, ranks: "Ranks | None" = None) -> None:
        """`ranks` are torchrun's. Without them, the team has as many processes as the plan."""
        self._ranks = ranks
        if ranks and not can_share(plan.config, ranks.size):
            raise UserError(
                f"{ranks.size} processes need equal shares, so env.num_envs and any batch_size must be a multiple of "
                f"{ranks.size}. Each also needs a game for each entry of any env.mix"
            )
        self.size = plan.processes if ranks is None else ranks.size
        self.threads_each = plan.config.threads // self.size if ranks is None else plan.config.threads
        followers = self.size - 1 if ranks is None else 0
        if followers * BYTES_A_PROCESS > usable_memory():
            plan.require_room()
        self._children = [ChildProcess() for _ in range(followers)]
        self._pipes: dict[int, Connection] = {}
        for place, child in enumerate(self._children):
            child.ask(_warm_up, for_workers(), _settings_of(plan), not place)

    @property
    def ranks(self) -> "Ranks":
        from agents.learning.ranks import Ranks

        self._ranks = self._ranks or Ranks(0, self.size)
        return self._ranks

    def start(self, plan: Plan, trainer: "Trainer", checkpoint: dict[str, Any] | None = None) -> None:
        """Give each follower the run as the leader's trainer has it, with its own games from a `checkpoint`."""
        from agents.learning.links import Pipes
        from agents.learning.ranks import Order

        if self.size == 1:
            return
        if self._children:
            self._pipes = {rank: self._connect(rank) for rank in range(1, self.size)}
            self.ranks.link = Pipes(self._pipes)
        message = _settings_of(plan) | {"threads": self.threads_each, "precision": trainer.precision}
        message |= {"opponents": _opponents_of(plan), "state": trainer.own_snapshot()}
        own_games = checkpoint["followers"] if checkpoint and trainer.fits(checkpoint) else {}
        self.ranks.give(Order.START)
        for rank in range(1, self.size):
            self.ranks.send(rank, message | {"own": own_games.get(str(rank), {})})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        for pipe in self._pipes.values():  # At that, a follower clears up and answers.
            pipe.close()
        children, self._children, causes = self._children, [], []
        for rank, child in enumerate(children, start=1):
            try:
                child.answer(_SECONDS_TO_END if rank in self._pipes else 0)
            except (UserError, RunError) as cause:
                if isinstance(cause, UserError):
                    causes.append(cause)
            child.close()
        if causes and isinstance(error, LostRank):  # That one has said why it failed.
            raise causes[0] from None

    def _connect(self, rank: int) -> Connection:
        child, (ours, theirs) = self._children[rank - 1], multiprocessing.Pipe()
        try:
            child.answer()
        except RunError as error:
            raise RunError(f"another process of this run could not start: {error}") from None
        with theirs:
            child.ask(_follow, theirs, rank, self.size)
        return ours


def _settings_of(plan: Plan) -> dict[str, Any]:
    return {"config": plan.config.as_data(), "stakes": plan.config.env.stakes}


def _opponents_of(plan: Plan) -> dict[str, Any]:
    """By their places in the pool: a name, or the files of a run's agent, since a follower may have another disk."""
    opponents: dict[str, Any] = {}
    for place, opponent in enumerate(plan.opponents):
        opponents[str(place)] = opponent
        if isinstance(opponent, RunFolder):
            with tempfile.TemporaryDirectory() as folder:
                opponent.copy_agent_to(copy := Path(folder, "copy"))
                opponents[str(place)] = {file.name: np.fromfile(file, np.uint8) for file in copy.iterdir()}
    return opponents


def _warm_up(code: UserCode, settings: dict[str, Any], scores_baselines: bool) -> None:
    from agents.training import following

    following.warm_up(code, settings, scores_baselines)


def _follow(pipe: Connection, rank: int, size: int) -> None:
    from agents.training import following

    following.follow_locally(pipe, rank, size)
