"""Trainers on a Ray cluster. A segment's folder travels there and back, so no disk is shared."""

import contextlib
import logging
import shutil
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from agents.runs.folder import RunFolder
from agents.studies.segments import Files, Recipe, read_files, train_segment_elsewhere, write_files
from agents.system.errors import RunError
from agents.system.user_code import for_workers
from agents.training.plan import Plan
from general_env.errors import UserError

_RETRIES = 3


class RayWorkers:
    segments = 4  # So that a lost worker costs a quarter of a run at most.

    def __init__(self, address: str, plans: Sequence[Plan]) -> None:
        self._code = for_workers()
        try:
            import ray
        except ImportError:
            raise UserError(
                "--ray needs Ray: install general-rl with its 'ray' extra, as in pip install '.[ray]'"
            ) from None
        if address in ("", "local"):
            raise UserError("--ray takes the address of a running cluster, such as 127.0.0.1:6379")
        if any(plan.config.device.startswith("cuda") for plan in plans):
            raise UserError("runs on Ray reserve CPUs alone, so device cannot be cuda")
        try:
            ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise UserError(f"cannot reach a Ray cluster at {address}: {error}") from None
        self._ray, self._lock, self._closed = ray, threading.Lock(), False
        threads = max(plan.config.threads for plan in plans)
        if not any(node["Alive"] and node["Resources"].get("CPU", 0) >= threads for node in ray.nodes()):
            self.close()
            raise UserError(f"no node of the cluster at {address} has the {threads} CPUs that a run needs")
        self.slots = int(ray.cluster_resources()["CPU"]) // threads
        self._task = ray.remote(train_segment_elsewhere)

    def train(self, recipe: Recipe, folder: Path, until: int, threads: int) -> None:
        """Ray tries again when a worker is lost, and this loop when one was told to end and saved."""
        if not folder.exists() and _aside(folder, "old").exists():  # A kill came between the two renames.
            _aside(folder, "old").rename(folder)
        for _ in range(1 + _RETRIES):
            so_far = read_files(folder)
            with self._connected():
                task = self._task.options(num_cpus=threads, max_retries=_RETRIES).remote(
                    self._code, recipe, so_far, until
                )
                answer = task.future()  # Unlike `ray.get`, waiting for it needs no connection.
            try:
                files = answer.result()
            except self._ray.exceptions.RayError as error:
                raise RunError(str(error).strip().splitlines()[-1]) from None
            if isinstance(files, str):
                raise RunError(files)
            with self._connected():  # So that a stop cannot come between the two renames.
                _replace(folder, files)
            if files and RunFolder(folder).needs_no_training(until):
                return
        raise RunError(f"its workers were told to end {1 + _RETRIES} times. What they trained is kept")

    def close(self) -> None:
        """The cluster ends the tasks of a driver that has left."""
        with self._lock:
            self._closed = True
            self._ray.shutdown()

    @contextlib.contextmanager
    def _connected(self) -> Iterator[None]:
        """Any call after `shutdown` would have Ray start a cluster of its own, which listens beyond this machine."""
        with self._lock:
            if self._closed:
                raise RunError("the study was stopped")
            yield


def _aside(folder: Path, age: str) -> Path:
    return folder.with_name(f".{folder.name}-{age}")


def _replace(folder: Path, files: Files) -> None:
    arrived, before = _aside(folder, "new"), _aside(folder, "old")
    for leftover in (arrived, before):
        shutil.rmtree(leftover, ignore_errors=True)
    arrived.mkdir(parents=True)
    write_files(arrived, files)
    if folder.exists():
        folder.rename(before)
    arrived.rename(folder)
    shutil.rmtree(before, ignore_errors=True)
