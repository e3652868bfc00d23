"""A training run's memory over time, beside a process that only imports Stable-Baselines3.

Words after the command are overrides of quickstart, such as total_steps=50M.
"""

import contextlib
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil

from agents.console import say, show_table
from experiments.measuring import show_hardware

_SLICES = 10


def resident_megabytes(*arguments: str) -> np.ndarray:
    """Sampled twenty times a second, until the process ends."""
    samples = []
    with psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL) as process:
        with contextlib.suppress(psutil.NoSuchProcess):
            while process.poll() is None:
                samples.append(process.memory_info().rss / 1e6)
                time.sleep(0.05)
        if process.wait():
            raise SystemExit(f"{' '.join(arguments)} failed")
    return np.array(samples)


def main() -> None:
    peer = resident_megabytes("-c", "import sb3_contrib")
    with tempfile.TemporaryDirectory() as folder:
        run = resident_megabytes("-m", "agents.train", "--config", "quickstart", "--out", folder, *sys.argv[1:])
    show_hardware()
    slices = enumerate(np.array_split(run, _SLICES), start=1)
    show_table(["tenth of the run", "peak, MB"], ([number, f"{part.max():.0f}"] for number, part in slices))
    say(f"\nPeak: {run.max():.0f} MB. Importing sb3_contrib alone: {peer.max():.0f} MB.")


if __name__ == "__main__":
    main()
