"""Brings a study's runs up to date in its folder: only what is missing, unfinished or changed is trained."""

import contextlib
import multiprocessing
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Protocol, TypeVar

from agents.config.idle_keys import effective_settings
from agents.config.schema import Config
from agents.runs.code_records import all_unedited
from agents.runs.fingerprints import same_code, take_fingerprints
from agents.runs.folder import RunFolder
from agents.runs.upgrades import NewerFormat
from agents.studies.segments import Recipe, has_begun, recipe_of
from agents.studies.study import Job, Study
from agents.system.console import notice, notice_once, progress
from agents.system.errors import RunError
from general_env.errors import UserError

REPLACED = ".replaced"
_SECONDS_BETWEEN_WAKINGS = 0.2  # On Windows, Ctrl-C does not end a wait.

Item = TypeVar("Item")


class Workers(Protocol):
    slots: int
    segments: int

    def train(self, recipe: Recipe, folder: Path, until: int, threads: int) -> None: ...
    def close(self) -> None: ...


@contextlib.contextmanager
def naming_damage(folder: Path) -> Iterator[None]:
    """A folder that cannot be read stays where it is, since most of its work may be sound."""
    try:
        yield
    except NewerFormat:
        raise
    except UserError as error:
        raise UserError(f"{error}\n    Mend that, or delete {folder} to have it trained anew.") from None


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
            if self.is_outdated(job):
                self.set_aside(job.name)
            with naming_damage(folder.path):
                reached = has_begun(folder.path) and folder.needs_no_training(until)
            if not reached:
                self.trained.add(job.name)
                with self._lock:
                    self.study.keep_records()
                self.workers.train(recipe_of(job.plan), folder.path, until, config.threads)
        except (RunError, UserError, OSError) as error:
            self.fail(job.name, error)
            return False
        return True

    def is_outdated(self, job: Job) -> bool:
        """Whether the job's folder has a run of other settings, code or agents. Damage is a `UserError`."""
        if not has_begun(path := self.out / job.name):
            return False
        named = {name: run.lineage() for name, run in job.plan.copies.items()}
        with naming_damage(path):
            run = RunFolder(path)
            if not all_unedited(run.summary().get("code", {}), job.plan.code) or self._features_differ(run, job):
                return True
            _remark_on_old_digests(run, job)
            return effective_settings(run.config()) != effective_settings(self._config_wanted(run, job)) or any(
                RunFolder(path / name).lineage()[0] not in lineage for name, lineage in named.items()
            )

    def _config_wanted(self, run: RunFolder, job: Job) -> Config:
        """The job's config, with the size and observation of the run's own start if that has been replaced since."""
        named, own = job.plan.copies.get("init_from"), run.path / "init_from"
        if not (named and own.is_dir() and RunFolder(own).lineage()[0] in named.lineage()[1:]):
            return job.plan.config
        with self._lock:
            return job.plan_starting_from(own).config

    def _features_differ(self, run: RunFolder, job: Job) -> bool:
        """Whether they give other numbers than the run's did. Unedited code can, if it reads a file."""
        with self._lock:
            found = take_fingerprints(job.plan.config, job.plan.parts)
        return same_code(run.summary().get("fingerprints", {}), found) is False

    def fail(self, name: str, error: Exception) -> None:
        if not self.stopping.is_set():
            self.failures[name] = str(error)
            notice(f"{name} failed, and the others go on.")

    def set_aside(self, name: str) -> None:
        """Runs are never overwritten, and reports pass over hidden folders."""
        target = self.out / REPLACED / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}" / name
        target.parent.mkdir(parents=True)
        (self.out / name).rename(target)
        notice(f"{name} came from other settings or code, and was moved to {target}.")

    def for_each(self, work: Callable[[Item], None], items: Sequence[Item]) -> None:
        with ThreadPool(self.workers.slots) as pool, progress("Sweeping", len(items)) as report:
            results, done = pool.imap_unordered(work, items), 0
            while done < len(items):
                with contextlib.suppress(multiprocessing.TimeoutError):
                    results.next(_SECONDS_BETWEEN_WAKINGS)
                    done += 1
                    report(done, f"{done} of {len(items)}")

    def close(self) -> None:
        self.stopping.set()
        self.workers.close()


def _remark_on_old_digests(run: RunFolder, job: Job) -> None:
    recorded = run.summary().get("code", {})
    for kind, name, part in job.plan.parts.listed:
        if part.origin and not part.origin.files and "earlier_digests" not in recorded[f"{kind} {name}"]:
            notice_once(
                f"Release 1.1 trained some runs with the {kind} '{name}', and recorded none of its helpers or "
                "constants. If you have edited those since, delete these runs to have them trained anew."
            )
