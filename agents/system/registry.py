"""The one registry of the games, and of the users' parts that a config can name."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from general_env.errors import UserError, quoted, unknown
from general_env.plugins import NOT_REGISTERED, load_installed

KINDS = ("features", "wrapper", "policy", "callback", "algo", "game")


@dataclass(frozen=True)
class Origin:
    """Where a user's part comes from."""

    file: str
    line: int
    digest: str  # Of its code when it was registered.
    is_cell: bool  # Of a notebook, where running it again is no mistake.
    code: object = field(compare=False)  # As the user gave it.
    files: Mapping[str, bytes] | None = field(compare=False)  # If an imported module registered it.


@dataclass(frozen=True)
class Part:
    value: Any  # In the form that the trainer uses.
    origin: Origin | None  # None for our games.


PARTS: dict[str, dict[str, Part]] = {kind: {} for kind in KINDS}


def require_free(kind: str, name: str, origin: Origin | None, ours: Collection[str] = ()) -> None:
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,39}", name)):
        raise UserError(f"a name is a letter and then letters, digits, - and _, unlike {quoted(name)}")
    part = PARTS[kind].get(name.lower())
    if name.lower() in ours or (part and part.origin is None):
        raise UserError(f"the {kind} {quoted(name)} is one of ours. Choose another name")
    if part is None or part.origin is None:
        return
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


def lookup(kind: str, name: str, ours: Collection[str] = ()) -> Part:
    """The registered part. The error for an unknown name lists `ours` among the choices."""
    if part := find(kind, name):
        return part
    choices = [*ours, *PARTS[kind]]
    missing = unknown(kind, name, choices) if choices else f"unknown {kind} {quoted(name)}."
    raise UserError(f"{missing} {NOT_REGISTERED}")
