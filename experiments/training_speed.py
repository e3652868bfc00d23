"""Our trainers beside the first release's, on its settings: speed, share of the matrix-product limit, and memory."""

import functools
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import torch

from agents.learning.learner import Learner
from agents.runs.custom_code import CustomCode
from agents.system.console import say, show_table
from agents.training.plan import plan_new_run
from experiments.measuring import show_hardware, show_speeds, take_turns, watch_python
from experiments.products import Products
from experiments.versions import RELEASED_CONFIGS, TODAY, ask, environment_for, first_release, worker

_CONFIGS = {"PPO": str(RELEASED_CONFIGS / "quickstart.yaml"), "DQN": str(RELEASED_CONFIGS / "dqn.yaml")}
_ROUNDS = 5
_SHORT_RUN = 200_000


def main() -> None:
    torch.set_num_threads(1)
    show_hardware()
    with worker(first_release(), "speed_worker", "release") as release, worker(TODAY, "speed_worker") as today:
        for precision in ["float32", "bfloat16"] if torch.cpu._is_avx512_bf16_supported() else ["float32"]:
            for algorithm, config in _CONFIGS.items():
                say(f"{algorithm} in {precision}, medians of {_ROUNDS} rounds:\n")
                _compare(release, today, config, f"precision={precision}")
        _second_core(today)
    _memory()


def _second_core(today: subprocess.Popen[str]) -> None:
    say(f"The ppo config, whose minibatches are larger, in float32, medians of {_ROUNDS} rounds:\n")
    trainers = {
        threads: functools.partial(ask, today, "ppo", "precision=float32", threads)
        for threads in ("threads=1", "threads=2")
    }
    show_speeds(take_turns(trainers, _ROUNDS))


def _memory() -> None:
    versions = {"first release": first_release(), "today": TODAY}
    for version in versions.values():
        _peak_memory(version, _CONFIGS["PPO"], 1)  # Fills the caches, since compiling and solving take memory too.
    say(f"\nPeak MB of a whole run of {_SHORT_RUN:,} steps, with its evaluations:\n")
    rows = [
        [name, *(_peak_memory(each, config, _SHORT_RUN) for each in versions.values())]
        for name, config in _CONFIGS.items()
    ]
    show_table(["", *versions], rows, numbers="{:.0f}")


def _compare(release: subprocess.Popen[str], today: subprocess.Popen[str], config: str, precision: str) -> None:
    learner = Learner(plan_new_run(config, [precision], CustomCode()).config, CustomCode(), None)
    work = {"the plain network": Products(learner, fast_path=False), "the fast path": Products(learner, fast_path=True)}
    trainers = {
        "first release": functools.partial(ask, release, config, precision),
        "today": functools.partial(ask, today, config, precision),
        "today, threads=2": functools.partial(ask, today, config, precision, "threads=2"),
    }
    speeds = take_turns(trainers | {name: products.limit for name, products in work.items()}, _ROUNDS)
    show_speeds({name: speeds[name] for name in trainers})
    say("")
    rows = []
    for name, products in work.items():
        limit = np.median(speeds[name])
        release_share, share = (f"{np.median(speeds[each] / speeds[name]):.0%}" for each in ("first release", "today"))
        figures = f"{products.operations:,.0f}", f"{limit * products.operations / 1e9:.0f}", f"{limit:,.0f}"
        rows.append([name, *figures, share, release_share if name == "the plain network" else ""])
    show_table(["products of", "operations a step", "GFLOP/s", "limit, steps a second", "today", "release"], rows)
    say("")


def _peak_memory(version: Path, config: str, steps: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = "-m", "agents.train", "--config", config, "--out", folder, f"total_steps={steps}"
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return watch_python(*command, env=environment_for(version), **quiet)[1].max()


if __name__ == "__main__":
    main()
