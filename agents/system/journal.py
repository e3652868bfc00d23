"""A file of JSON lines that only grows, so that stopped work can go on from it."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from agents.system.files import make_folder, writing_to
from agents.system.locks import Lock
from general_env.errors import UserError, quoted

Entry = dict[str, Any]
_SETTINGS = "settings"  # The first line also has this key, which says what the file is of.


class Journal:
    def __init__(self, path: Path, file: BinaryIO, settings: Mapping[str, Any]) -> None:
        self.path, self._file, self._settings = path, file, settings
        self._length = file.tell()

    def earlier(self) -> Iterator[Entry]:
        """The lines that were there when it was opened."""
        with self.path.open("rb") as file:
            for number, line in enumerate(iter(lambda: file.readline() if file.tell() < self._length else b"", b""), 1):
                if (entry := _entry_in(line)) is None:
                    raise self.damage(number)
                yield entry

    def add(self, *entries: Entry) -> None:
        with writing_to(self.path, "The same command goes on from there."):
            for entry in entries:
                heading = {} if self._file.tell() else {_SETTINGS: self._settings}
                self._file.write(json.dumps(entry | heading, separators=(",", ":")).encode() + b"\n")
            self._file.flush()

    def damage(self, number: int) -> UserError:
        return UserError(f"line {number} of {self.path} is damaged. Delete it and all after it, to go on from there")


@contextlib.contextmanager
def opened_journal(path: Path, settings: Mapping[str, Any]) -> Iterator[Journal]:
    """Refuses a file of other settings, or one in use. A last line that a kill has cut short is dropped."""
    settings = json.loads(json.dumps(settings))
    with contextlib.closing(Lock(make_folder(path.parent) / f".{path.name}.lock")) as lock:
        with writing_to(path):
            if not lock.take_unless_in_use():
                raise UserError(f"another command is writing to {path}")
            if stored := stored_settings(path):
                _require_same(stored, settings, path)
            file = path.open("a+b")
        with file:
            file.seek(0)
            file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
            file.seek(0, os.SEEK_END)
            yield Journal(path, file, settings)


def _require_same(stored: Entry, settings: Entry, path: Path) -> None:
    for key, value in settings.items():
        if isinstance(own := stored.get(key), dict) and isinstance(value, dict):
            _require_same(own, dict.fromkeys(own) | value, path)
        elif own != value:
            raise UserError(
                f"{path} was begun with {quoted(own)} as its {key}, and this command has {quoted(value)}. "
                "Put that back as it was, or choose another place"
            )


def stored_settings(path: Path) -> Entry:
    """Empty if nothing whole has been written. A file that is no journal is refused."""
    if not os.path.lexists(path):
        return {}
    if path.is_file():
        with path.open("rb") as file:
            first = file.readline()
        entry = _entry_in(first)
        if entry is None and not first.endswith(b"\n") and b'{"'.startswith(first[:2]):
            return {}
        if entry and isinstance(entry.get(_SETTINGS), dict):
            return entry[_SETTINGS]
    raise UserError(f"{path} is there already, and is no log that general-rl wrote. Move it, or take another name")


def _entry_in(line: bytes) -> Entry | None:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) else None
