"""Trainers in processes on this machine, never more than its cores and memory carry."""

import contextlib
import multiprocessing
import queue
import threading
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path

from agents.studies.segments import Files, train_segment
from agents.system.errors import RunError
from agents.system.signals import end_with_parent
from agents.training.plan import Plan
from general_env.machine import usable_cores, usable_memory

_BYTES_A_PROCESS = 600_000_000  # Torch, Numba and an evaluation, before the run's own arrays.
_SECONDS_TO_SAVE = 30


class LocalWorkers:
    segments = 1

    def __init__(self, plans: Sequence[Plan]) -> None:
        by_cores = usable_cores() // max(plan.config.threads for plan in plans)
        by_memory = usable_memory() // (_BYTES_A_PROCESS + max(sum(plan.memory_needs().values()) for plan in plans))
        self.slots = max(1, min(by_cores, by_memory))
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        self._all: list[_Worker] = []
        self._lock, self._closed = threading.Lock(), False

    def train(self, recipe: Files, folder: Path, until: int, threads: int) -> None:
        with self._lock:
            if self._closed:
                raise RunError("the study was stopped")
            if self._idle.empty():
                self._all.append(worker := _Worker())
            else:
                worker = self._idle.get()
        try:
            worker.pipe.send((recipe, folder, until))
            failure = worker.pipe.recv()
        except (EOFError, OSError):
            worker.process.join(1)
            raise RunError(f"its process ended with status {worker.process.exitcode}") from None
        self._idle.put(worker)
        if failure:
            raise RunError(failure)

    def close(self) -> None:
        """A trainer saves when it is told to end."""
        with self._lock:
            self._closed = True
        for worker in self._all:
            worker.process.terminate()
        for worker in self._all:
            worker.process.join(_SECONDS_TO_SAVE)
            worker.process.kill()
            worker.process.join()


class _Worker:
    """It serves segment after segment, so torch is imported once."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()


def _serve(pipe: Connection) -> None:
    end_with_parent()
    with contextlib.suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            segment, failure = pipe.recv(), None
            try:
                train_segment(*segment)
            except Exception as error:
                failure = str(error) if isinstance(error, ValueError | RunError) else f"{type(error).__name__}: {error}"
            pipe.send(failure)
