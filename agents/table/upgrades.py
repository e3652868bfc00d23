"""What an upgrade of the schema needs beyond its script. Each step runs in the transaction of the scripts."""

import contextlib
from sqlite3 import Connection

from agents.table import results, rulebooks, saved_games
from agents.table.saved_games import Damaged

# For a game that cannot be read, these are all that is known.
_RANK_BY_SCORE = """
    UPDATE results SET filled = iif(points_lost IS NULL, NULL, 1), rank = 1 + (
        SELECT count(*) FROM results AS other WHERE other.game = results.game AND
            (NOT other.resigned, other.won, other.score * NOT other.won)
            > (NOT results.resigned, results.won, results.score * NOT results.won))"""


def name_and_rank(db: Connection) -> None:
    """To version 3: name each game's rules in the order in which they were first played, and rank each result."""
    db.execute(_RANK_BY_SCORE)
    for (game_id,) in db.execute("SELECT id FROM games ORDER BY id").fetchall():
        env_id, rules = db.execute("SELECT env, rules FROM games WHERE id = ?", (game_id,)).fetchone()
        try:
            book = rulebooks.register(db, saved_games.readable_adapter(game_id, env_id, rules))
        except Damaged:
            book = rulebooks.register_unreadable(db, env_id, rules)
        db.execute("UPDATE games SET rulebook = ? WHERE id = ?", (book.id, game_id))
        with contextlib.suppress(Damaged), saved_games.reading(game_id, "position"):
            if (saved := saved_games.load(db, game_id)).finished:
                results.put_ranks(db, saved)


STEPS = {3: name_and_rank}  # By the version that they lead to.
