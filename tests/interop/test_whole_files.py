"""Nothing half-written has its real name, and no command removes what it did not make."""

import os
import shutil
import signal
from pathlib import Path

import minari
import numpy as np
import pytest
from PIL import Image
from support.processes import finish, limit_file_size, start, wait_for

MINI = ("--rules", "mini")


@pytest.fixture(autouse=True)
def datasets(monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", "datasets")  # A relative path, on which Minari itself fails.


def in_datasets(size_limit=None):
    os.environ["MINARI_DATASETS_PATH"] = "datasets"
    if size_limit:
        limit_file_size(size_limit)


def recording(games, size_limit=None):
    return start(
        "random", *MINI, "--games", games, "--minari", "ours/few-v0", command="record", before=(in_datasets, size_limit)
    )


def is_writing():
    return any(path.stat().st_size for path in Path().glob("datasets/**/*.hdf5"))


def episodes_in(dataset_id="ours/few-v0"):
    return minari.MinariDataset(Path("datasets", dataset_id, "data").absolute()).total_episodes


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_recording_leaves_no_dataset_and_blocks_no_rerun(number, command):
    job = recording(20_000)
    wait_for(is_writing)
    os.kill(job.pid, number)
    finish(job)
    assert not Path("datasets/ours/few-v0").exists()
    assert command("record", "random", *MINI, "--games", 3, "--minari", "ours/few-v0")[0] == 0
    assert (episodes_in(), os.listdir("datasets")) == (3, ["ours"])  # noqa: PTH208


def test_of_two_overlapping_recordings_the_first_to_finish_keeps_its_dataset(command):
    slow = recording(600)
    wait_for(is_writing)
    os.kill(slow.pid, signal.SIGSTOP)
    try:
        assert command("record", "random", *MINI, "--games", 3, "--minari", "ours/few-v0")[0] == 0
    finally:
        os.kill(slow.pid, signal.SIGCONT)
    status, output = finish(slow)
    assert (status, "already exists" in output, episodes_in()) == (2, True, 3)


def test_a_full_disk_is_named():
    status, output = finish(recording(300, size_limit=100_000))
    assert (status, "cannot write to" in output, "Traceback" in output) == (1, True, False)
    assert not any(Path("datasets").iterdir())


def test_a_dataset_that_cannot_fit_is_refused_after_its_first_games(command, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10**9)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    status, _, error = command("record", "random", *MINI, "--games", "10M", "--minari", "ours/few-v0")
    assert (status, "has 1.0 GB free" in error) == (2, True)


def test_a_solved_games_dataset_can_normalise_its_scores(command):
    from agents.solve import solve

    command("record", "random", *MINI, "--games", 3, "--minari", "ours/few-v0")
    dataset = minari.MinariDataset(Path("datasets/ours/few-v0/data").absolute())
    assert minari.get_normalized_score(dataset, np.array([solve(rules="mini").value])) == pytest.approx(1)


def test_a_film_replaces_only_a_film_of_ours(command):
    Image.new("RGB", (40, 40), "#23282b").save("holiday.gif")
    before = Path("holiday.gif").read_bytes()
    assert "no film that general-rl wrote" in command("record", "random", *MINI, "--gif", "holiday.gif")[2]
    assert Path("holiday.gif").read_bytes() == before
    assert [command("record", "random", *MINI, "--gif", "game.gif", "--seed", seed)[0] for seed in (0, 1)] == [0, 0]


def test_an_exported_model_replaces_no_file_of_the_users(command):
    Path("notes.onnx").write_text("my notes")
    assert "no ONNX model that general-rl wrote" in command("export", "ppo", "--onnx", "notes.onnx")[2]
    assert Path("notes.onnx").read_text() == "my notes"
