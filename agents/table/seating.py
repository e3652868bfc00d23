"""Changes of who sits where in a game under way. Each raises its version, as a move does."""

from sqlite3 import Connection

from agents.games.adapter import Data, Refusal
from agents.table import results, saved_games
from agents.table.saved_games import SavedGame

OPEN: Data = {"name": "", "open": True}
STAND_IN = "club"
STAND_INS_SEAT: Data = {"name": STAND_IN, "agent": STAND_IN}


def take(db: Connection, saved: SavedGame, index: int, person: Data) -> SavedGame:
    if "open" not in _seat(saved, index):
        raise Refusal("taken", "that seat is not open")
    if any(person["player"] in (seat.get("player"), seat.get("left")) for seat in saved.seats):
        raise Refusal("name", "each person at a table needs a name of their own")
    return _with_seat(db, saved, index, person)


def hand_over(db: Connection, saved: SavedGame, index: int, agent: Data) -> SavedGame:
    """Give an open or abandoned seat to an agent. A game that a person began counts for neither of the two."""
    if "agent" in (seat := _seat(saved, index)):
        raise Refusal("taken", "an agent already has that seat")
    if "player" in seat:
        agent = agent | {"name": seat["name"], "agents_name": agent["name"], "stand_in": True, "left": seat["player"]}
    return _with_seat(db, saved, index, agent)


def replace_agent(db: Connection, saved: SavedGame) -> SavedGame:
    """Let the stand-in play on for the agent that is to move, and has failed."""
    if saved.mover is None or saved.seats[saved.mover].get("agent") in (None, STAND_IN):
        raise Refusal("agent", "its agent has failed")
    return _with_seat(db, saved, saved.mover, STAND_INS_SEAT | {"stand_in": True})


def resign(db: Connection, saved: SavedGame, index: int) -> SavedGame:
    """The person has lost. Where other people are left in a larger game, an agent plays that seat on for them."""
    if "player" not in (seat := _seat(saved, index)) or len(saved.seats) == 1:
        raise Refusal("illegal", "only a person can resign, and only from a game against others")
    if saved.has_open_seats:  # It has not begun.
        return _with_seat(db, saved, index, OPEN)
    others = [other for other in saved.seats if other is not seat and "resigned" not in other]
    goes_on = len(others) > 1 and any("player" in other for other in others)
    left = {
        "name": seat["name"],
        "agent": STAND_IN,
        "left": seat["player"],
        "resigned": True,
        "resigned_at": saved.version,
    }
    saved = _with_seat(db, saved, index, left | ({"stand_in": True} if goes_on else {}), ends=not goes_on)
    if saved.mover is None:
        results.record(db, saved)
    return saved


def for_a_rematch(saved: SavedGame, vacancy: Data) -> list[Data]:
    """The same players, of whom the next begins. One who has been removed gives way to `vacancy`."""

    def again(seat: Data) -> Data:
        if "resigned" in seat:
            seat = {"name": seat["name"], "player": seat["left"]}
        elif "left" in seat:
            seat = {"name": seat["agents_name"], "agent": seat["agent"]}
        return vacancy if seat.get("player") == 0 else {key: value for key, value in seat.items() if key != "stand_in"}

    return [again(seat) for seat in (*saved.seats[1:], saved.seats[0])]


def _seat(saved: SavedGame, index: int) -> Data:
    if saved.mover is None or index >= len(saved.seats):
        raise Refusal("illegal", "the game is over, or has no such seat")
    return saved.seats[index]


def _with_seat(db: Connection, saved: SavedGame, index: int, seat: Data, *, ends: bool = False) -> SavedGame:
    saved_games.put_seats(db, saved.id, [seat if place == index else other for place, other in enumerate(saved.seats)])
    return saved_games.move_on(db, saved, saved.position, None, ends=ends)
