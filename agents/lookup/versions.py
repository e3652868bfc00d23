"""A digest of all that an entrant is made of, which tells whether its stored results still hold."""

import hashlib
import importlib.metadata
import importlib.util
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from agents.lookup.names import Kind, file_of, kind_of
from agents.lookup.resolving import DEFAULT_GAME, existing_run
from agents.programs.link import PREFIX, words_of
from agents.system.user_code import for_workers, imported_by
from general_env.settings.text import user_path

_LARGEST_READ = 10**6  # A larger file is taken for data, which names no other, unless it is a script.
_OF_CODE = (".py", ".js", ".mjs", ".rb", ".pl", ".lua")
_OF_ENTRANTS = (".py", ".onnx", ".zip")


def version_of(name: str, kept_in: Path) -> str:
    """An entrant's files are those that it names, and whatever those name in turn. `kept_in` is never among them."""
    digest, kind = hashlib.sha256(), kind_of(name)
    if kind is Kind.BUILT_IN:
        digest.update(importlib.metadata.version("general-rl").encode())
    elif kind.is_run:
        run = existing_run(name, DEFAULT_GAME)
        digest.update(repr((run.lineage()[0], run.config().as_data())).encode())
    for file in sorted(_with_those_named(_own_files(name, kind), kept_in.resolve())):
        with file.open("rb") as opened:
            digest.update(hashlib.file_digest(opened, "sha256").digest())
    for source in for_workers().sources:
        digest.update(repr(source.files).encode())
    return digest.hexdigest()[:16]


def _own_files(name: str, kind: Kind) -> Sequence[Path]:
    if kind is Kind.BUILT_IN or kind.is_run:
        return []
    if kind is Kind.PROGRAM:
        words = (part for word in words_of(name.removeprefix(PREFIX)) for part in word.split(os.pathsep))
        return [user_path(word) for word in words if word.strip("./\\") and os.path.exists(user_path(word))]
    if kind is Kind.MODULE:
        if not (found := importlib.util.find_spec(top := name.partition(":")[0].partition(".")[0])):
            return [Path(top), Path(f"{top}.py")]  # In the working directory, which only loading adds to the path.
        return [Path(place) for place in found.submodule_search_locations or filter(None, [found.origin])]
    return [user_path(file_of(name))]


def _with_those_named(paths: Iterable[Path], kept_in: Path) -> set[Path]:
    files, due = set[Path](), [path.resolve() for path in paths]
    while due:
        if (path := due.pop()) in files or path == kept_in or path.name == "__pycache__" or path.suffix == ".log":
            continue
        if path.is_dir():
            due += (entry for entry in path.glob("[!.]*") if not (entry.is_symlink() and entry.is_dir()))
        elif path.is_file():
            files.add(path)
            due += _neighbours_named_in(path)
    return files


def _neighbours_named_in(file: Path) -> list[Path]:
    """By an import, in quotes, by the file's own name, or for data by their ending alone. In doubt, one counts."""
    code = file.read_bytes() if file.suffix in _OF_CODE or file.stat().st_size <= _LARGEST_READ else b""
    text, imported = code.decode(errors="replace"), imported_by(code) if file.suffix == ".py" else set()
    stems = {file.name.partition(".")[0], *imported, *re.findall(r"""["'/]([^"'/.\n]+)(?=["'/])""", text)}

    def is_named(other: Path) -> bool:
        is_data = other.suffix not in (file.suffix, *_OF_ENTRANTS)
        is_mentioned = other.suffix and re.search(re.escape(other.suffix if is_data else other.name) + r"\b", text)
        return bool(is_mentioned) or other.name.partition(".")[0] in stems

    return list(filter(is_named, file.parent.glob("[!.]*")))
