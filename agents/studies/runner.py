"""Brings a study's runs up to date in its folder: only what is missing, unfinished or changed is trained."""

import threading
import time
import uuid
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Protocol, TypeVar

from agents.runs.folder import RunFolder
from agents.runs.upgrades import NewerFormat
from agents.studies.segments import Files, recipe_of
from agents.studies.study import Job, Study
from agents.system.console import notice, progress
from agents.system.errors import RunError
from general_env.errors import UserError

REPLACED = ".replaced"

Item = TypeVar("Item")


class Workers(Protocol):
    slots: int
    segments: int

    def train(self, recipe: Files, folder: Path, until: int, threads: int) -> None: ...
    def close(self) -> None: ...


class Runner:
    def __init__(self, study: Study, workers: Workers) -> None:
        self.study, self.out, self.workers, self._lock = study, study.out, workers, threading.Lock()
        self.failures: dict[str, str] = {}
        self.trained: set[str] = set()
        self.stopping = threading.Event()

    def finish(self, job: Job) -> None:
        for segment in range(1, self.workers.segments + 1):
            if not self.train(job, segment / self.workers.segments):
                return

    def train(self, job: Job, share: float) -> bool:
        """Bring a run to this share of its steps, and say whether that worked."""
        folder, config = RunFolder(self.out / job.name), job.plan.config
        until = max(1, round(share * config.total_steps))
        try:
            if folder.path.exists() and not self.holds(job):
                self.set_aside(job.name)
            if not (folder.path.exists() and folder.summary()["steps"] >= until):
                self.trained.add(job.name)
                with self._lock:
                    self.study.keep_base()
                self.workers.train(recipe_of(job.plan), folder.path, until, config.threads)
        except (RunError, UserError, OSError) as error:
            self.fail(job.name, error)
            return False
        return True

    def holds(self, job: Job) -> bool:
        """Whether the job's folder has a run of its settings, made with the agents that it names."""
        folder = RunFolder(self.out / job.name)
        try:
            return folder.config().as_data() == job.plan.config.as_data() and all(
                RunFolder(folder.path / name).lineage()[0] in run.lineage() for name, run in job.plan.copies.items()
            )
        except (UserError, OSError) as error:
            if isinstance(error, NewerFormat):
                raise
        return False

    def fail(self, name: str, error: Exception) -> None:
        if not self.stopping.is_set():
            self.failures[name] = str(error)
            notice(f"{name} failed, and the others go on.")

    def set_aside(self, name: str) -> None:
        """Runs are never overwritten, and reports pass over hidden folders."""
        target = self.out / REPLACED / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}" / name
        target.parent.mkdir(parents=True)
        (self.out / name).rename(target)
        notice(f"{name} came from other settings, and was moved to {target}.")

    def for_each(self, work: Callable[[Item], None], items: Sequence[Item]) -> None:
        with ThreadPool(self.workers.slots) as pool, progress("Sweeping", len(items)) as report:
            for done, _ in enumerate(pool.imap_unordered(work, items), start=1):
                report(done, f"{done} of {len(items)}")

    def close(self) -> None:
        self.stopping.set()
        self.workers.close()
