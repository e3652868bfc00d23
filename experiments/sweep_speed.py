"""A sweep's runs an hour on two cores, beside the same sweep on one. Linux only, since it sets affinities."""

import os
import tempfile
from pathlib import Path

from agents.console import show_table
from experiments.measuring import show_hardware, watch_python

_RUNS = 2
_STUDY = f"seeds: {list(range(_RUNS))}\noverrides: {{total_steps: 2M}}"


def main() -> None:
    cores, hourly = sorted(os.sched_getaffinity(0)), {}
    for count in (1, 2):
        os.sched_setaffinity(0, cores[:count])
        with tempfile.TemporaryDirectory() as folder:
            (study := Path(folder, "study.yaml")).write_text(_STUDY)
            seconds, _ = watch_python("-m", "agents.sweep", "--config", str(study), "--out", folder)
        hourly[count] = 3600 * _RUNS / seconds
    show_hardware()
    show_table(
        ["cores", "runs an hour", "times one core"],
        ([n, f"{runs:.1f}", f"{runs / hourly[1]:.2f}"] for n, runs in hourly.items()),
    )


if __name__ == "__main__":
    main()
