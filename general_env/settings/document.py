"""Nested settings that remember where each of them was written, so that a message can quote it."""

import functools
import operator
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from general_env.errors import UserError
from general_env.settings.idle import is_stored
from general_env.settings.parsing import KeyPath, Line, parse
from general_env.settings.text import MAX_FILE_BYTES, read_text, user_path


@dataclass
class Document:
    data: dict[str, Any]
    lines: dict[KeyPath, Line] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)  # About what was left out in reading it.
    layers: dict[KeyPath, int] = field(default_factory=dict)  # If layers were merged into it: the one that set a key.

    def layer_of(self, path: KeyPath) -> int:
        """The number of the last layer that set this setting or a section around it."""
        return max(self.layers.get(path[:depth], 0) for depth in range(len(path) + 1))

    def line_of(self, path: KeyPath) -> Line | None:
        """Where a setting was written, or else the nearest section around it."""
        return next((self.lines[path[:n]] for n in range(len(path), -1, -1) if path[:n] in self.lines), None)

    def file_of(self, path: KeyPath) -> Path | None:
        """The file that a setting was read from. None if it was typed or passed to a function."""
        line = self.line_of(path)
        return line.file if line else None

    def error(self, path: KeyPath, cause: str) -> UserError:
        line = self.line_of(path)
        return line.error(cause) if line else UserError(cause)

    def get(self, path: KeyPath) -> Any:
        value: Any = self.data
        for key in path:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    def path_at(self, path: KeyPath) -> Path:
        """The path that a setting names. A path written in a file is relative to that file."""
        file = self.file_of(path)
        return user_path(self.get(path), file.parent if file else None)

    def part(self, path: KeyPath) -> tuple[Any, dict[KeyPath, Line]]:
        """A value with its lines, as `put` takes them."""
        value = functools.reduce(operator.getitem, path, self.data)  # type: ignore[arg-type]
        return value, {inner: line for inner in _paths_in(value) if (line := self.line_of(path + inner))}

    def put(self, path: KeyPath, value: Any, lines: dict[KeyPath, Line]) -> None:
        """Set one setting. `lines` gives the line of the value, under `()`, and those of its parts."""
        section: dict[Any, Any] = self.data
        for depth, key in enumerate(path[:-1], start=1):
            if section.get(key) is None:
                section[key] = {}
                self.lines |= {path[:depth]: lines[()]} if lines else {}
            if not isinstance(section[key], dict):
                raise Document({}, lines).error((), f"'{key}' has a value, and no settings inside it")
            section = section[key]
        for inner in _paths_in(section.get(path[-1])):
            self.lines.pop(path + inner, None)
        section[path[-1]] = value
        self.lines |= {path + inner: line for inner, line in lines.items()}


def _paths_in(value: Any) -> Iterator[KeyPath]:
    yield ()
    for key, item in value.items() if isinstance(value, Mapping) else enumerate(value) if type(value) is list else ():
        yield from ((key, *inner) for inner in _paths_in(item))


def read_document(
    path: str | os.PathLike[str], most_bytes: int = MAX_FILE_BYTES, *, may_be_empty: bool = False
) -> Document:
    """Read a YAML or JSON file. Every value is left as text, for the setting's own type to read."""
    file = user_path(path)
    return document_in(read_text(file, most_bytes), file, may_be_empty=may_be_empty)


def document_in(text: str, file: Path, *, may_be_empty: bool = False) -> Document:
    data, lines = parse(text, file)
    if data is None and not (may_be_empty or is_stored()):
        raise Line(file).error("it holds no settings. Was it saved? For the standard rules, write {}")
    if data is not None and not isinstance(data, dict):
        raise lines[()].error("expected settings of the form 'key: value'")
    return Document(data or {}, lines | {(): Line(file)})


def dotted(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each of the nested settings under its dotted key, such as `env.id`."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
