"""A scheduler's signals, a requeued job, and disks without locks."""

import json
import os
import signal
import socket
from pathlib import Path

import pytest
from support import files, tiny_config, weights
from support.processes import finish, start, wait_for
from support.runs import quick_config, summary_of

from agents.train import train

JOB = ("--config", "c.json", "--resume", "run")
ENDLESS = tiny_config(env={"rules": "mini"}, total_steps=10**9, checkpoint_steps=10**9)


def has_trained():
    metrics = Path("run/metrics.jsonl")
    return metrics.exists() and "train/loss" in metrics.read_text()


def without_locks(answer, node):
    """Stands for a node of a cluster whose disk refuses flock."""
    import fcntl

    from agents.system import locks

    def refuse(*_):
        raise OSError(answer, os.strerror(answer))

    fcntl.flock, socket.gethostname, locks.LEASE_SECONDS = refuse, lambda: node, 1.5


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGUSR2])
def test_a_schedulers_warning_saves_the_run(number):
    Path("c.json").write_text(json.dumps(ENDLESS))
    job = start("--config", "c.json", "--out", "run")
    wait_for(has_trained)
    os.kill(job.pid, number)
    assert finish(job)[0] == 128 + number
    assert summary_of("run")["steps"] > 0


def test_one_command_starts_carries_on_extends_and_then_changes_nothing(command, short_evaluations):
    from agents.training.launch import start_run
    from agents.training.plan import plan_new_run

    Path("c.json").write_text(json.dumps(quick_config()))
    assert command("train", "--config", "c.json", "--resume", "whole")[0] == 0
    start_run(plan_new_run("c.json"), Path("run"), 64)
    assert "from step 64" in command("train", *JOB, "evaluation.games=2")[2]
    assert weights("run") == weights("whole")
    assert command("train", *JOB, "total_steps=256")[0] == 0
    before = files("run")
    assert "already finished, at step 256" in command("train", *JOB)[1]
    for other in ("seed=1", "total_steps=200", "env.rules.rolls=2"):
        status, _, error = command("train", *JOB, other)
        assert (status, f"another config, which has {other.partition('=')[0]}=" in error) == (2, True)
    assert files("run") == before


def test_a_requeued_job_carries_on_against_its_copy_of_the_same_opponent(command, short_evaluations):
    for seed in range(2):
        train(quick_config(seed=seed), out=f"rival-{seed}")
    Path("c.json").write_text(json.dumps(quick_config()))
    assert command("train", *JOB, "env.opponent=rival-0")[0] == 0
    assert command("train", *JOB, "env.opponent=rival-0", "total_steps=160")[0] == 0
    assert "opponent/ with seed=0" in command("train", *JOB, "env.opponent=rival-1")[2]


@pytest.mark.parametrize("answer", ["ENOSYS", "ENOLCK"])
def test_without_locks_a_living_job_keeps_its_folder_and_a_killed_one_does_not(answer):
    import errno

    def job(node):
        return start(*JOB, before=(without_locks, getattr(errno, answer), node))

    Path("c.json").write_text(json.dumps(ENDLESS))
    first = job("node1")
    try:
        wait_for(has_trained)
        status, output = finish(job("node2"))
        assert (status, "another trainer is running" in output) == (2, True)
    finally:
        first.kill()
    first.join()
    second = job("node2")
    wait_for(lambda: Path("run/events.out.tfevents.000002").exists() or not second.is_alive())
    second.terminate()
    assert finish(second)[0] == 128 + signal.SIGTERM
