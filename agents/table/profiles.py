"""A player's page: their history, their best scores, and their record against each agent."""

from collections.abc import Sequence
from sqlite3 import Connection, Row

from agents.games.adapter import Achievement, Data, Refusal
from agents.table import people, practice, rulebooks

_GAMES_LISTED = 200

_BESTS = """
    SELECT rulebook, max(score) AS score
    FROM results JOIN games INDEXED BY rulebooks_of_games ON games.id = results.game
    WHERE player = ? AND filled = 1 AND NOT resigned GROUP BY rulebook ORDER BY score DESC"""
_GAMES = """
    SELECT results.game AS id, rulebook, finished, results.seat, score, won, rank, points_lost,
           hints.game IS NOT NULL AS hinted,
           (SELECT sum(won) > 1 FROM results AS everyone WHERE everyone.game = results.game) AS shared
    FROM results JOIN games INDEXED BY rulebooks_of_games ON games.id = results.game LEFT JOIN hints USING (game, seat)
    WHERE player = ? ORDER BY finished DESC, results.game DESC LIMIT ?"""
_RECORDS = """
    SELECT rulebook, agent, name, sum(lead > 0) AS wins, sum(lead = 0) AS ties, sum(lead < 0) AS losses
    FROM (SELECT rulebook, other.agent, other.name, min(other.rank) - own.rank AS lead
          FROM results AS own JOIN results AS other USING (game)
               JOIN games INDEXED BY rulebooks_of_games ON games.id = own.game
          WHERE own.player = ? AND other.agent IS NOT NULL GROUP BY own.game, other.agent)
    GROUP BY rulebook, agent ORDER BY count(*) DESC"""


def profile(db: Connection, player: int, achievements: Sequence[Achievement]) -> Data:
    if (name := people.name_of(db, player)) is None:
        raise Refusal("missing", f"there is no player {player}")
    books = rulebooks.by_id(db)

    def titled(row: Row) -> Data:
        return dict(row) | {"env": books[row["rulebook"]].env} | books[row["rulebook"]].described()

    bests = list(map(titled, db.execute(_BESTS, (player,))))
    games = db.execute(_GAMES, (player, _GAMES_LISTED))
    return {
        "id": player,
        "name": name,
        "played": db.execute("SELECT count(*) FROM results WHERE player = ?", (player,)).fetchone()[0],
        "best": bests[0]["score"] if bests else None,
        "bests": {best["title"]: best["score"] for best in reversed(bests)},
        "best_scores": bests,
        "games": [titled(game) | {"seats": _seats_in_results(db, game["id"])} for game in games],
        "records": list(map(titled, db.execute(_RECORDS, (player,)))),
        "achievements": people.progress(db, player, achievements),
        "mistakes": practice.count_left(db, player),
    }


def _seats_in_results(db: Connection, game_id: int) -> list[Data]:
    """A finished game's seats, whether or not the game itself can still be read."""
    flags = "nullif(resigned, 0) AS resigned, nullif(handed_over, 0) AS handed_over"
    query = f"SELECT name, player, agent, score, won, rank, {flags} FROM results WHERE game = ? ORDER BY seat"
    return [
        {key: value for key, value in dict(row).items() if value is not None} for row in db.execute(query, (game_id,))
    ]
