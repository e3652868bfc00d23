"""Real trainers, stopped in every way, must resume to the weights of one that never was."""

import json
import os
import random
import signal
from pathlib import Path

import pytest
from support import board, curve, tiny_config, weights
from support.processes import finish, limit_file_size, signal_at_file_operation, start, use_terminal, wait_for
from support.runs import logged

from agents.registry import load_agent

NEW_RUN, RESUME = ("--config", "c.json", "--out", "run"), ("--resume", "run")
CONFIGS = {
    "ppo": tiny_config("ppo", env={"opponent": "self", "rules": "mini"}),
    "dqn": tiny_config("dqn", env={"opponent": "random", "rules": "mini"}),
}


@pytest.fixture(scope="module")
def references(tmp_path_factory):
    return tmp_path_factory.mktemp("references")


@pytest.fixture
def reference(request, references):
    """The uninterrupted run of the config, which is written to c.json."""
    name = getattr(request, "param", "ppo")
    Path("c.json").write_text(json.dumps(CONFIGS[name]))
    if not (references / name).exists():
        assert finish(start("--config", "c.json", "--out", references / name))[0] == 0
    return references / name


def resumes_to(reference):
    status, output = finish(start(*RESUME))
    assert status == 0, output
    assert weights("run") == weights(reference)
    tags = board(reference).Tags()["scalars"]
    assert {"train/loss", "rollout/ep_rew_mean"} <= set(tags)
    for tag in tags:
        ours, theirs = curve("run", tag), curve(reference, tag)
        assert [step for step, _ in ours] == [step for step, _ in theirs]
        assert tag.startswith("time/") or (ours, logged("run", tag)) == (theirs, logged(reference, tag))
    assert curve("run/baselines/random", "eval/mean_score") == curve(reference / "baselines/random", "eval/mean_score")
    assert not list(Path("run").rglob("*.partial"))
    return output


@pytest.mark.parametrize(("reference", "seed"), [("ppo", 0), ("dqn", 1)], indirect=["reference"])
def test_kills_at_random_moments(reference, seed):
    rng, kills = random.Random(seed), 0
    for _ in range(6):
        words = RESUME if Path("run").exists() else NEW_RUN
        moment = signal_at_file_operation, signal.SIGKILL, rng.randint(1, 40), rng.choice([0, rng.random() / 50])
        kills += finish(start(*words, before=moment))[0] == -signal.SIGKILL
        if Path("run").exists():
            load_agent("run")
    assert kills >= 3
    resumes_to(reference)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_says_how_to_resume(reference, number):
    status, output = finish(start(*NEW_RUN, before=(signal_at_file_operation, number, 29)))
    assert status == 128 + number
    assert "Saved at step 256" in output
    assert output.endswith("-m agents.train --resume run\n")
    resumes_to(reference)


def test_a_closed_terminal_saves_and_a_second_trainer_is_locked_out():
    Path("c.json").write_text(json.dumps(tiny_config(total_steps=10**9, checkpoint_steps=10**9)))
    outer, inner = os.openpty()
    trainer = start(*NEW_RUN, before=(use_terminal, os.ttyname(inner)))
    try:
        events = Path("run/baselines/optimal/events.out.tfevents.000001")
        wait_for(lambda: events.exists() and events.read_bytes().count(b"eval/mean_score") > 1)  # Beyond step 0.
        status, output = finish(start(*RESUME))
        assert status == 2
        assert "another trainer is running" in output
    finally:
        os.close(inner)
        os.close(outer)
    assert finish(trainer)[0] == 128 + signal.SIGHUP
    assert json.loads(Path("run/summary.json").read_text())["steps"] >= 640


@pytest.mark.parametrize("reference", ["dqn"], indirect=True)
def test_damaged_checkpoints_fall_back_to_the_one_before(reference):
    finish(start(*NEW_RUN, before=(signal_at_file_operation, signal.SIGTERM, 48)))
    *_, older, newer, newest = sorted(Path("run/checkpoints").iterdir())
    newest.write_bytes(newest.read_bytes()[:-100])
    newer.write_bytes(newer.read_bytes()[:-1] + b"\x55")
    output = resumes_to(reference)
    assert f"{newest} is damaged (it is cut short" in output
    assert f"{newer} is damaged (its checksum is wrong" in output
    assert f"from step {int(older.stem[5:]):,}" in output


def test_a_failed_write_leaves_a_folder_that_loads_and_resumes(reference):
    finish(start(*NEW_RUN, before=(signal_at_file_operation, signal.SIGTERM, 35)))
    before = weights("run")
    status, output = finish(start(*RESUME, before=(limit_file_size, 20_000)))
    assert (status, weights("run")) == (1, before)
    assert "cannot write to run: File too large" in output
    assert "Traceback" not in output
    resumes_to(reference)
