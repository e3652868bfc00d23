"""What the benchmarks share."""

import contextlib
import platform
import re
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from loky import cpu_count

from agents.system.console import say, show_table


def show_hardware() -> None:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.processor()
    say(f"{processor}, {cpu_count()} cores, {platform.system()}, Python {platform.python_version()}\n")


def watch_python(*arguments: str, **options: Any) -> tuple[float, np.ndarray]:
    """Run a process. Returns its seconds, and its resident megabytes at every twentieth of a second."""
    samples, started = [], time.perf_counter()
    with psutil.Popen([sys.executable, *arguments], **options) as process:
        with contextlib.suppress(psutil.NoSuchProcess):
            while process.poll() is None:
                samples.append(process.memory_info().rss / 1e6)
                time.sleep(0.05)
        if process.wait():
            raise SystemExit(f"{' '.join(arguments)} failed")
    return time.perf_counter() - started, np.array(samples)


def take_turns(
    contenders: Mapping[str, Callable[[], float]], rounds: int, *, warm_up: bool = True
) -> dict[str, np.ndarray]:
    """Each contender's figure in each round. They alternate, so noise hits all alike."""
    figures = np.array([[measure() for measure in contenders.values()] for _ in range(warm_up + rounds)])
    return dict(zip(contenders, figures[-rounds:].T, strict=True))


def show_speeds(speeds: Mapping[str, np.ndarray], unit: str = "steps a second") -> None:
    """The medians of `take_turns`, each compared with the first."""
    first, rows = next(iter(speeds.values())), []
    for name, own in speeds.items():
        ratios = own / first
        spread = f"{ratios.min():.2f} to {ratios.max():.2f}"
        rows.append([name, f"{np.median(own):,.0f}", f"{np.median(ratios):.2f}", spread])
    show_table(["", unit, "times the first", f"over {len(first)} rounds"], rows)


def compare_speeds(
    contenders: Mapping[str, Callable[[], float]], rounds: int, unit: str = "steps a second", *, warm_up: bool = True
) -> None:
    """Each contender returns its speed."""
    speeds = take_turns(contenders, rounds, warm_up=warm_up)
    show_hardware()
    show_speeds(speeds, unit)
