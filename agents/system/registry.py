"""The one registry of parts that a config can name. Ours are in it beside the user's."""

import re
from dataclasses import dataclass
from typing import Any

from general_env.errors import UserError, quoted, unknown
from general_env.plugins import NOT_REGISTERED, load_installed

KINDS = ("features", "wrapper", "policy", "callback", "algo", "game")


@dataclass(frozen=True)
class Origin:
    file: str
    line: int
    digest: str  # Of the code, so that a run can tell when it was edited.
    is_cell: bool = False  # Of a notebook, where running it again is no mistake.


@dataclass(frozen=True)
class Part:
    value: Any
    origin: Origin | None  # None for ours.


PARTS: dict[str, dict[str, Part]] = {kind: {} for kind in KINDS}


def require_free(kind: str, name: str, origin: Origin | None) -> None:
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,39}", name)):
        raise UserError(f"a name is a letter and then letters, digits, - and _, unlike {quoted(name)}")
    if (part := PARTS[kind].get(name.lower())) is None:
        return
    if part.origin is None:
        raise UserError(f"the {kind} {quoted(name)} is one of ours. Choose another name")
    if part.origin != origin and not (origin and origin.is_cell and part.origin.is_cell):
        raise UserError(
            f"the {kind} {quoted(name)} is registered twice, first in {part.origin.file}, line {part.origin.line}"
        )


def add(kind: str, name: str, value: Any, origin: Origin | None = None) -> None:
    require_free(kind, name, origin)
    PARTS[kind][name.lower()] = Part(value, origin)


def find(kind: str, name: str) -> Part | None:
    if name.lower() not in PARTS[kind]:
        load_installed()
    return PARTS[kind].get(name.lower())


def lookup(kind: str, name: str) -> Any:
    if part := find(kind, name):
        return part.value
    missing = unknown(kind, name, PARTS[kind]) if PARTS[kind] else f"unknown {kind} {quoted(name)}."
    raise UserError(f"{missing} {NOT_REGISTERED}")
