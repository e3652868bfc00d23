"""From YAML or JSON text to nested data, within limits, and with the usual slips named."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from general_env.errors import UserError, quoted
from general_env.settings.text import tidy

MAX_DEPTH = 20
MAX_VALUES = 20_000  # With every alias written out.

KeyPath = tuple[str | int, ...]

_TOO_DEEP = f"this is nested deeper than the limit of {MAX_DEPTH} levels"
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
_PLAIN_TAG = re.compile(r"tag:yaml.org,2002:(str|int|float|bool|null|timestamp|value|merge|map|seq)")
_UNTIDY_KEY = re.compile(r"^\s|\s$|:\s|^// ")  # YAML takes a no-break space or '//' for part of a name.
_UNTIDY_VALUE = re.compile(r"\s#|^-\s|^([-+.\de]+|true|false|null)\s*\n\s*// ")  # Or for part of a value.


@dataclass(frozen=True)
class Line:
    """A line of a file or, without a file, a word of the command line."""

    file: Path | None
    number: int = 0
    text: str = ""

    def notice(self, remark: str) -> str:
        return f"{self.file}, line {self.number}: {remark}"

    def error(self, cause: str) -> UserError:
        text = "".join(letter if letter.isprintable() else " " for letter in self.text.strip()[:120])
        if self.file is None:
            return UserError(f"in '{text}': {cause}")
        if not self.number:
            return UserError(f"{self.file}: {cause}")
        return UserError(f"{self.file}, line {self.number}: {cause}\n    {text}")


def parse(text: str, file: Path | None, typed: str = "") -> tuple[Any, dict[KeyPath, Line]]:
    """The data in a text, with its values left as text, and each part's line. With no file, messages quote `typed`."""
    source = [Line(file, n, line if file else typed) for n, line in enumerate(re.split(r"\r\n?|\n", text), start=1)]
    try:
        try:
            return _read(text, source)
        except YAMLError:  # Only now, since tidying could change a text that is right as it stands.
            return _read(text := tidy(text), source)
    except MarkedYAMLError as error:
        raise _explain(error, source) from None
    except ReaderError as error:
        line = source[text.count("\n", 0, error.position)]
        raise line.error(f"this holds the control character U+{error.character:04X}") from None
    except UserError:
        raise
    except (YAMLError, AssertionError, KeyError, ValueError, OverflowError) as error:
        raise source[0].error(f"this is not valid YAML: {str(error)[:100]}") from None


def _explain(error: MarkedYAMLError, source: list[Line]) -> UserError:
    unfinished = "flow" in str(error.context) or "scanning" in str(error.context)
    mark = error.context_mark if unfinished and error.context_mark else error.problem_mark
    line, problem = source[mark.line], ", ".join(filter(None, (error.context, error.problem)))
    if isinstance(error, MaxDepthExceededError):
        return line.error(_TOO_DEEP)
    if "'\\t'" in problem:
        return line.error("YAML does not allow tabs in indentation: use spaces")
    # The parser may notice a colon without its space only on the next line.
    for suspect in [above for above in source[: line.number] if above.file and above.text.strip()][-2:]:
        if slip := re.match(r" *([A-Za-z_][\w.]+:)[^\s:]", suspect.text):
            return suspect.error(f"a space is missing after the colon of '{slip[1]}'")
    if "mapping values are not allowed" in problem or "<block" in problem:
        problem = "check the indentation, and that this line and the one above read 'key: value'"
    elif "escape" in problem:
        problem = "a backslash in double quotes is an escape, so put a Windows path in single quotes"
    return line.error(f"this is not valid YAML: {problem}")


def _read(text: str, source: list[Line]) -> tuple[Any, dict[KeyPath, Line]]:
    """Walk the parser's nodes, writing each alias out. A `YAMLError` marks a fault that tidying may mend."""
    lines: dict[KeyPath, Line] = {}
    count, most_values = itertools.count(1), max(MAX_VALUES, len(text) // 2)  # A text without aliases stays below.

    def walk(node: Node, path: KeyPath, place: Node, depth: int) -> Any:
        line = lines[path] = source[place.start_mark.line]
        if depth > MAX_DEPTH:
            raise line.error(_TOO_DEEP)
        if next(count) > most_values:
            raise line.error(f"with its aliases written out, this passes the limit of {most_values:,} values")
        if not _PLAIN_TAG.fullmatch(str(node.tag)):
            raise line.error("tags such as '!!python' are not allowed")
        if isinstance(node, ScalarNode):
            if not node.style and _UNTIDY_VALUE.search(text[node.start_mark.index : node.end_mark.index]):
                raise MarkedYAMLError(problem="this value needs quotes", problem_mark=node.start_mark)
            return None if node.tag == _NULL else _text(node)
        if isinstance(node, SequenceNode):
            return [walk(item, (*path, index), item, depth + 1) for index, item in enumerate(node.value)]
        entries = _entries(node, source)
        data: dict[str, Any] = {}
        if merge := entries.pop(None, None):
            key, value = merge
            for part in reversed(value.value) if isinstance(value, SequenceNode) else [value]:
                if not isinstance(part, MappingNode):
                    raise source[key.start_mark.line].error("'<<' can merge only settings of the form 'key: value'")
                data |= walk(part, path, place, depth + 1)
        return data | {name: walk(value, (*path, name), key, depth + 1) for name, (key, value) in entries.items()}

    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth, yaml.composer.warn_double_anchors = MAX_DEPTH + 1, False
    root, *others = [node for node in yaml.compose_all(text) if node.tag != _NULL] or [None]
    if others:
        raise source[others[0].start_mark.line].error("a second document starts here; remove the '---' above")
    if isinstance(root, ScalarNode) and source[0].file:
        raise MarkedYAMLError(problem="expected settings of the form 'key: value'", problem_mark=root.start_mark)
    return root and walk(root, (), root, 0), lines


def _entries(mapping: Any, source: list[Line]) -> dict[Any, tuple[Node, Node]]:
    """A mapping's keys and values by name, once the keys are checked. The name of `<<` is None."""
    entries: dict[Any, tuple[Node, Node]] = {}
    for key, value in mapping.value:
        line = source[key.start_mark.line]
        if not isinstance(key, ScalarNode) or not _PLAIN_TAG.fullmatch(str(key.tag)):
            raise line.error("a key must be a plain name")
        if not key.style and _UNTIDY_KEY.search(key.value):
            raise MarkedYAMLError(problem=f"the key {quoted(key.value)} needs quotes", problem_mark=key.start_mark)
        stray = mapping.flow_style and not key.style and value.tag == _NULL and not value.value
        if stray and entries and key.value[:1].isdigit():
            raise line.error("a comma splits a number here: write a decimal point, not a decimal comma")
        if stray and ":" in key.value:
            raise line.error(f"a space is missing after the colon of {quoted(key.value)}")
        if (name := None if key.tag == _MERGE else _text(key)) in entries:
            first, _ = entries[name]
            raise line.error(f"{quoted(key.value)} is given twice, first on line {first.start_mark.line + 1}")
        entries[name] = key, value
    return entries


def _text(node: ScalarNode) -> str:
    return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Joins JSON's surrogate pairs.
