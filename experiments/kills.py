"""Kills training, sweeps, `record` and `export` at random moments, and checks what each kill leaves. Not for Windows.

Each command is forked from a process that has imported everything, so that the kills fall into its work.
"""

import argparse
import contextlib
import importlib
import json
import multiprocessing
import os
import random
import shutil
import signal
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import minari
import onnx
import psutil
from PIL import Image

from agents.runs.folder import MODEL, RunFolder
from agents.system.cli import run
from agents.system.console import show_table

_CONFIG = {
    "env": {"rules": "mini", "num_envs": 64},
    "network": {"width": 32, "depth": 1},
    "total_steps": 40_000,
    "checkpoint_steps": 1024,
    "evaluation": {"steps": 10_000, "games": 20, "final_games": 20},
}
_GAMES = 150
_PRELOADED = ["agents.training.launch", "agents.interop.dataset_writing", "agents.interop.onnx_file", "onnxscript"]


class Job(NamedTuple):
    words: str
    result: Callable[[], object]  # What it has made so far, or None. It fails on anything that is not whole.
    carries_on: bool = False  # Whether the same command goes on from what a kill has left.


def _weights() -> dict[str, bytes] | None:
    """Those of all runs, once they are finished. Each run that is there must load, and must have lost no checkpoint."""
    runs = [RunFolder(path.parent) for path in Path("out").glob("[!.]*/**/summary.json") if "/." not in str(path)]
    for folder in runs:
        newest = folder.newest_checkpoint()
        assert newest and folder.weights() and newest["steps"] == folder.kept_steps()[-1] >= folder.summary()["steps"]
    finished = runs and all(folder.has_reached(folder.config().total_steps) for folder in runs)
    return {str(folder): (folder.path / MODEL).read_bytes() for folder in runs} if finished else None


def _recording() -> object:
    if Path("out/game.gif").exists():
        with Image.open("out/game.gif") as film:
            film.seek(film.n_frames - 1)  # type: ignore[attr-defined]
            film.load()
    if not minari.list_local_datasets():
        return None
    return [episode.rewards.sum() for episode in minari.load_dataset("ours/random-v0")]


def _model() -> object:
    return len(onnx.load("out/ppo.onnx").graph.node) if Path("out/ppo.onnx").exists() else None


_JOBS = {
    "train": Job("--config c.json --resume out/run", _weights, carries_on=True),
    "sweep": Job("--config s.json --out out/study", _weights, carries_on=True),
    "record": Job(f"random --rules mini --games {_GAMES} --gif out/game.gif --minari ours/random-v0", _recording),
    "export": Job("ppo --onnx out/ppo.onnx", _model),
}


def _command(name: str) -> None:
    for stream in (1, 2):
        os.dup2(os.open("log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
    run(importlib.import_module(f"agents.{name}").main, _JOBS[name].words.split())


def _attempt(name: str, seconds: float | None) -> bool:
    """Run the command, and kill it with all its children after so many seconds. Returns whether it was killed."""
    (process := multiprocessing.get_context("forkserver").Process(target=_command, args=(name,))).start()
    process.join(seconds)
    family = []
    with contextlib.suppress(psutil.NoSuchProcess):
        family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)] if process.is_alive() else []
    for member in family:
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL), Path("log").read_text()[-2000:]
    return process.exitcode != 0


def _checked_kills(name: str, kills: int, rng: random.Random) -> int:
    """Returns how often the work was then brought to its end, each time with the result of an undisturbed command."""
    job, ends = _JOBS[name], 0
    for _ in range(2):  # The first time also starts the process that the others are forked from.
        shutil.rmtree("out", ignore_errors=True)
        started = time.monotonic()
        _attempt(name, None)
    seconds, whole = time.monotonic() - started, job.result()
    shutil.rmtree("out")
    while kills or Path("out").exists():
        was_killed = _attempt(name, rng.uniform(0, 1.05 * seconds) if kills else None)
        kills -= was_killed
        result = job.result()
        if not was_killed or (result is not None and not job.carries_on):
            assert result == whole
            shutil.rmtree("out")
            ends += 1
    return ends


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", default=list(_JOBS))
    parser.add_argument("--kills", type=int, default=50, help="of each command")
    args = parser.parse_args()
    multiprocessing.set_forkserver_preload(["__main__", *_PRELOADED])
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ.update(MINARI_DATASETS_PATH=f"{scratch}/out/datasets", OMP_NUM_THREADS="1")
        Path("c.json").write_text(json.dumps(_CONFIG))
        Path("s.json").write_text(
            json.dumps({"base": "c.json", "seeds": [0, 1, 2], "overrides": {"total_steps": 80_000}})
        )
        rows = [[name, args.kills, _checked_kills(name, args.kills, random.Random(0))] for name in args.commands]
    show_table(["command", "kills", "ended as if undisturbed"], rows)


if __name__ == "__main__":
    main()
