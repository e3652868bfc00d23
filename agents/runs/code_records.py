"""Which of a user's registered parts a run has: each by its kind and name, with its file's name and its digest."""

import re
from collections.abc import Collection, Iterable, Mapping

from agents.system.console import notice_once
from agents.system.registry import KINDS, find
from general_env.errors import UserError, quoted

CodeRecords = dict[str, dict[str, str]]  # By a key such as "features counts".

FOR_PLAYING = ("features", "policy", "algo", "game")


def records_of(parts: Iterable[tuple[str, str]]) -> CodeRecords:
    origins = {f"{kind} {name}": part.origin for kind, name in parts if (part := find(kind, name))}
    return {key: {"file": origin.file, "digest": origin.digest} for key, origin in origins.items() if origin}


def digests(records: CodeRecords) -> dict[str, str]:
    return {key: record["digest"] for key, record in records.items()}


def require_registered(summary: Mapping[str, CodeRecords], run: object, kinds: Collection[str] = KINDS) -> None:
    """A run names its parts, and only its user can bring their code."""
    for key, record in summary.get("code", {}).items():
        kind, _, name = key.partition(" ")
        if kind not in kinds:
            continue
        if (part := find(kind, name)) is None:
            file = record["file"]
            advice = f"Give --code {file}, or import it first" if file.endswith(".py") else "Register it first"
            raise UserError(f"{run} needs the {kind} {quoted(name)}, which {file} registered. {advice}")
        if part.origin and part.origin.digest != record["digest"]:
            when = "while" if "+" in record["digest"] else "since"  # A resume under edited code records both digests.
            folder = re.sub(r"@\w+$", "", str(run))
            notice_once(f"The code of the {kind} {quoted(name)} has been edited {when} {folder} was trained with it.")
