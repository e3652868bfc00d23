"""An arena's folder, which keeps each table's results for as long as its entrants stay as they were."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from agents.lookup.versions import version_of
from agents.scoring.one_table import Side, sides_of
from agents.system.journal import Journal, opened_journal

RESULTS = "results.jsonl"
_FORMAT = 1
_SIDES = TypeAdapter(list[Side])


class KeptTables:
    def __init__(self, journal: Journal) -> None:
        self._journal, self._versions = journal, dict[str, str]()
        self._kept: dict[str, list[Side]] = {}
        for number, entry in enumerate(journal.earlier(), start=1):
            try:
                sides = _SIDES.validate_python(entry["sides"])
                self._kept[repr(([side.name for side in sides], entry["versions"]))] = sides
            except (KeyError, ValidationError):
                raise journal.damage(number) from None

    def note_version(self, name: str) -> None:
        """Of an entrant, before it is loaded."""
        self._versions[name] = version_of(name, self._journal.path.parent)

    def get(self, seated: Sequence[str]) -> list[Side] | None:
        return self._kept.get(repr((names := sides_of(seated), [self._versions[name] for name in names])))

    def add(self, sides: list[Side]) -> None:
        versions = [self._versions[side.name] for side in sides]
        self._journal.add({"sides": _SIDES.dump_python(sides), "versions": versions})


@contextlib.contextmanager
def tables_kept_in(folder: Path, settings: Mapping[str, Any]) -> Iterator[KeptTables]:
    with opened_journal(folder / RESULTS, {"format": _FORMAT, **settings}) as journal:
        yield KeptTables(journal)
