"""The people who play: their results, records, achievements and past mistakes."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from sqlite3 import Connection, Row
from typing import NamedTuple

from agents.games.adapter import Achievement, Coach, Data, Feats, Played, Refusal, all_mistakes
from agents.table import saved_games
from agents.table.saved_games import Damaged, SavedGame
from general_env.games.maps.files import is_legible, plain_name

MAX_NAME = 40
_NO_NAME = "?"
_OUTCOMES = ("wins", "ties", "losses")
_GAMES_LISTED = 200


def seat_for(db: Connection, typed: str) -> Data:
    """A seat for the player of that name, ignoring case and spacing. An unknown name adds a new player."""
    name = _checked(typed)
    db.execute("INSERT OR IGNORE INTO players (name, folded_name) VALUES (?, ?)", (name, name.casefold()))
    row = db.execute("SELECT * FROM players WHERE folded_name = ?", (name.casefold(),)).fetchone()
    return {"name": row["name"], "player": row["id"]}


def name_of(db: Connection, player: int | None) -> str | None:
    return next((row["name"] for row in db.execute("SELECT name FROM players WHERE id = ?", (player,))), None)


def require_free(db: Connection, typed: str, but_for: int | None = None) -> None:
    query = "SELECT 1 FROM players WHERE folded_name = ? AND id IS NOT ?"
    if db.execute(query, (_checked(typed).casefold(), but_for)).fetchone():
        raise Refusal("name", "another player has that name")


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


class Verdict(NamedTuple):
    """The coach's word on a game that was played to its end."""

    in_points: bool
    points_lost: list[float]
    to_practise: dict[int, list[int]]  # For each person's seat, the numbers of their mistakes, the costliest first.


def judged(coach: Coach, seats: Sequence[Data], history: Sequence[Played]) -> Verdict:
    if in_points := coach.unit == "points":
        coach = coach.in_points()
    to_practise = {
        index: [slip["number"] for slip in all_mistakes(coach.mistakes(history, index)) if slip["grade"] != "slight"]
        for index, seat in enumerate(seats)
        if "player" in seat
    }
    return Verdict(in_points, [coach.points_lost(history, index) for index in range(len(seats))], to_practise)


def record_results(db: Connection, saved: SavedGame, verdict: Verdict | None = None) -> None:
    scores, winners = saved.standing
    if verdict and verdict.in_points:
        db.execute("UPDATE games SET judged_in_points = 1 WHERE id = ?", (saved.id,))
    for index, seat in enumerate(saved.seats):
        resigned, changed_hands = "resigned" in seat, bool(seat.keys() & {"stand_in", "left"})
        player, agent = seat.get("left" if resigned else "player") or None, None if changed_hands else seat.get("agent")
        lost = verdict.points_lost[index] if verdict and not changed_hands else None
        result = agent, seat["name"], scores[index], index in winners and not resigned, lost, resigned
        columns = "game, seat, player, agent, name, score, won, points_lost, resigned, person"
        db.execute(
            f"INSERT INTO results ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (saved.id, index, player, *result, resigned or "player" in seat),
        )
        if player and verdict and not changed_hands:  # Practice offers the newest row first.
            rows = [(player, saved.id, number) for number in reversed(verdict.to_practise.get(index, []))]
            db.executemany("INSERT INTO mistakes (player, game, number) VALUES (?, ?, ?)", rows)


def profile(db: Connection, player: int, achievements: Sequence[Achievement]) -> Data:
    if (row := db.execute("SELECT id, name FROM players WHERE id = ?", (player,)).fetchone()) is None:
        raise Refusal("missing", f"there is no player {player}")
    played = db.execute("SELECT count(*) FROM results WHERE player = ?", (player,)).fetchone()[0]
    bests: dict[str, int] = {}
    for best in db.execute(  # Of coached games alone, since only those are played for points.
        """SELECT env, rules, max(score) AS score FROM results JOIN games ON games.id = results.game
           WHERE player = ? AND points_lost IS NOT NULL GROUP BY env, rules ORDER BY score DESC""",
        (player,),
    ):
        bests.setdefault(_titled(best)["title"], best["score"])
    games = db.execute(
        """SELECT results.game AS id, env, rules, finished, results.seat, score, won, points_lost,
                  hints.game IS NOT NULL AS hinted,
                  (SELECT sum(won) > 1 FROM results AS everyone WHERE everyone.game = results.game) AS shared
           FROM results JOIN games ON games.id = results.game LEFT JOIN hints USING (game, seat)
           WHERE player = ? ORDER BY finished DESC, results.game DESC LIMIT ?""",
        (player, _GAMES_LISTED),
    )
    records = db.execute(
        """SELECT env, rules, agent, name, sum(lead > 0) AS wins, sum(lead = 0) AS ties, sum(lead < 0) AS losses
           FROM (SELECT env, rules, other.agent, other.name,
                        CASE WHEN own.resigned THEN -1 WHEN own.won OR max(other.won) THEN own.won - max(other.won)
                             ELSE own.score - max(other.score) END AS lead
                 FROM results AS own JOIN results AS other USING (game) JOIN games ON games.id = own.game
                 WHERE own.player = ? AND other.agent IS NOT NULL GROUP BY own.game, other.agent)
           GROUP BY env, rules, agent""",
        (player,),
    )
    return {
        **row,
        "played": played,
        "best": max(bests.values(), default=None),
        "bests": bests,
        "games": [_titled(game) | {"seats": _seats_in_results(db, game["id"])} for game in games],
        "records": _added_up(map(_titled, records)),
        "achievements": progress(db, player, achievements),
        "mistakes": _mistakes_left(db, player),
    }


def _titled(row: Row) -> Data:
    """The row, with the name of its game or card in place of its rules."""
    data = dict(row)
    return {"title": saved_games.title_of(data["env"], data.pop("rules")), **data}


def _added_up(records: Iterable[Data]) -> list[Data]:
    """One record for each agent and title, whatever the house rules, and the most played first."""
    sums: dict[tuple[str, str], Data] = {}
    for record in records:
        before = sums.get(key := (record["title"], record["agent"]), {})
        sums[key] = record | {outcome: record[outcome] + before.get(outcome, 0) for outcome in _OUTCOMES}
    return sorted(sums.values(), key=lambda record: -sum(record[outcome] for outcome in _OUTCOMES))


def next_mistake(db: Connection, player: int) -> Data:
    """The mistake to practise now. Those of damaged games are passed over."""
    query = "SELECT id FROM mistakes WHERE player = ? AND solved = 0 ORDER BY tries, id DESC"
    for passed_over, row in enumerate(db.execute(query, (player,))):
        with contextlib.suppress(Damaged):
            mistake(db, row["id"])
            return {"id": row["id"], "left": _mistakes_left(db, player) - passed_over}
    return {"id": None, "left": 0}


def mistake(db: Connection, mistake_id: int) -> tuple[SavedGame, Data]:
    """The game in which a mistake was made, and the position before it."""
    if (row := db.execute("SELECT game, number FROM mistakes WHERE id = ?", (mistake_id,)).fetchone()) is None:
        raise Refusal("missing", f"there is no mistake {mistake_id}")
    saved, history = saved_games.load_whole(db, row["game"])
    return saved, next(played.position for played in history if played.number == row["number"])


def maker_of(db: Connection, mistake_id: int) -> int | None:
    return next((row["player"] for row in db.execute("SELECT player FROM mistakes WHERE id = ?", (mistake_id,))), None)


def record_try(db: Connection, mistake_id: int, solved: bool) -> None:
    db.execute("UPDATE mistakes SET tries = tries + 1, solved = ? WHERE id = ?", (solved, mistake_id))


def _seats_in_results(db: Connection, game_id: int) -> list[Data]:
    """A finished game's seats, whether or not the game itself can still be read."""
    columns = "name, player, agent, score, won, nullif(resigned, 0) AS resigned"
    rows = db.execute(f"SELECT {columns} FROM results WHERE game = ? ORDER BY seat", (game_id,))
    return [{key: value for key, value in dict(row).items() if value is not None} for row in rows]


def _mistakes_left(db: Connection, player: int) -> int:
    return db.execute("SELECT count(*) FROM mistakes WHERE player = ? AND solved = 0", (player,)).fetchone()[0]
