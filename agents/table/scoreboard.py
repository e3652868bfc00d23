"""People against agents: how people have fared against each one, with the games that had hints kept apart."""

from collections import defaultdict
from sqlite3 import Connection

from agents.games.adapter import Data
from agents.scoring.intervals import share_interval
from agents.system.markup import as_csv
from agents.table.titles import Titles

# A row for each game and agent. Each person meets each agent in it as in a duel, and a game's duels are averaged.
_MEETINGS = """
    SELECT env, rules, agent, name, hinted, count(*) AS games, sum(share) AS wins,
           count(own_loss + their_loss) AS judged,
           total(own_loss + 0 * their_loss) AS own_loss, total(their_loss + 0 * own_loss) AS their_loss
    FROM (SELECT own.game, env, rules, other.agent, other.name,
                 EXISTS (SELECT 1 FROM hints WHERE hints.game = own.game) AS hinted,
                 avg(CASE WHEN own.resigned THEN 0
                          WHEN own.won OR other.won THEN (1 + own.won - other.won) / 2.0
                          ELSE 0.5 + 0.5 * ((own.score > other.score) - (own.score < other.score)) END) AS share,
                 avg(own.points_lost) AS own_loss, avg(other.points_lost) AS their_loss
          FROM results AS own JOIN results AS other USING (game) JOIN games ON games.id = own.game
          WHERE own.person AND other.agent IS NOT NULL GROUP BY own.game, other.agent)
    GROUP BY env, rules, agent, hinted ORDER BY min(game)"""
_SUMMED = ("games", "wins", "judged", "own_loss", "their_loss")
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
    """One for each game or map, agent, and use of hints, whatever the house rules. The most played come first."""
    groups: dict[tuple[str, str, bool], list[Data]] = defaultdict(list)
    titles = Titles()
    for row in map(dict, db.execute(_MEETINGS)):
        groups[titles.of(row["env"], row["rules"]), row["agent"], bool(row["hinted"])].append(row)
    found = []
    for (title, agent, hinted), parts in groups.items():
        games, wins, judged, own_loss, their_loss = (sum(part[key] for part in parts) for key in _SUMMED)
        low, high = share_interval(wins / games, games)
        figures = {"games": games, "share": wins / games, "low": low, "high": high}
        losses = {
            "people_lose": own_loss / judged if judged else None,
            "agent_loses": their_loss / judged if judged else None,
        }
        found.append({"title": title, "agent": agent, "name": parts[0]["name"], "hinted": hinted} | figures | losses)
    return sorted(found, key=lambda row: (-row["games"], row["title"], row["name"]))


def as_sheet(db: Connection) -> str:
    return as_csv([list(_HEADINGS), *([row[key] for key in _COLUMNS] for row in rows(db))])
