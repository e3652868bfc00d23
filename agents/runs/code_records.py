"""The identity of a run's parts: for each, the name of its file and a digest of its code."""

import contextlib
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from agents.config.parts import NAMELESS, Parts
from agents.runs.upgrades.format_2_digests import format_2_digests
from agents.system.console import notice_once
from agents.system.digests import value_digest
from agents.system.registry import KINDS, Origin, find
from general_env.errors import UserError, quoted

CodeRecord = dict[str, Any]  # "file", "digest", and the "earlier_digests" that release 1.1 gave the same code.
CodeRecords = dict[str, CodeRecord]  # By a key such as "features counts".

_BEFORE_USE: dict[str, str] = {}  # By a part's digest after a training in this process: the one that it had before.


def records_of(parts: Parts) -> CodeRecords:
    """Of the code as it is now."""
    return {key: record_of(origin) for key, origin in _origins(parts).items()}


def record_of(origin: Origin) -> CodeRecord:
    digest = origin.digest if origin.files else _digest_now(origin)
    return {"file": origin.file, "digest": digest, "earlier_digests": format_2_digests(origin.files, origin.code)}


@contextlib.contextmanager
def in_use(parts: Parts) -> Iterator[None]:
    """Whatever the parts change within this, such as a log that a wrapper fills, is their state and no edit."""
    origins = [origin for origin in _origins(parts).values() if not origin.files]
    before = [_digest_now(origin) for origin in origins]
    try:
        yield
    finally:
        _BEFORE_USE.update(zip([value_digest(origin.code) for origin in origins], before, strict=True))


def _digest_now(origin: Origin) -> str:
    """A script may have changed a helper or a constant since it registered the part."""
    digest = value_digest(origin.code)
    return _BEFORE_USE.get(digest, digest)


def is_unedited(recorded: CodeRecord, now: CodeRecord) -> bool:
    return recorded["digest"] in (now["digest"], *now.get("earlier_digests", ()))


def all_unedited(recorded: CodeRecords, now: CodeRecords) -> bool:
    return recorded.keys() == now.keys() and all(is_unedited(recorded[key], now[key]) for key in now)


def after_resuming(recorded: CodeRecords, now: CodeRecords) -> CodeRecords:
    """The records of a run that goes on under today's code. If that was edited, it has the work of both versions.

    Code that was never recorded stays unknown, since it need not be what is given now.
    """
    records = {}
    for key, record in recorded.items():
        current = now.get(key, record)
        digests = "+".join(dict.fromkeys([*record["digest"].split("+"), current["digest"]]))
        records[key] = record if is_unedited(record, current) else {"file": record["file"], "digest": digests}
    return records


def require_registered(summary: Mapping[str, CodeRecords], run: object, kinds: Collection[str] = KINDS) -> None:
    """Refuse a run whose named parts are not registered, and remark on those that were edited."""
    for key, record in summary.get("code", {}).items():
        kind, _, name = key.partition(" ")
        if kind not in kinds or name == NAMELESS:
            continue
        if (part := find(kind, name)) is None:
            file = record["file"]
            advice = f"Give --code {file}, or import it first" if file.endswith(".py") else "Register it first"
            raise UserError(f"{run} needs the {kind} {quoted(name)}, which {file} registered. {advice}")
        if part.origin and not is_unedited(record, record_of(part.origin)):
            when = "while" if "+" in record["digest"] else "since"  # A resume under edited code records both digests.
            folder = re.sub(r"@\w+$", "", str(run))
            notice_once(f"The code of the {kind} {quoted(name)} has been edited {when} {folder} was trained with it.")


def _origins(parts: Parts) -> dict[str, Origin]:
    """A nameless callback has no identity, since a run can do without it."""
    listed = (entry for entry in parts.listed if entry[:2] != ("callback", NAMELESS))
    return {f"{kind} {name}": part.origin for kind, name, part in listed if part.origin}
