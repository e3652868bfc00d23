"""A training run's memory over time, beside a process that only imports Stable-Baselines3.

Words after the command are overrides of quickstart, such as total_steps=50M.
"""

import sys
import tempfile

import numpy as np

from agents.system.console import say, show_table
from experiments.measuring import show_hardware, watch_python

_SLICES = 10


def main() -> None:
    _, peer = watch_python("-c", "import sb3_contrib")
    with tempfile.TemporaryDirectory() as folder:
        _, run = watch_python("-m", "agents.train", "--config", "quickstart", "--out", folder, *sys.argv[1:])
    show_hardware()
    slices = enumerate(np.array_split(run, _SLICES), start=1)
    show_table(["tenth of the run", "peak, MB"], ([number, f"{part.max():.0f}"] for number, part in slices))
    say(f"\nPeak: {run.max():.0f} MB. Importing sb3_contrib alone: {peer.max():.0f} MB.")


if __name__ == "__main__":
    main()
