"""Writing a file so that a kill or a full disk leaves either the old one or the new, never a part.

This is `Path.replace`, and not boltons' `atomic_save`, which on Windows hides why a replacement failed.
"""

import contextlib
import os
import time
from collections.abc import Iterator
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
    """Replace a file all at once. The caller holds the folder's lock, so the temporary name is its own."""
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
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


def remove_partial_files(folder: Path) -> None:
    for path in folder.glob(".*.partial"):
        path.unlink(missing_ok=True)
