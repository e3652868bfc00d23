"""People against agents: how people have fared against each one, with the games that had hints kept apart."""

from sqlite3 import Connection

from agents.games.adapter import Data
from agents.scoring.intervals import share_interval
from agents.system.markup import as_csv
from agents.table import rulebooks

# Each person meets each agent of a game as in a duel, and a game's duels with one agent are averaged.
_MEETINGS = """
    SELECT rulebook, agent, name, hinted, count(*) AS games, avg(share) AS share,
           avg(own_loss + 0 * their_loss) AS people_lose, avg(their_loss + 0 * own_loss) AS agent_loses
    FROM (SELECT rulebook, other.agent, other.name,
                 EXISTS (SELECT 1 FROM hints WHERE hints.game = own.game) AS hinted,
                 avg((own.rank < other.rank) + 0.5 * (own.rank = other.rank)) AS share,
                 avg(own.points_lost) AS own_loss, avg(other.points_lost) AS their_loss
          FROM results AS own JOIN results AS other USING (game)
               JOIN games INDEXED BY rulebooks_of_games ON games.id = own.game
          WHERE own.person AND other.agent IS NOT NULL GROUP BY own.game, other.agent)
    GROUP BY rulebook, agent, hinted"""
_COLUMNS = ("title", "name", "hinted", "games", "share", "low", "high", "people_lose", "agent_loses")
_HEADINGS = (
    "game",
    "agent",
    "hints",
    "games",
    "people_share",
    "low95",
    "high95",
    "people_points_lost",
    "agent_points_lost",
)


def rows(db: Connection) -> list[Data]:
    """One for each set of rules, agent, and use of hints. The most played come first."""
    books, found = rulebooks.by_id(db), []
    for row in map(dict, db.execute(_MEETINGS)):
        low, high = share_interval(row["share"], row["games"])
        found.append(
            row | books[row["rulebook"]].described() | {"hinted": bool(row["hinted"]), "low": low, "high": high}
        )
    return sorted(found, key=lambda row: (-row["games"], row["title"], row["name"]))


def as_sheet(db: Connection) -> str:
    return as_csv([list(_HEADINGS), *([row[key] for key in _COLUMNS] for row in rows(db))])
