"""Past mistakes, which come up again until the player finds a good move."""

import contextlib
from sqlite3 import Connection

from agents.games.adapter import Data, Refusal
from agents.table import saved_games
from agents.table.saved_games import Damaged, SavedGame

_UNSOLVED = "FROM mistakes WHERE player = :player AND solved = 0 AND (:kind IS NULL OR kind = :kind)"


def next_mistake(db: Connection, player: int, kind: str | None = None) -> Data:
    """The mistake to practise now, of that kind or of any. Those of damaged games are passed over."""
    rows = db.execute(f"SELECT id {_UNSOLVED} ORDER BY tries, id DESC", {"player": player, "kind": kind})
    for passed_over, row in enumerate(rows):
        with contextlib.suppress(Damaged):
            mistake(db, row["id"])
            return {"id": row["id"], "left": count_left(db, player, kind) - passed_over}
    return {"id": None, "left": 0}


def count_left(db: Connection, player: int, kind: str | None = None) -> int:
    return db.execute(f"SELECT count(*) {_UNSOLVED}", {"player": player, "kind": kind}).fetchone()[0]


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
