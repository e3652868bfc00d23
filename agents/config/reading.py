"""Reading a config file and dotted overrides into one document."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agents.config.merging import RULES, Changes, apply_changes, changes_in
from general_env.errors import UserError, quoted, unknown
from general_env.settings.document import Document, read_document
from general_env.settings.parsing import Line, parse
from general_env.settings.text import MAX_FILE_BYTES, user_path

ConfigSource = Mapping[str, Any] | str | os.PathLike[str]
Overrides = Iterable[str] | Mapping[str, Any]

OPPONENT, INIT_FROM = ("env", "opponent"), ("init_from",)
CONFIG, SUMMARY = "config.yaml", "summary.json"  # In a run's folder.
KEPT_BASES = ".bases"  # In a study's folder.
_TAKEN_AS_TYPED = (RULES, OPPONENT, INIT_FROM)  # Paths, in which '#' and ':' are no YAML.

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the configs inside the package, and a checkout beside it.
_BUNDLED = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def bundled_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUNDLED.glob("*.yaml"))}


def is_bundled(file: Path | None) -> bool:
    """Whether the file is one of our recipes, or a study's copy of one."""
    return file is not None and (file.parent.name == KEPT_BASES or file.resolve().parent == _BUNDLED.resolve())


def _is_of_a_run(file: Path) -> bool:
    return file.name == CONFIG and os.path.isfile(file.with_name(SUMMARY))


def read_config(file: Path) -> Document:
    """A run's own config holds its maps. So its limit is higher, and grows with the run's summary."""
    most_bytes = (
        8 * MAX_FILE_BYTES + 2 * file.with_name(SUMMARY).stat().st_size if _is_of_a_run(file) else MAX_FILE_BYTES
    )
    return read_document(file, most_bytes, may_be_empty=True)


def open_changed_config(source: ConfigSource, *layers: Changes) -> Document:
    """The settings of a mapping, a file or a bundled config, with the layers over them."""
    base = Document(dict(source)) if isinstance(source, Mapping) else read_config(find_config(source))
    document = Document({}, {(): base.lines[()]} if base.lines else {})
    apply_changes(document, changes_in(base), *layers)
    for key in (OPPONENT, INIT_FROM):  # From Python, a run's folder may come as a `Path`, even in a pool.
        given = document.get(key)
        if isinstance(given, os.PathLike):
            document.put(key, _absolute(given), {(): Line(None, text=str(given))})
        elif key == OPPONENT and isinstance(given, list | tuple):
            document.data["env"]["opponent"] = list(map(_absolute, given))
    return document


def _absolute(name: object) -> object:
    return str(user_path(name).absolute()) if isinstance(name, os.PathLike) else name


def read_overrides(overrides: Overrides) -> Changes:
    given = Document({})
    if isinstance(overrides, Mapping):
        for key, value in overrides.items():
            given.put((key,), value, {(): Line(None, text=f"{key}={value}")})
        return changes_in(given)
    for typed in overrides:
        key, equals, text = typed.partition("=")
        key, line = key.strip(), Line(None, text=typed)
        if not equals:
            raise UserError(f"{quoted(typed)} is no override: write key=value, such as env.id=Wuerfelpoker-v0")
        if key in given.data:
            raise line.error(f"{quoted(key)} is given twice")
        as_typed = tuple(key.split(".")) in _TAKEN_AS_TYPED and text not in ("", "null") and text[0] not in "{["
        given.put((key,), text if as_typed else parse(text, None, typed)[0], {(): line})
    return changes_in(given)


def find_config(name: str | os.PathLike[str]) -> Path:
    path, bundled = user_path(name), bundled_configs()
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    if found := bundled.get(str(name).lower().removesuffix(".yaml")):
        return found
    if os.path.isdir(path):
        raise UserError(f"{path} is a folder. Name a config file, such as {path / 'config.yaml'}")
    raise UserError(f"there is no file {path}, and it is an {unknown('bundled config', str(name), bundled)}")
