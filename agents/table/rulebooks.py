"""Each set of rules has an identity, and a name that never changes. Records are kept by it."""

import hashlib
import itertools
import json
from sqlite3 import Connection, Row
from typing import NamedTuple

from agents.games.adapter import Adapter, Basis, Data

_COLUMNS = "id, env, name, heading, number, changes"
_LONGEST_NAME = 40


class Rulebook(NamedTuple):
    id: str
    env: str
    name: str  # Of its card or map.
    heading: str
    number: int  # Which set of house rules under that name it is, or 0.
    changes: Data  # What differs from the standard, by dotted key.

    @property
    def title(self) -> str:
        """In English. The page words it by itself."""
        house_rules = "house rules" if self.number == 1 else f"house rules {self.number}"
        return f"{self.heading}, {house_rules}" if self.number else self.heading

    def described(self) -> Data:
        own = {"id": self.id, "name": self.name, "number": self.number, "changes": self.changes}
        return {"title": self.title, "rulebook": own}


def id_of(adapter: Adapter) -> str:
    family, differences = adapter.identity()
    return _digest(family, json.dumps(differences))


def bundled(adapter: Adapter) -> Rulebook:
    """That of a bundled card or map under its standard rules, whether or not it has been played."""
    game, name = adapter.game, adapter.basis().name
    return Rulebook(id_of(adapter), game.id, name, game.heading, 0, {})


def register(db: Connection, adapter: Adapter, file_name: str = "") -> Rulebook:
    """The rulebook of these rules, which is named now if it is new. An own card or map takes the name of its file."""
    game = adapter.game
    new = Rulebook(id_of(adapter), game.id, "", game.heading, 0, {})
    return load(db, new.id) or _insert(db, new, game.rules.model_dump_json(), adapter.basis(), file_name)


def register_unreadable(db: Connection, env_id: str, rules: str) -> Rulebook:
    """For stored rules that are damaged, or whose game's code is not loaded."""
    name = env_id.removesuffix("-v0")
    new = Rulebook(_digest(env_id, rules), env_id, name, name, 0, {})
    return load(db, new.id) or _insert(db, new, rules, Basis(name, {}, own=rules), "")


def load(db: Connection, rulebook_id: str | None) -> Rulebook | None:
    query = f"SELECT {_COLUMNS} FROM rulebooks INDEXED BY rulebook_titles WHERE id = ?"
    return next(map(_from_row, db.execute(query, (rulebook_id,))), None)


def by_id(db: Connection) -> dict[str, Rulebook]:
    return {row["id"]: _from_row(row) for row in db.execute(f"SELECT {_COLUMNS} FROM rulebooks")}


def lately_played(db: Connection, games: int) -> list[str]:
    """The ids of those of the last games that the host started, newest first."""
    query = "SELECT rulebook FROM games INDEXED BY rulebooks_of_games WHERE founder IS NULL ORDER BY id DESC LIMIT ?"
    return list(dict.fromkeys(row[0] for row in db.execute(query, (games,))))


def rules_of(db: Connection, rulebook_id: str) -> str:
    return db.execute("SELECT rules FROM rulebooks WHERE id = ?", (rulebook_id,)).fetchone()[0]


def _insert(db: Connection, new: Rulebook, rules: str, basis: Basis, file_name: str) -> Rulebook:
    """Give the `new` one its name and number, and store it."""
    basis_id, name, heading = _digest(new.env, json.dumps([basis.name, basis.own])), basis.name, new.heading
    sibling = db.execute(
        "SELECT name, heading FROM rulebooks WHERE basis = ? ORDER BY rowid DESC", (basis_id,)
    ).fetchone()
    if basis.own is None:
        has_house_rules = bool(basis.changes)
    elif sibling and not file_name:
        (name, heading), has_house_rules = sibling, True
    else:
        wanted = basis.named.format(file_name[:_LONGEST_NAME]) if file_name else name
        name = heading = _free_name(db, wanted, basis.taken)
        has_house_rules = False
    last = db.execute("SELECT max(number) FROM rulebooks WHERE name = ?", (name,)).fetchone()[0] or 0
    book = Rulebook(new.id, new.env, name, heading, last + 1 if has_house_rules else 0, basis.changes)
    values = *book[:-1], json.dumps(book.changes), rules, basis_id
    db.execute(f"INSERT INTO rulebooks ({_COLUMNS}, rules, basis) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
    return book


def _free_name(db: Connection, wanted: str, bundled_names: frozenset[str]) -> str:
    taken = {
        name.casefold() for name in (*bundled_names, *(row[0] for row in db.execute("SELECT name FROM rulebooks")))
    }
    names = itertools.chain([wanted], (f"{wanted} {number}" for number in itertools.count(2)))
    return next(name for name in names if name.casefold() not in taken)


def _from_row(row: Row) -> Rulebook:
    return Rulebook(row["id"], row["env"], row["name"], row["heading"], row["number"], json.loads(row["changes"]))


def _digest(env_id: str, text: str) -> str:
    return hashlib.sha256(f"{env_id} {text}".encode(errors="replace")).hexdigest()[:16]
