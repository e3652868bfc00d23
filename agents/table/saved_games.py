"""Games and their moves in the database. Each function runs inside its caller's transaction."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from sqlite3 import Connection, Row

from agents.games.adapter import Adapter, Coach, Data, Played, Refusal
from agents.system import registry
from agents.table import rulebooks
from agents.table.adapters import coach_of, stored_adapter
from agents.table.rulebooks import Rulebook

_NOW = "strftime('%Y-%m-%dT%H:%M:%SZ')"
_LONGEST_KEPT = 2000  # Of a position's text. A map's is far longer.

_known_as_sound: dict[int, int] = {}  # By id: the fingerprints of unfinished games, as they were last read.


class Damaged(Refusal):
    """A part of one game cannot be read. The other games are not affected."""

    def __init__(self, game_id: int, part: str, cause: object) -> None:
        super().__init__("damaged", f"game {game_id} is damaged, in its {part}: {cause}")


class OtherCode(Damaged):
    """A user's game was edited after this one began, so its positions may mean something else now."""

    def __init__(self, game_id: int, env_id: str) -> None:
        reason = f"game {game_id} began before {env_id} was edited, and opens only with the code of that time"
        Refusal.__init__(self, "damaged", reason)


@dataclass(frozen=True)
class Listed:
    """As much of a game as a list needs."""

    id: int
    rulebook: Rulebook
    seats: list[Data]
    version: int
    started: str
    founder: int | None  # The guest who started it.

    @property
    def has_open_seats(self) -> bool:
        return any("open" in seat for seat in self.seats)

    @property
    def can_be_withdrawn(self) -> bool:
        """Whether it is played alone, or has not begun and seats no other person."""
        people = [seat["player"] for seat in self.seats if "player" in seat]
        return len(self.seats) == 1 or ((self.has_open_seats or not self.version) and set(people) <= {self.founder})


@dataclass(frozen=True)
class SavedGame(Listed):
    adapter: Adapter
    rules: Data  # As they were stored, so without the keys that later releases added.
    position: Data
    finished: str | None
    hints_agreed: bool
    judged_in_points: bool
    rematch: int | None

    @property
    def mover(self) -> int | None:
        return None if self.finished else self.adapter.mover(self.position)

    @property
    def was_given_up(self) -> bool:
        return bool(self.finished) and self.adapter.mover(self.position) is not None

    @property
    def standing(self) -> tuple[list[int], list[int]]:
        """Each seat's score, and the winners. A game that was given up goes to the best of those who stayed."""
        scores, winners = self.adapter.standing(self.position)
        if self.was_given_up:
            stayed = [index for index, seat in enumerate(self.seats) if "resigned" not in seat]
            winners = [index for index in stayed if scores[index] == max(scores[other] for other in stayed)]
        return scores, winners

    @property
    def is_agents_turn(self) -> bool:
        return self.mover is not None and "agent" in self.seats[self.mover] and not self.has_open_seats

    @property
    def allows_hints(self) -> bool:
        """At a shared table."""
        return self.hints_agreed or sum("agent" not in seat for seat in self.seats) < 2

    @property
    def coach(self) -> Coach:
        """A game that was judged in points stays so, even once the winning chances are known."""
        coach = coach_of(self.adapter)
        return coach.in_points() if self.judged_in_points else coach


def readable_adapter(game_id: int, env_id: str, rules: str, players: int | None = None) -> Adapter:
    """As `stored_adapter`, but rules that cannot be read raise `Damaged`."""
    with reading(game_id, "rules"):
        adapter = stored_adapter(env_id, rules, players)
        if adapter.game.rules_type.model_fields:  # A user's game may have no house rules.
            _object(rules)
    return adapter


def insert(
    db: Connection, adapter: Adapter, seats: list[Data], position: Data, founder: int | None, hints: bool
) -> SavedGame:
    game, columns = adapter.game, "env, rules, seats, position, founder, hints_agreed, code, rulebook, version, started"
    values = game.id, game.rules.model_dump_json(), json.dumps(seats), json.dumps(position), founder, hints
    cursor = db.execute(
        f"INSERT INTO games ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, {_NOW})",
        (*values, _code_of(game.id), rulebooks.register(db, adapter).id),
    )
    return load(db, cursor.lastrowid or 0)


def put_rematch(db: Connection, game_id: int, rematch: int) -> None:
    """The version rises, so that those who follow the game hear of it."""
    db.execute("UPDATE games SET rematch = ?, version = version + 1 WHERE id = ?", (rematch, game_id))


def next_id(db: Connection) -> int:
    return 1 + db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'games'").fetchone()[0]


def finished(db: Connection, env_id: str) -> list[int]:
    return [row["id"] for row in db.execute("SELECT id FROM games WHERE env = ? AND finished IS NOT NULL", (env_id,))]


def count_unfinished(db: Connection, founder: int | None) -> int:
    """Those that a guest has started, and either still sits in or has left waiting."""
    games = (game for game in unfinished(db)[0] if game.founder == founder)
    return sum(game.has_open_seats or any(seat.get("player") == founder for seat in game.seats) for game in games)


def put_seats(db: Connection, game_id: int, seats: list[Data]) -> None:
    db.execute("UPDATE games SET seats = ? WHERE id = ?", (json.dumps(seats), game_id))


def load(db: Connection, game_id: int) -> SavedGame:
    if (row := db.execute("SELECT * FROM games WHERE id = ?", (game_id,)).fetchone()) is None:
        raise Refusal("missing", f"there is no game {game_id}")
    return _from_row(db, row)


def load_whole(db: Connection, game_id: int) -> tuple[SavedGame, list[Played]]:
    """A game with all its moves. Only this shows that nothing of it is damaged."""
    return load(db, game_id), history(db, game_id)


def unfinished(db: Connection) -> tuple[list[Listed], list[Data]]:
    """All unfinished games, newest first: those that can be read, and the "id", "started" and "reason" of the rest."""
    sound, damaged = [], []
    for row in db.execute("SELECT * FROM games WHERE finished IS NULL ORDER BY id DESC"):
        try:
            if _known_as_sound.get(row["id"]) != _fingerprint(row):  # Else its map need not be built again.
                _from_row(db, row)
            sound.append(
                Listed(row["id"], _rulebook(db, row), _seats(row), row["version"], row["started"], row["founder"])
            )
        except Damaged as damage:
            damaged.append({"id": row["id"], "started": row["started"], "reason": str(damage)})
    return sound, damaged


def all_seats(db: Connection) -> Iterator[tuple[int, list[Data]]]:
    """Each game's id and seats, newest first, where they can be read."""
    for row in db.execute("SELECT id, seats FROM games ORDER BY id DESC"):
        with contextlib.suppress(Damaged):
            yield row["id"], _seats(row)


def move_on(
    db: Connection, saved: SavedGame, position: Data, played: Played | None, *, ends: bool = False
) -> SavedGame:
    """Store the next position, unless someone else has moved since `saved` was read."""
    finished = _NOW if ends or saved.adapter.mover(position) is None else "NULL"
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
    with reading(game_id, "moves"):
        rows = reversed(db.execute(query, (game_id, last)).fetchall())
        return [(_kept if len(row["position"]) < _LONGEST_KEPT else _played)(*row) for row in rows]


def bare_moves(db: Connection, game_id: int) -> Iterator[tuple[int, Data]]:
    """Each move with its number, and without its position."""
    for row in db.execute("SELECT number, move FROM moves WHERE game = ? ORDER BY number", (game_id,)):
        with reading(game_id, "moves"):
            move = _object(row["move"])
        yield row["number"], move


def _played(number: int, seat: int, position: str, move: str, thought: str) -> Played:
    return Played(number, seat, _object(position), _object(move), None if thought == "null" else _object(thought))


_kept = lru_cache(maxsize=8192)(_played)  # The chart reads a whole game again after each move.


def discard(db: Connection, game_id: int) -> None:
    """Delete a game that is unfinished or damaged."""
    with contextlib.suppress(Damaged):
        if load_whole(db, game_id)[0].finished:
            raise Refusal("illegal", "a finished game stays in the history")
    for table in ("mistakes", "results", "moves", "hints"):
        db.execute(f"DELETE FROM {table} WHERE game = ?", (game_id,))
    db.execute("DELETE FROM games WHERE id = ?", (game_id,))


def mark_hinted(db: Connection, game_id: int, seats: Iterable[int | None]) -> None:
    query = "INSERT OR IGNORE INTO hints (game, seat) SELECT id, ? FROM games WHERE id = ?"
    db.executemany(query, ((seat, game_id) for seat in seats))


def hinted_seats(db: Connection, game_id: int) -> list[int]:
    return [row["seat"] for row in db.execute("SELECT seat FROM hints WHERE game = ?", (game_id,))]


def stale() -> Refusal:
    return Refusal("stale", "the game has moved on since that position")


def _from_row(db: Connection, row: Row) -> SavedGame:
    seats = _seats(row)
    adapter = readable_adapter(row["id"], row["env"], row["rules"], len(seats))
    if row["code"] not in (None, _code_of(row["env"])):
        raise OtherCode(row["id"], row["env"])
    with reading(row["id"], "position"):
        adapter.mover(position := _object(row["position"]))
    if row["finished"]:
        _known_as_sound.pop(row["id"], None)
    else:
        _known_as_sound[row["id"]] = _fingerprint(row)
    listed = row["id"], _rulebook(db, row), seats, row["version"], row["started"], row["founder"]
    plain = (row[key] for key in ("finished", "hints_agreed", "judged_in_points", "rematch"))
    return SavedGame(*listed, adapter, json.loads(row["rules"]), position, *plain)


def _rulebook(db: Connection, row: Row) -> Rulebook:
    with reading(row["id"], "rules"):
        if (book := rulebooks.load(db, row["rulebook"])) is None:
            raise ValueError("they have no name")
    return book


def _fingerprint(row: Row) -> int:
    return hash((row["env"], row["rules"], row["seats"], row["position"], row["code"], _code_of(row["env"])))


def _code_of(env_id: str) -> str | None:
    """The digest of a user's game. Ours have none, since an id's rules never change."""
    part = registry.find("game", env_id)
    return part.origin.digest if part and part.origin else None


def _seats(row: Row) -> list[Data]:
    with reading(row["id"], "seats"):
        seats = json.loads(row["seats"])
        if not (seats and all("name" in seat and seat.keys() & {"player", "agent", "open"} for seat in seats)):
            raise ValueError("each needs a name, and a player or an agent")
    return seats


def _object(text: str) -> Data:
    data = json.loads(text)
    if not (data and isinstance(data, dict)):
        raise ValueError("it holds no keys")
    return data


@contextlib.contextmanager
def reading(game_id: int, part: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Damaged(game_id, part, error) from None
