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

from agents.system.console import say


def show_hardware() -> None:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.processor()
    say(f"{processor}, {cpu_count()} cores, {platform.system()}, Python {platform.python_version()}\n")


def watch_python(*arguments: str, **options: Any) -> tuple[float, np.ndarray]:
    """Run a process. Returns its seconds, and for each tenth of a second the resident megabytes of its largest part."""
    samples, started = [], time.perf_counter()
    with psutil.Popen([sys.executable, *arguments], **options) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                samples.append(
                    max(part.memory_info().rss for part in [process, *process.children(recursive=True)]) / 1e6
                )
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.1)
        if process.wait():
            raise SystemExit(f"{' '.join(arguments)} failed")
    return time.perf_counter() - started, np.array(samples)


def take_turns(
    contenders: Mapping[str, Callable[[], float]], rounds: int, *, warm_up: bool = True
) -> dict[str, np.ndarray]:
    """Each contender's figure in each round. They alternate, so noise hits all alike."""
    figures = np.array([[measure() for measure in contenders.values()] for _ in range(warm_up + rounds)])
    return dict(zip(contenders, figures[-rounds:].T, strict=True))
