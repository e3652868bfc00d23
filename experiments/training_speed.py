"""Our trainers beside those of release 1.1: speed, share of the matrix-product limit, and memory."""

import functools
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import torch

from agents.system.console import say, show_table
from agents.training.launch import make_trainer
from agents.training.plan import plan_new_run
from experiments.measuring import show_hardware, take_turns, watch_python
from experiments.products import Products
from experiments.versions import TODAY, ask, environment_for, release, worker

_CASES = ["quickstart", "dqn", "selfplay", "conquest-v1", "quickstart algo=a2c", "ppo", "ppo threads=2"]
_WITH_LIMITS = ["quickstart", "dqn"]
_ROUNDS = 9
_SHORT_RUN = 200_000


def main() -> None:
    torch.set_num_threads(1)
    show_hardware()
    code = str(TODAY / "examples/a2c.py")
    with (
        worker(release("1.1"), "speed_worker", "1.1", code) as old,
        worker(TODAY, "speed_worker", "today", code) as new,
    ):
        say(f"Steps a second, as the medians of {_ROUNDS} rounds in which the two take turns:\n")
        rows = [_compare(old, new, case) for case in _CASES]
        show_table(["config", "1.1", "today", "today / 1.1", "its range"], rows)
        say("\nThe speed if the trainer did nothing but its matrix products, at torch's best rate for their shapes:\n")
        show_table(["config", "operations a step", "limit", "share of it"], [_limit(new, it) for it in _WITH_LIMITS])
    _memory()


def _compare(old: subprocess.Popen[str], new: subprocess.Popen[str], case: str) -> list[str]:
    words = *case.split(), "total_steps=1000M"
    speeds = take_turns(
        {"old": functools.partial(ask, old, *words), "new": functools.partial(ask, new, *words)}, _ROUNDS
    )
    ratios = speeds["new"] / speeds["old"]
    medians = (f"{np.median(speeds[name]):,.0f}" for name in ("old", "new"))
    return [case, *medians, f"{np.median(ratios):.2f}", f"{ratios.min():.2f} to {ratios.max():.2f}"]


def _limit(new: subprocess.Popen[str], config: str) -> list[str]:
    products = Products(make_trainer(plan_new_run(config)))
    speeds = take_turns({"own": functools.partial(ask, new, config, "total_steps=1000M"), "limit": products.limit}, 3)
    share = np.median(speeds["own"] / speeds["limit"])
    return [config, f"{products.operations:,.0f}", f"{np.median(speeds['limit']):,.0f}", f"{share:.0%}"]


def _memory() -> None:
    versions = {"1.1": release("1.1"), "today": TODAY}
    for version in versions.values():
        _peak_memory(version, "quickstart", 1)  # Fills the caches, since compiling and solving take memory too.
    say(f"\nPeak MB of a whole run of {_SHORT_RUN:,} steps, with its evaluations:\n")
    rows = [
        [config, *(_peak_memory(each, config, _SHORT_RUN) for each in versions.values())] for config in _WITH_LIMITS
    ]
    show_table(["config", *versions], rows, numbers="{:.0f}")


def _peak_memory(version: Path, config: str, steps: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = "-m", "agents.train", "--config", config, "--out", folder, f"total_steps={steps}"
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return watch_python(*command, env=environment_for(version), **quiet)[1].max()


if __name__ == "__main__":
    main()
