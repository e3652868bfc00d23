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
    pace: Literal["slow", "normal", "instant"] = "normal"


def load(db: Connection) -> Options:
    stored = {row["name"]: json.loads(row["value"]) for row in db.execute("SELECT * FROM options")}
    return Options(**{name: value for name, value in stored.items() if name in Options.model_fields})


def save(db: Connection, changes: Options) -> None:
    rows = [(name, json.dumps(value)) for name, value in changes.model_dump(exclude_unset=True).items()]
    db.executemany("INSERT OR REPLACE INTO options (name, value) VALUES (?, ?)", rows)
