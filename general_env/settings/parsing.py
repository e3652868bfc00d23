"""From YAML or JSON text to nested data, within limits, and with the usual slips named."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from general_env.errors import UserError, quoted

MAX_DEPTH = 20
MAX_VALUES = 20_000  # With every alias written out.

KeyPath = tuple[str | int, ...]

_NULLS = ("", "~", "null", "Null", "NULL")
_PLAIN_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "map", "seq")}
_COLON_WITHOUT_SPACE = re.compile(r" *([A-Za-z_][\w.]+):[^\s:]")
_ODD_SPACES = re.compile(r"[\t\u00a0\u2007\u202f\u3000]")


@dataclass(frozen=True)
class Line:
    """A line of a file or, without a file, a word of the command line."""

    file: Path | None
    number: int = 0
    text: str = ""

    def error(self, cause: str) -> UserError:
        text = "".join(letter if letter.isprintable() else " " for letter in self.text.strip()[:120])
        if self.file is None:
            return UserError(f"in '{text}': {cause}")
        if not self.number:
            return UserError(f"{self.file}: {cause}")
        return UserError(f"{self.file}, line {self.number}: {cause}\n    {text}")


def parse(text: str, file: Path | None, typed: str = "") -> tuple[Any, dict[KeyPath, Line]]:
    """The data, and the line of each of its parts. Without a file, messages quote `typed`."""
    builder = _Builder(text.split("\n"), file, typed)
    cleaned = builder.cleaned_text()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # As events, so that nothing is constructed, and the limits hold before the work is done.
            return builder.build(YAML(typ="safe", pure=True).parse(cleaned)), builder.lines
    except MarkedYAMLError as error:
        unfinished = "flow" in str(error.context) or "scanning" in str(error.context)
        mark = error.context_mark if unfinished and error.context_mark else error.problem_mark
        raise builder.line(mark.line).error(f"this is not valid YAML: {_explain(error)}") from None
    except ReaderError as error:
        line = builder.line(cleaned.count("\n", 0, error.position))
        raise line.error(f"this holds the control character U+{error.character:04X}") from None
    except UserError:
        raise
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        raise builder.line(0).error(f"this is not valid YAML: {str(error)[:100]}") from None


def _explain(error: MarkedYAMLError) -> str:
    problem = str(error.problem)
    if "mapping values are not allowed" in problem or "<block" in problem:
        return "check the indentation, and that this line and the one above read 'key: value'"
    if "escape" in problem:
        return "a backslash in double quotes is an escape, so put a Windows path in single quotes"
    return f"{error.context}, {problem}" if error.context else problem


class _Builder:
    def __init__(self, source: list[str], file: Path | None, typed: str) -> None:
        self._source, self._file, self._typed = source, file, typed
        self._anchors: dict[str, Any] = {}
        self._values = 0
        self.lines: dict[KeyPath, Line] = {}

    def line(self, index: int) -> Line:
        index = min(index, len(self._source) - 1)
        return Line(self._file, index + 1, self._source[index] if self._file else self._typed)

    def cleaned_text(self) -> str:
        """The text without its whole-line comments and odd spaces, which the parser would trip over."""
        kept = ["" if line.lstrip().startswith(("#", "// ")) else line.rstrip() for line in self._source]
        is_json = "".join(kept).lstrip().startswith("{")
        for index, line in enumerate(kept):
            if self._file and not is_json:
                if "\t" in line[: len(line) - len(line.lstrip())]:
                    raise self.line(index).error("YAML does not allow tabs in indentation: use spaces")
                if slip := _COLON_WITHOUT_SPACE.match(line):
                    raise self.line(index).error(f"a space is missing after the colon of '{slip[1]}:'")
            line = _ODD_SPACES.sub(" ", line)
            kept[index] = re.sub(r"""^([^"'#]*) #.*""", r"\1", line)
        return re.sub(r"[\x80-\x9f\u2028\u2029]", " ", "\n".join(kept))

    def build(self, stream: Any) -> Any:
        data = None
        for event in stream:
            if isinstance(event, events.NodeEvent):
                value = self._value(event, stream, (), self.line(event.start_mark.line))
                if data is not None and value is not None:
                    raise self.lines[()].error("a second document starts here; remove the '---' above")
                data = data if value is None else value
        return data

    def _value(self, event: Any, stream: Any, path: KeyPath, line: Line) -> Any:
        self._admit(path, line)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise line.error(f"the alias *{event.anchor} has no finished anchor above it")
            return self._copy(self._anchors[event.anchor], path, line)
        if event.tag is not None and str(event.tag) not in _PLAIN_TAGS:
            raise line.error("tags such as '!!python' are not allowed")
        value: Any
        if isinstance(event, events.ScalarEvent):
            # JSON writes some letters as surrogate pairs.
            text = event.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            value = None if not event.style and text in _NULLS else text
        elif isinstance(event, events.SequenceStartEvent):
            value = []
            while not isinstance(item := next(stream), events.SequenceEndEvent):
                value.append(self._value(item, stream, (*path, len(value)), self.line(item.start_mark.line)))
        else:
            value = self._mapping(stream, path)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _mapping(self, stream: Any, path: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(stream), events.MappingEndEvent):
            line = self.line(event.start_mark.line)
            if not isinstance(event, events.ScalarEvent):
                raise line.error("a key must be a plain name")
            key = event.value
            if key in mapping:
                raise line.error(f"{quoted(key)} is given twice, first on line {self.lines[*path, key].number}")
            value = self._value(next(stream), stream, (*path, key), line)
            if value is None and key[:1].isdigit() and mapping:
                raise line.error("a comma splits a number here: write a decimal point, not a decimal comma")
            if value is None and ":" in key:
                raise line.error(f"a space is missing after the colon of {quoted(key)}")
            if key != "<<":
                mapping[key] = value
                continue
            for part in value if isinstance(value, list) else [value]:
                if not isinstance(part, dict):
                    raise line.error("'<<' can merge only settings of the form 'key: value'")
                merged = part | merged
        return merged | mapping

    def _copy(self, value: Any, path: KeyPath, line: Line) -> Any:
        self._admit(path, line)
        if isinstance(value, dict):
            return {key: self._copy(item, (*path, key), line) for key, item in value.items()}
        if isinstance(value, list):
            return [self._copy(item, (*path, index), line) for index, item in enumerate(value)]
        return value

    def _admit(self, path: KeyPath, line: Line) -> None:
        self._values += 1
        if len(path) > MAX_DEPTH:
            raise line.error(f"this is nested deeper than the limit of {MAX_DEPTH} levels")
        if self._values > MAX_VALUES:
            raise line.error(f"with its aliases written out, this passes the limit of {MAX_VALUES:,} values")
        self.lines[path] = line
