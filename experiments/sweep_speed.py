"""A sweep's runs an hour on two cores, beside the same sweep on one. Linux only, since it sets affinities."""

import os
import tempfile
from functools import partial
from pathlib import Path

from experiments.measuring import compare_speeds, watch_python

_RUNS = 2


def runs_an_hour(cores: list[int], steps: str = "2M") -> float:
    os.sched_setaffinity(0, cores)
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study.yaml")
        study.write_text(f"seeds: {list(range(_RUNS))}\noverrides: {{total_steps: {steps}}}")
        seconds, _ = watch_python("-m", "agents.sweep", "--config", str(study), "--out", folder)
    return 3600 * _RUNS / seconds


def main() -> None:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise SystemExit("this needs two cores")
    runs_an_hour(cores[:2], steps="4k")  # Compiles, and solves the game.
    sweeps = {"one core": partial(runs_an_hour, cores[:1]), "two cores": partial(runs_an_hour, cores[:2])}
    compare_speeds(sweeps, rounds=3, unit="runs an hour", warm_up=False)


if __name__ == "__main__":
    main()
