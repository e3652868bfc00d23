"""The cores and memory that this process may really use, inside a container too."""

import math
import os
from pathlib import Path

import psutil

from general_env.errors import UserError

_CGROUPS = Path("/sys/fs/cgroup")
_MEMORY_SHARE = 0.8  # The rest is left to the libraries and to the system.


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = _cgroup_numbers("cpu.max")
    quotas += [a + b for a in _cgroup_numbers("cpu/cpu.cfs_quota_us") for b in _cgroup_numbers("cpu/cpu.cfs_period_us")]
    return min([cores, *(math.ceil(quota / period) for quota, period in quotas)])


def usable_memory() -> int:
    limits = _cgroup_numbers("memory.max") + _cgroup_numbers("memory/memory.limit_in_bytes")
    sizes = [psutil.virtual_memory().total, *(limit for (limit,) in limits)]
    if hasattr(psutil, "RLIMIT_AS"):
        sizes.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return int(_MEMORY_SHARE * min(size for size in sizes if size > 0))


def require_memory(needed: float, what: str, advice: str) -> None:
    """Refuse now what the kernel would kill later."""
    usable = usable_memory()
    if needed > usable:
        raise UserError(
            f"{what} would need about {needed / 1e9:,.1f} GB of memory, "
            f"and {usable / 1e9:,.1f} GB can be used here. {advice}"
        )


def _cgroup_numbers(name: str) -> list[list[int]]:
    """The numbers in each file of that name, from this process's control group up to the root."""
    groups = [line.split(":", 2)[-1].lstrip("/") for line in _read(Path("/proc/self/cgroup")).splitlines()]
    folders = {folder for group in groups for folder in (Path(group), *Path(group).parents)}
    controller, _, file = name.rpartition("/")
    contents = [_read(_CGROUPS / controller / folder / file).split() for folder in folders]
    return [list(map(int, words)) for words in contents if words and words[0].isdigit()]


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
