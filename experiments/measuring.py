"""What the benchmarks share."""

import contextlib
import platform
import re
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import psutil
from loky import cpu_count

from agents.system.console import say, show_table


def show_hardware() -> None:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.processor()
    say(f"{processor}, {cpu_count()} cores, {platform.system()}, Python {platform.python_version()}\n")


def watch_python(*arguments: str) -> tuple[float, np.ndarray]:
    """Run a process. Returns its seconds, and its resident megabytes at every twentieth of a second."""
    samples, started = [], time.perf_counter()
    with psutil.Popen([sys.executable, *arguments]) as process:
        with contextlib.suppress(psutil.NoSuchProcess):
            while process.poll() is None:
                samples.append(process.memory_info().rss / 1e6)
                time.sleep(0.05)
        if process.wait():
            raise SystemExit(f"{' '.join(arguments)} failed")
    return time.perf_counter() - started, np.array(samples)


def compare_speeds(
    contenders: Mapping[str, Callable[[], float]], rounds: int, unit: str = "steps a second", *, warm_up: bool = True
) -> None:
    """Each contender returns its speed, and is compared with the first. They take turns, so noise hits all alike."""
    if warm_up:
        for measure in contenders.values():
            measure()
    speeds = [[measure() for measure in contenders.values()] for _ in range(rounds)]
    rows = []
    for index, name in enumerate(contenders):
        ratios = [speed[index] / speed[0] for speed in speeds]
        median = statistics.median(speed[index] for speed in speeds)
        rows.append(
            [
                name,
                f"{median:,.0f}",
                f"{statistics.median(ratios):.2f}",
                f"{min(ratios):.2f} to {max(ratios):.2f}",
            ]
        )
    show_hardware()
    show_table(["", unit, "times the first", f"over {rounds} rounds"], rows)
