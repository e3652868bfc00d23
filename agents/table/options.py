"""The table's options. One set of them serves all players."""

import json
from sqlite3 import Connection
from typing import Literal

from agents.games.adapter import Strict


class Options(Strict):
    language: Literal["en", "de", "es"] | None = None  # The browser's or the terminal's own, until one is chosen.
    auto_roll: bool = False
    quick_points: bool = False
    coach: bool = True
    warn: bool = False
    pace: Literal["slow", "normal", "instant"] = "normal"


def load(db: Connection) -> Options:
    """The options. One that is damaged has its default."""
    return Options(**{name: getattr(read, name) for name, read in _each_stored(db).items() if read})


def damaged(db: Connection) -> list[str]:
    return [name for name, read in _each_stored(db).items() if read is None]


def save(db: Connection, changes: Options) -> None:
    rows = [(name, json.dumps(value)) for name, value in changes.model_dump(exclude_unset=True).items()]
    db.executemany("INSERT OR REPLACE INTO options (name, value) VALUES (?, ?)", rows)


def _each_stored(db: Connection) -> dict[str, Options | None]:
    """Each option that this release knows, read by itself."""
    stored: dict[str, Options | None] = {}
    for name, value in db.execute("SELECT name, value FROM options"):
        if name in Options.model_fields:
            try:
                stored[name] = Options(**{name: json.loads(value)})
            except ValueError:
                stored[name] = None
    return stored
