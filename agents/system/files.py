"""Writing a file so that a kill or a full disk leaves either the old one or the new, never a part.

This is `Path.replace`, and not boltons' `atomic_save`, which on Windows hides why a replacement failed.
"""

import contextlib
import os
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

from agents.system.errors import RunError
from general_env.errors import UserError

_PAUSES = (0.01, 0.04, 0.15, 0.3, 0.5, 1, 1, 2)  # Seconds.


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot make the folder {path}: {error.strerror}") from None
    return path


@contextlib.contextmanager
def writing_to(place: object, advice: str = "") -> Iterator[None]:
    """Say where a write failed, which the system's own message for a full disk does not."""
    try:
        yield
    except OSError as error:
        raise RunError(f"cannot write to {place}: {error.strerror or error}. {advice}".rstrip()) from error


def write_atomically(path: Path, *contents: bytes | memoryview | str) -> None:
    """Replace a file all at once. Commands that write one file at the same time each leave it whole."""
    partial = path.with_name(f".{path.name[:50]}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("xb") as file:
            file.writelines(part.encode() if isinstance(part, str) else part for part in contents)
            file.flush()
            os.fsync(file.fileno())
        _replace_patiently(partial, path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def _replace_patiently(source: Path, target: Path) -> None:
    """Windows refuses while any program has the target open, such as a report or a virus scanner."""
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def remove_partial_files(folder: Path, *beginnings: str) -> None:
    """Clear away what kills have left of the files whose names begin so. The caller holds the folder's lock."""
    for beginning in beginnings:
        for path in folder.glob(f".{beginning}*.partial"):
            path.unlink(missing_ok=True)


def require_replaceable(path: Path, kind: str, is_ours: Callable[[Path], bool]) -> None:
    """Refuse to write over a file, unless it is empty or `is_ours` knows it for one of this kind that we wrote."""
    if os.path.lexists(path) and not (path.is_file() and (not path.stat().st_size or is_ours(path))):
        raise UserError(
            f"{path} is there already, and is no {kind} that general-rl wrote. Move it, or take another name"
        )
