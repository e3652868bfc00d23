"""The time and memory that the two-player solver and the arena take as commands, beside the one-player solver."""

import os
import tempfile

from agents.system.console import show_table
from experiments.measuring import show_hardware, watch_python

_COMMANDS = {
    "solve, one player": "agents.solve --json",
    "solve, two players": "agents.solve --players 2 --json",
    "the same, cached": "agents.solve --players 2 --json",
    "arena, a million games": "agents.arena optimal optimal --games 1M --json",
}


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        for name, command in _COMMANDS.items():
            seconds, megabytes = watch_python("-m", *command.split())
            rows.append([name, f"{seconds:.1f}", f"{megabytes.max():.0f}"])
    show_hardware()
    show_table(["", "seconds", "peak, MB"], rows)


if __name__ == "__main__":
    main()
