"""Trainers in processes on this machine, never more than its cores and memory carry."""

import queue
import threading
from collections.abc import Sequence
from pathlib import Path

from loky import cpu_count

from agents.studies.segments import Recipe, train_segment
from agents.system.errors import RunError
from agents.system.processes import ChildProcess
from agents.system.user_code import for_workers
from agents.training.plan import Plan
from general_env.machine import usable_memory

_BYTES_A_PROCESS = 600_000_000  # Torch, Numba and an evaluation, before the run's own arrays.
_SECONDS_TO_SAVE = 30


class LocalWorkers:
    segments = 1

    def __init__(self, plans: Sequence[Plan]) -> None:
        self._code = for_workers()
        by_cores = cpu_count() // max(plan.config.threads for plan in plans)
        by_memory = usable_memory() // (_BYTES_A_PROCESS + max(sum(plan.memory_needs().values()) for plan in plans))
        self.slots = max(1, min(by_cores, by_memory))
        self._idle: queue.SimpleQueue[ChildProcess] = queue.SimpleQueue()
        self._all: list[ChildProcess] = []
        self._lock, self._closed = threading.Lock(), False

    def train(self, recipe: Recipe, folder: Path, until: int, threads: int) -> None:
        with self._lock:
            if self._closed:
                raise RunError("the study was stopped")
            if self._idle.empty():
                self._all.append(worker := ChildProcess())
            else:
                worker = self._idle.get()
        try:
            worker.call(train_segment, self._code, recipe, folder, until)
        finally:
            if worker.is_alive():
                self._idle.put(worker)  # It serves segment after segment, so torch is imported once.

    def close(self) -> None:
        """A trainer saves when it is told to end."""
        with self._lock:
            self._closed = True
        for worker in self._all:
            worker.ask_to_end()
        for worker in self._all:
            worker.close(_SECONDS_TO_SAVE)
