"""The people who play: their names and their achievements."""

from collections.abc import Callable, Sequence
from sqlite3 import Connection

from agents.games.adapter import Achievement, Data, Feats, Refusal
from agents.games.texts import LANGUAGES, Texts
from agents.table import saved_games
from general_env.games.maps.files import is_legible, plain_name

MAX_NAME = 40
_NO_NAME = "?"
_SEAT_WORDS = ("agent.", "seats.open")


def seat_for(db: Connection, typed: str) -> Data:
    """A seat for the player of that name, ignoring case and spacing. An unknown name adds a new player."""
    if id_of(db, name := _checked(typed)) is None:
        require_free(db, name)
    db.execute("INSERT OR IGNORE INTO players (name, folded_name) VALUES (?, ?)", (name, name.casefold()))
    row = db.execute("SELECT * FROM players WHERE folded_name = ?", (name.casefold(),)).fetchone()
    return {"name": row["name"], "player": row["id"]}


def id_of(db: Connection, typed: str) -> int | None:
    query = "SELECT id FROM players WHERE folded_name = ?"
    return next((row["id"] for row in db.execute(query, (_checked(typed).casefold(),))), None)


def is_only_seated(db: Connection, player: int) -> bool:
    """Whether the player has a seat, but no move or finished game. The default name is always the host's own."""
    if name_of(db, player) in {Texts(language)("new.default_name") for language in LANGUAGES}:
        return False
    games = saved_games.unfinished(db)[0]
    seats = [(game, index) for game in games for index, seat in enumerate(game.seats) if seat.get("player") == player]
    moved = "SELECT 1 FROM moves WHERE game = ? AND seat = ?"
    has_moved = any(db.execute(moved, (game.id, index)).fetchone() for game, index in seats)
    has_results = db.execute("SELECT 1 FROM results WHERE player = ?", (player,)).fetchone()
    return bool(seats) and not (has_moved or has_results)


def name_of(db: Connection, player: int | None) -> str | None:
    return next((row["name"] for row in db.execute("SELECT name FROM players WHERE id = ?", (player,))), None)


def require_free(db: Connection, typed: str, but_for: int | None = None) -> None:
    if id_of(db, typed) not in (None, but_for):
        raise Refusal("name", "another player has that name")
    words = (text for language in LANGUAGES for key, text in Texts(language).items() if key.startswith(_SEAT_WORDS))
    if _checked(typed).casefold() in map(str.casefold, words):
        raise Refusal("name", "that is what an agent or an open seat is called")


def rename(db: Connection, player: int, typed: str) -> None:
    require_free(db, typed, but_for=player)
    name = _checked(typed)
    _reseat(db, player, name, player)
    db.execute("UPDATE players SET name = ?, folded_name = ? WHERE id = ?", (name, name.casefold(), player))


def remove(db: Connection, player: int) -> None:
    """Forget a player. Their games stay in the others' histories, with a seat that has no name."""
    if any(seat.get("player") == player for saved in saved_games.unfinished(db)[0] for seat in saved.seats):
        raise Refusal("seated", "that player has an unfinished game")
    _reseat(db, player, _NO_NAME, 0)
    db.execute("UPDATE games SET founder = 0 WHERE founder = ?", (player,))
    for table in ("mistakes", "feats", "links"):
        db.execute(f"DELETE FROM {table} WHERE player = ?", (player,))
    db.execute("DELETE FROM players WHERE id = ?", (player,))


def _reseat(db: Connection, player: int, name: str, new_player: int) -> None:
    if name_of(db, player) is None:
        raise Refusal("missing", f"there is no player {player}")
    for game_id, seats in list(saved_games.all_seats(db)):
        for seat in seats:
            for key in (key for key in ("player", "left") if seat.get(key) == player):
                seat |= {"name": name, key: new_player}
                saved_games.put_seats(db, game_id, seats)
                query = "UPDATE results SET name = ? WHERE game = ? AND seat = ?"
                db.execute(query, (name, game_id, seats.index(seat)))
    db.execute("UPDATE results SET name = ?, player = ? WHERE player = ?", (name, new_player or None, player))


def _checked(typed: str) -> str:
    if len(name := plain_name(typed)) > MAX_NAME or not is_legible(name):
        raise Refusal("name", f"a name needs 1 to {MAX_NAME} printable characters")
    return name


def everyone(db: Connection) -> list[Data]:
    return [dict(row) for row in db.execute("SELECT id, name FROM players ORDER BY folded_name")]


def last_seated(db: Connection, own_seats: Callable[[list[Data]], list[int]]) -> str | None:
    """The name on the newest seat that counts as one's own."""
    found = (seats[index] for _, seats in saved_games.all_seats(db) for index in own_seats(seats))
    return next((seat["name"] for seat in found if seat["player"]), None)


def record_feats(db: Connection, player: int, feats: Feats, achievements: Sequence[Achievement]) -> list[Data]:
    """Store a player's feats, and return the achievements that those have just earned."""
    if not (feats.bests or feats.counts):
        return []
    before = progress(db, player, achievements)
    for values, merged in ((feats.bests, "max(value, excluded.value)"), (feats.counts, "value + excluded.value")):
        rows = [(player, name, value) for name, value in values.items()]
        insert = "INSERT INTO feats (player, name, value) VALUES (?, ?, ?)"
        db.executemany(f"{insert} ON CONFLICT (player, name) DO UPDATE SET value = {merged}", rows)
    after = progress(db, player, achievements)
    return [now for then, now in zip(before, after, strict=True) if now["earned"] and not then["earned"]]


def progress(db: Connection, player: int, achievements: Sequence[Achievement]) -> list[Data]:
    values = dict(map(tuple, db.execute("SELECT name, value FROM feats WHERE player = ?", (player,))))
    return [
        achievement._asdict()
        | {
            "value": (value := min(values.get(achievement.feat, 0), achievement.goal)),
            "earned": value == achievement.goal,
        }
        for achievement in achievements
    ]
