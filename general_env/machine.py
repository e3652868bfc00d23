"""The memory that this process may really use, inside a container too."""

from pathlib import Path

import psutil

from general_env.errors import UserError

_CGROUPS = Path("/sys/fs/cgroup")
_MEMORY_SHARE = 0.8  # The rest is left to the libraries and to the system.


def usable_memory() -> int:
    limits = _cgroup_limits("memory.max") + _cgroup_limits("memory/memory.limit_in_bytes")
    sizes = [psutil.virtual_memory().total, *limits]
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


def _cgroup_limits(name: str) -> list[int]:
    """The number in each file of that name, from this process's control group up to the root."""
    groups = [line.split(":", 2)[-1].lstrip("/") for line in _read(Path("/proc/self/cgroup")).splitlines()]
    folders = {folder for group in groups for folder in (Path(group), *Path(group).parents)}
    controller, _, file = name.rpartition("/")
    contents = [_read(_CGROUPS / controller / folder / file).strip() for folder in folders]
    return [int(text) for text in contents if text.isdigit()]


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
