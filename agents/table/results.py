"""How a finished game came out. Each seat's rank is worked out here, once, and all records go by it."""

import math
from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

from agents.games.adapter import Coach, Data, Played, all_mistakes
from agents.table import saved_games
from agents.table.saved_games import SavedGame

_STAYED, _FELL, _RESIGNED = 2, 1, 0


class Verdict(NamedTuple):
    """The coach's word on a game that was played to its end."""

    in_points: bool
    points_lost: list[float]
    to_practise: dict[int, list[Data]]  # For each person's seat, their mistakes, the costliest first.


def judged(coach: Coach, seats: Sequence[Data], history: Sequence[Played]) -> Verdict:
    if in_points := coach.unit == "points":
        coach = coach.in_points()
    to_practise = {
        index: [slip for slip in all_mistakes(coach.mistakes(history, index)) if slip["grade"] != "slight"]
        for index, seat in enumerate(seats)
        if "player" in seat
    }
    return Verdict(in_points, [coach.points_lost(history, index) for index in range(len(seats))], to_practise)


def ranks_of(db: Connection, saved: SavedGame) -> list[int]:
    """Each seat's rank, from 1.

    Those who stayed to the end come first: the winners, and then the others by their scores. Then come those who fell,
    and last those who resigned. Among either, the later to go is ahead.
    """
    (scores, winners), falls = saved.standing, saved.adapter.falls(saved_games.bare_moves(db, saved.id))
    points = saved.adapter.stakes(saved.position) or scores

    def merit(index: int) -> tuple[float, ...]:
        seat, fell_at = saved.seats[index], falls.get(index, math.inf)
        if "resigned" in seat:
            # Earlier releases kept no time. There, only the one who ended the game is known to have been the last.
            resigned_at = seat.get("resigned_at", 0 if "stand_in" in seat else saved.version)
            if resigned_at <= fell_at:
                return _RESIGNED, resigned_at
        return (
            (_FELL, fell_at)
            if index in falls
            else (_STAYED, index in winners, 0 if index in winners else points[index])
        )

    merits = [merit(index) for index in range(len(saved.seats))]
    return [1 + sum(other > own for other in merits) for own in merits]


def record(db: Connection, saved: SavedGame, verdict: Verdict | None = None) -> None:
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
            slips = reversed(verdict.to_practise.get(index, []))
            rows = [(player, saved.id, slip["number"], slip["kind"], slip["cost"], slip["unit"]) for slip in slips]
            db.executemany(
                "INSERT INTO mistakes (player, game, number, kind, cost, unit) VALUES (?, ?, ?, ?, ?, ?)", rows
            )
    put_ranks(db, saved)


def put_ranks(db: Connection, saved: SavedGame) -> None:
    """Complete a game's results with the ranks, the hand-overs, and how much of its card each seat filled."""
    for index, (seat, rank) in enumerate(zip(saved.seats, ranks_of(db, saved), strict=True)):
        handed_over, filled = "left" in seat and "resigned" not in seat, saved.adapter.filled(saved.position, index)
        query = "UPDATE results SET rank = ?, handed_over = ?, filled = ? WHERE game = ? AND seat = ?"
        db.execute(query, (rank, handed_over, filled, saved.id, index))
