"""Digests of what Python code means. Comments, docstrings, layout and line numbers do not change them."""

import ast
import contextlib
import dis
import functools
import hashlib
from collections.abc import Iterable
from pathlib import Path
from types import CodeType

Sources = tuple[tuple[str, bytes], ...]  # Each file's name and text.


@functools.cache
def sources_in(folder: Path) -> Sources:
    """The Python files in and below a folder, as they were when this process first asked."""
    return tuple((path.relative_to(folder).as_posix(), path.read_bytes()) for path in sorted(folder.rglob("*.py")))


@functools.cache
def of_sources(sources: Sources, note: Path) -> str:
    """Digest the files' syntax trees. Parsing would slow every start, so the answer is kept in the file `note`."""
    of_texts = _digest(part for name, text in sources for part in (name.encode(), text))
    with contextlib.suppress(OSError, ValueError):
        noted_texts, noted_trees = note.read_text("ascii").split()
        if noted_texts == of_texts and len(noted_trees) == len(of_texts):
            return noted_trees
    of_trees = _digest(part for name, text in sources for part in (name.encode(), _tree(text)))
    with contextlib.suppress(OSError):
        note.write_text(f"{of_texts} {of_trees}", "ascii")
    return of_trees


def of_function(code: CodeType) -> str:
    """Digest one function's instructions, with the names and constants that they use."""
    steps = [
        (step.opname, of_function(step.argval) if isinstance(step.argval, CodeType) else step.argval)
        for step in dis.get_instructions(code)
    ]
    return _digest([repr(steps).encode()])


@functools.cache
def _tree(text: bytes) -> bytes:
    """A file's syntax tree without its docstrings, or its text if that does not parse."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return text
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree).encode()


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()
