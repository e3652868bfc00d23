"""Games and their moves in the database. Each function runs inside its caller's transaction."""

import json
from dataclasses import dataclass
from functools import lru_cache
from sqlite3 import Connection, Row

from agents.games.adapter import Adapter, Data, Played, Refusal
from agents.games.catalogue import KITS
from general_env.game import Game
from general_env.registry import game_from
from general_env.settings.document import Document

_NOW = "strftime('%Y-%m-%dT%H:%M:%SZ')"
_UNFINISHED_LISTED = 20


@dataclass(frozen=True)
class SavedGame:
    id: int
    adapter: Adapter
    rules: Data  # As they were stored, so without the keys that later releases added.
    seats: list[Data]
    position: Data
    version: int
    started: str
    finished: str | None

    @property
    def mover(self) -> int | None:
        return self.adapter.mover(self.position)


def adapter_for(game: Game) -> Adapter:
    return _adapter(game.id, game.rules.model_dump_json(), game.players)


@lru_cache(maxsize=64)
def _adapter(env_id: str, rules: str, players: int) -> Adapter:
    """The adapter for these rules. Equal rules share one object, whichever release stored them."""
    game, make_adapter = game_from(env_id, Document(json.loads(rules)), players), KITS[env_id].adapter
    assert make_adapter
    return make_adapter(game) if game.rules.model_dump_json() == rules else adapter_for(game)


def insert(db: Connection, game: Game, seats: list[Data], position: Data) -> SavedGame:
    columns = "env, rules, seats, position, version, started"
    values = game.id, game.rules.model_dump_json(), json.dumps(seats), json.dumps(position)
    cursor = db.execute(f"INSERT INTO games ({columns}) VALUES (?, ?, ?, ?, 0, {_NOW})", values)
    return load(db, cursor.lastrowid or 0)


def load(db: Connection, game_id: int) -> SavedGame:
    if (row := db.execute("SELECT * FROM games WHERE id = ?", (game_id,)).fetchone()) is None:
        raise Refusal("missing", f"there is no game {game_id}")
    return _from_row(row)


def unfinished(db: Connection) -> list[SavedGame]:
    """The newest unfinished games, newest first."""
    rows = db.execute("SELECT * FROM games WHERE finished IS NULL ORDER BY id DESC LIMIT ?", (_UNFINISHED_LISTED,))
    return [_from_row(row) for row in rows]


def move_on(db: Connection, saved: SavedGame, position: Data, played: Played | None) -> SavedGame:
    """Store the next position, unless someone else has moved since `saved` was read."""
    finished = _NOW if saved.adapter.mover(position) is None else "NULL"
    cursor = db.execute(
        f"UPDATE games SET position = ?, version = version + 1, finished = {finished} WHERE id = ? AND version = ?",
        (json.dumps(position), saved.id, saved.version),
    )
    if not cursor.rowcount:
        raise stale()
    if played:
        details = map(json.dumps, (played.position, played.move, played.thought))
        query = "INSERT INTO moves (game, number, seat, position, move, thought) VALUES (?, ?, ?, ?, ?, ?)"
        db.execute(query, (saved.id, played.number, played.seat, *details))
    return load(db, saved.id)


def history(db: Connection, game_id: int, *, last: int = -1) -> list[Played]:
    query = "SELECT number, seat, position, move, thought FROM moves WHERE game = ? ORDER BY number DESC LIMIT ?"
    return [_played(*row) for row in reversed(db.execute(query, (game_id, last)).fetchall())]


@lru_cache(maxsize=8192)  # The chart reads a whole game again after each move.
def _played(number: int, seat: int, position: str, move: str, thought: str) -> Played:
    return Played(number, seat, json.loads(position), json.loads(move), json.loads(thought))


def discard(db: Connection, game_id: int) -> None:
    if load(db, game_id).finished:
        raise Refusal("illegal", "a finished game stays in the history")
    for table, key in (("moves", "game"), ("hints", "game"), ("games", "id")):
        db.execute(f"DELETE FROM {table} WHERE {key} = ?", (game_id,))


def mark_hinted(db: Connection, saved: SavedGame) -> None:
    query = "INSERT OR IGNORE INTO hints (game, seat) SELECT id, ? FROM games WHERE id = ?"
    db.execute(query, (saved.mover, saved.id))


def hinted_seats(db: Connection, game_id: int) -> list[int]:
    return [row["seat"] for row in db.execute("SELECT seat FROM hints WHERE game = ?", (game_id,))]


def stale() -> Refusal:
    return Refusal("stale", "the game has moved on since that position")


def _from_row(row: Row) -> SavedGame:
    rules, seats, position = (json.loads(row[column]) for column in ("rules", "seats", "position"))
    adapter = _adapter(row["env"], row["rules"], len(seats))
    return SavedGame(row["id"], adapter, rules, seats, position, row["version"], row["started"], row["finished"])
