"""Stopping a sweep or one of its workers. The Ray here is a stand-in that runs each task in the calling thread."""

import _thread
import signal
import sys
import threading
from concurrent.futures import Future
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import tiny_config, weights

from agents import sweep
from agents.learning.trainer import Trainer
from agents.runs.folder import RunFolder
from agents.studies.ray_workers import RayWorkers
from agents.studies.segments import recipe_of
from agents.system.errors import RunError
from agents.training.plan import plan_new_run


class FakeRay:
    exceptions = SimpleNamespace(RayError=ChildProcessError)

    def __init__(self):
        self.tasks = 0

    def init(self, **options):
        pass

    def shutdown(self):
        pass

    def nodes(self):
        return [{"Alive": True, "Resources": self.cluster_resources()}]

    def cluster_resources(self):
        return {"CPU": 1}

    def remote(self, function):
        def submit(*arguments):
            self.tasks += 1
            answer = Future()
            try:
                answer.set_result(function(*arguments))
            except KeyboardInterrupt:  # Ray takes it for a cancellation, and does not try again.
                answer.set_exception(self.exceptions.RayError("the task was cancelled"))
            return SimpleNamespace(future=lambda: answer)

        return SimpleNamespace(options=lambda **_: SimpleNamespace(remote=submit))


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", ray := FakeRay())
    plan = plan_new_run(tiny_config())
    workers = RayWorkers("stand-in", [plan])
    return ray, workers, lambda: workers.train(recipe_of(plan), Path("run"), 1280, 1)


def terminate_at(steps, monkeypatch):
    def advance(trainer, advance=Trainer.advance):
        advance(trainer)
        if trainer.steps in steps:
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(Trainer, "advance", advance)


def test_a_run_goes_on_from_where_a_ray_worker_was_told_to_end(cluster, trained_run, monkeypatch):
    ray, _, train = cluster
    terminate_at({384}, monkeypatch)
    train()
    assert (ray.tasks, weights("run")) == (2, weights(trained_run))


def test_ray_workers_that_keep_ending_fail_the_run_and_keep_its_steps(cluster, monkeypatch):
    terminate_at(range(1280), monkeypatch)
    with pytest.raises(RunError, match="told to end 4 times"):
        cluster[2]()
    assert RunFolder(Path("run")).steps_done() == 4 * 128


def test_no_task_is_sent_after_leaving_the_cluster(cluster):
    ray, workers, train = cluster
    workers.close()
    with pytest.raises(RunError, match="stopped"):
        train()
    assert ray.tasks == 0


def test_ctrl_c_reaches_the_trainers_though_it_ends_no_wait_as_on_windows(command, monkeypatch):
    told_to_end, gave_up = threading.Event(), threading.Event()

    def train(*_):
        told_to_end.wait(0.1)  # Until the sweep has begun to wait.
        _thread.interrupt_main()  # It marks the signal as received, and wakes nothing.
        if not told_to_end.wait(20):
            gave_up.set()

    workers = SimpleNamespace(slots=1, segments=1, train=train, close=told_to_end.set)
    monkeypatch.setattr(sweep, "LocalWorkers", lambda plans: workers)
    Path("s.yaml").write_text("base: quickstart")
    status, _, error = command("sweep", "--config", "s.yaml")
    assert (status, told_to_end.is_set(), gave_up.is_set()) == (130, True, False)
    assert "The same command carries the study on" in error
