"""How well a player plays a card, by what their decisions cost, and which kinds of mistake cost them most."""

import contextlib
from collections import deque
from collections.abc import Iterator, Sequence
from sqlite3 import Row

from agents.games.adapter import Data, Refusal, all_mistakes
from agents.table import practice, rulebooks, saved_games
from agents.table.adapters import coach_of
from agents.table.host import Host

_GAMES_A_LEVEL = 5
_GAMES_DRAWN = 200
_GAMES_FOR_KINDS = 30
_POINTS_A_WIN = 100  # For ranking kinds of mistake. The coach's grades take 1% of a win as a point too.

_GAMES = """
    SELECT results.game AS id, results.seat, rulebook, finished, points_lost, filled, hints.game IS NOT NULL AS hinted
    FROM results JOIN games INDEXED BY rulebooks_of_games ON games.id = results.game LEFT JOIN hints USING (game, seat)
    WHERE player = ? AND points_lost IS NOT NULL AND filled > 0 ORDER BY finished, results.game"""


def skill_of(host: Host, player: int, rulebook_id: str | None) -> Data:
    """At one rulebook, which by default is that of the player's last judged game."""
    with host.database.transaction() as db:
        games, books = db.execute(_GAMES, (player,)).fetchall(), rulebooks.by_id(db)
        played = list(dict.fromkeys(game["rulebook"] for game in reversed(games)))
        if not played:
            return {"rulebooks": [], "chosen": None, "games": [], "levels": {}, "kinds": []}
        book = books[rulebook_id if rulebook_id and rulebook_id in played else played[0]]
        rules = rulebooks.rules_of(db, book.id)
    adapter = saved_games.readable_adapter(games[-1]["id"], book.env, rules, 1)
    best, strengths = coach_of(adapter).best_mean(), host.roster.strengths(adapter)
    return {
        "rulebooks": [books[own].described()["rulebook"] for own in played],
        "chosen": book.id,
        "games": list(_with_levels([game for game in games if game["rulebook"] == book.id], best))[-_GAMES_DRAWN:],
        "levels": {level: strength["mean"] / best for level, strength in strengths.items()},
        "kinds": _kinds_of_mistake(host, player, games[-_GAMES_FOR_KINDS:]),
    }


def _with_levels(games: Sequence[Row], best: float) -> Iterator[Data]:
    """A "level" is the share of the best mean score that the decisions of the last few games without hints kept."""
    recent: deque[Row] = deque(maxlen=_GAMES_A_LEVEL)

    def kept(some: Sequence[Row]) -> float | None:
        cards = sum(game["filled"] for game in some)
        return 1 - sum(game["points_lost"] for game in some) / cards / best if cards else None

    for game in games:
        if not game["hinted"]:
            recent.append(game)
        own = {"id": game["id"], "finished": game["finished"], "hinted": bool(game["hinted"])}
        yield own | {"share": kept([game]), "level": kept(recent)}


def _kinds_of_mistake(host: Host, player: int, games: Sequence[Row]) -> list[Data]:
    """Those of these games, the costliest first."""
    for game in games:
        with contextlib.suppress(Refusal):  # A damaged game's are left out.
            _classify_earlier_mistakes(host, player, game)
    query = f"""
        SELECT kind, count(*) AS count, total(cost * (unit = 'points')) AS points,
               total(cost * (unit = 'chances')) AS chances, total(cost * (unit = 'stakes')) AS stakes
        FROM mistakes WHERE player = ? AND kind IS NOT NULL AND game IN ({", ".join("?" * len(games))})
        GROUP BY kind ORDER BY points + {_POINTS_A_WIN} * (chances + stakes) DESC"""
    with host.database.transaction() as db:
        rows = db.execute(query, (player, *(game["id"] for game in games))).fetchall()
        return [dict(row) | {"left": practice.count_left(db, player, row["kind"])} for row in rows]


def _classify_earlier_mistakes(host: Host, player: int, game: Row) -> None:
    """Those that an earlier release stored have no kind yet."""
    with host.database.transaction() as db:
        if not db.execute(
            "SELECT 1 FROM mistakes WHERE player = ? AND game = ? AND kind IS NULL", (player, game["id"])
        ).fetchone():
            return
        saved, history = saved_games.load_whole(db, game["id"])
    slips = all_mistakes(saved.coach.mistakes(history, game["seat"]))
    with host.database.transaction(write=True) as db:
        rows = [(slip["kind"], slip["cost"], slip["unit"], saved.id, slip["number"]) for slip in slips]
        db.executemany("UPDATE mistakes SET kind = ?, cost = ?, unit = ? WHERE game = ? AND number = ?", rows)
