"""Running the files that `--code` names, here and again in each worker."""

import ast
import hashlib
import importlib.util
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import FrameType

import cloudpickle

from agents.system.digests import files_digest, value_digest
from agents.system.registry import Origin
from general_env.errors import UserError
from general_env.plugins import blamed, is_users
from general_env.settings.text import user_path


@dataclass(frozen=True)
class Source:
    """A file, with the modules beside it that it imports."""

    path: Path
    files: dict[str, bytes]  # By their paths within its folder.


@dataclass(frozen=True)
class UserCode:
    """All that another process needs in order to have the same parts, on a machine that shares no disk with ours."""

    sources: tuple[Source, ...]
    calls: tuple[bytes, ...]  # The registrations that no file of its own made, as in a script or a notebook.

    def run(self) -> None:
        for source in self.sources:
            if source not in _adopted:
                _adopted.append(source)
                run_file(source.path if _is_as_it_was(source) else _copied(source))
        for call in self.calls:
            cloudpickle.loads(call)()


_sources: dict[Path, Source] = {}
_calls: list[Callable[[], object]] = []
_adopted: list[Source] = []
_copies: list[tempfile.TemporaryDirectory[str]] = []


def code_flags() -> list[str]:
    """What a later command needs in order to have the same parts."""
    here = Path.cwd()
    return [
        word for path in _sources for word in ("--code", str(path.relative_to(here) if here in path.parents else path))
    ]


def has_run() -> bool:
    """Whether this process has any parts of the user's."""
    return bool(_sources or _calls)


def for_workers() -> UserCode:
    try:
        return UserCode(tuple(_sources.values()), tuple(map(cloudpickle.dumps, _calls)))
    except Exception as error:
        raise UserError(
            f"a registered part cannot be sent to a worker ({error}). Put it in a file of its own"
        ) from None


def run_file(name: str | Path) -> None:
    """Import the file, unless that was done before. It can import the modules beside it."""
    if not (path := user_path(name).resolve()).is_file():
        raise UserError(f"there is no file {name} for --code")
    if any(getattr(module, "__file__", None) == str(path) for module in list(sys.modules.values())):
        return
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # Last, so that a file named random.py shadows nothing.
    importlib.invalidate_caches()
    # Under its plain name where that is free, so that another file's `import` does not run it again.
    found = path.stem.isidentifier() and path.stem not in sys.modules and importlib.util.find_spec(path.stem)
    is_free = found and found.origin == str(path)
    module_name = path.stem if is_free else f"_code_{hashlib.sha256(path.read_bytes()).hexdigest()[:16]}"
    spec = importlib.util.spec_from_loader(module_name, None, origin=str(path))
    assert spec
    sys.modules[module_name] = module = importlib.util.module_from_spec(spec)
    module.__file__ = str(path)
    _sources[path] = source = _source_at(path)
    try:  # From the text, since Python's own cache misses an edit that keeps the size within a second.
        exec(compile(source.files[path.name], path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[module_name], _sources[path]
        raise blamed(f"{path.name} failed to load", error) from error


def origin_of(frame: FrameType, value: object) -> Origin:
    """Where a part is being registered. A module's whole code counts; of a script or a notebook, what the part uses."""
    if module := _module_being_imported(frame):
        path = _file_of(module)
        files = (_sources.get(path) or _source_at(path)).files
        return Origin(path.name, frame.f_lineno, files_digest(files), False, value, files)
    is_cell = "__file__" not in frame.f_globals
    return Origin(Path(frame.f_code.co_filename).name, frame.f_lineno, value_digest(value), is_cell, value, None)


def note_registration(frame: FrameType, repeat: Callable[[], None]) -> None:
    """Remember how a worker comes by the part: it runs a lone file, and imports a package's module by its name."""
    if (module := _module_being_imported(frame)) is None:
        _calls.append(repeat)
    elif module.f_globals.get("__package__") or not is_users(str(_file_of(module))):
        _calls.append(partial(importlib.import_module, module.f_globals["__name__"]))
    elif not any(_file_of(module) == one.path.parent / name for one in _sources.values() for name in one.files):
        _sources[_file_of(module)] = _source_at(_file_of(module))


def _module_being_imported(frame: FrameType | None) -> FrameType | None:
    """The file whose import makes this call, directly or through its functions."""
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    is_imported = frame and frame.f_globals.get("__name__") in sys.modules.keys() - {"__main__"}
    return frame if frame and is_imported and _file_of(frame).is_file() else None


def _file_of(frame: FrameType) -> Path:
    return Path(frame.f_code.co_filename).resolve()


def _source_at(path: Path) -> Source:
    files, due = dict[str, bytes](), [path]
    while due:
        if (name := (file := due.pop()).relative_to(path.parent).as_posix()) not in files:
            files[name] = file.read_bytes()
            for top in imported_by(files[name]):
                package = path.parent / top
                due += [*path.parent.glob(f"{top}.py"), *package.rglob("*.py")] if is_users(str(package / "_")) else []
    return Source(path, files)


def imported_by(data: bytes) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(data)))
    except (SyntaxError, ValueError):  # Running it will say so.
        return set()
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return {name.partition(".")[0] for name in names}


def _is_as_it_was(source: Source) -> bool:
    return source.path.is_file() and _source_at(source.path) == source


def _copied(source: Source) -> Path:
    _copies.append(folder := tempfile.TemporaryDirectory())
    for name, data in source.files.items():
        Path(folder.name, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder.name, name).write_bytes(data)
    return Path(folder.name, source.path.name)
