"""The links of a shared table. Whoever holds one's token is the host, someone invited, or one guest."""

import secrets
from sqlite3 import Connection
from typing import NamedTuple

from agents.games.adapter import Data, Refusal
from agents.table import people, saved_games
from agents.table.database import Database

HOST, INVITED, GUEST = "host", "invited", "guest"
_MOST_GUESTS = 200
_TOKEN_BYTES = 24


class Visitor(NamedTuple):
    role: str
    player: int | None = None  # A guest's.


class Links:
    """They are stored, so that a restart changes none, and are kept in memory too, since every request needs them."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.reload()

    def visitor(self, token: str) -> Visitor | None:
        return self._visitors.get(token)

    def token_of(self, role: str) -> str:
        """The host's or the invitation's, which is made when it is first needed."""
        return next((token for token, visitor in self._visitors.items() if visitor.role == role), "") or self.renew(
            role
        )

    def own_seats(self, visitor: Visitor, seats: list[Data]) -> list[int]:
        """A guest has the seats of their player. The host has those of all people who never were guests."""
        players = ((index, seat["player"]) for index, seat in enumerate(seats) if "player" in seat)
        if visitor.role == HOST:
            return [index for index, player in players if player not in self._guests]
        return [index for index, player in players if player == visitor.player]

    def guests(self) -> list[Data]:
        joined = "links JOIN players ON id = player WHERE NOT (revoked OR awaited)"
        query = f"SELECT id, name FROM {joined} ORDER BY folded_name"
        with self._database.transaction() as db:
            return [dict(row) for row in db.execute(query)]

    def admit(self, name: str) -> str:
        """A new guest's token.

        A name in use is refused, since it would bring that player's games with it. It is free, though, if the host has
        only seated that person, who has neither joined nor played.
        """
        if len(self._visitors) >= _MOST_GUESTS + 2:
            raise Refusal("limit", f"a table has room for {_MOST_GUESTS} guests")
        with self._database.transaction(write=True) as db:
            player = people.id_of(db, name)
            awaited = db.execute("DELETE FROM links WHERE player = ? AND awaited AND NOT revoked", (player,)).rowcount
            if player is None or not (awaited or (player not in self._guests and people.is_only_seated(db, player))):
                people.require_free(db, name)
            token = self._add_guest(db, name, awaited=False)
        self.reload()
        return token

    def require_expectable(self, name: str) -> None:
        with self._database.transaction() as db:
            player = people.id_of(db, name)
            if not (player is None or player in self._guests or people.is_only_seated(db, player)):
                raise Refusal("name", f"{name} plays at the host's own screen")

    def expect(self, name: str) -> None:
        """Keep a name and its seats for a guest who has yet to join."""
        with self._database.transaction(write=True) as db:
            if people.id_of(db, name) not in self._guests:
                self._add_guest(db, name, awaited=True)
        self.reload()

    def expect_only_the_seated(self) -> None:
        with self._database.transaction(write=True) as db:
            seated = {seat.get("player") for game in saved_games.unfinished(db)[0] for seat in game.seats}
            db.executemany("DELETE FROM links WHERE awaited AND player = ?", ((one,) for one in self._guests - seated))
        self.reload()

    @staticmethod
    def _add_guest(db: Connection, name: str, *, awaited: bool) -> str:
        token, player = secrets.token_urlsafe(_TOKEN_BYTES), people.seat_for(db, name)["player"]
        db.execute(
            "INSERT INTO links (token, role, player, awaited) VALUES (?, ?, ?, ?)", (token, GUEST, player, awaited)
        )
        return token

    def renew(self, role: str) -> str:
        """Replace the host's link or the invitation. Guests who have joined keep their own."""
        with self._database.transaction(write=True) as db:
            db.execute("DELETE FROM links WHERE role = ?", (role,))
            token = secrets.token_urlsafe(_TOKEN_BYTES)
            db.execute("INSERT INTO links (token, role) VALUES (?, ?)", (token, role))
        self.reload()
        return token

    def revoke(self, player: int) -> None:
        with self._database.transaction(write=True) as db:
            db.execute("UPDATE links SET revoked = 1 WHERE player = ?", (player,))
        self.reload()

    def reload(self) -> None:
        with self._database.transaction() as db:
            rows = db.execute("SELECT * FROM links").fetchall()
            self._guests = {row["player"] for row in rows if row["role"] == GUEST}
            self._visitors = {
                row["token"]: Visitor(row["role"], row["player"])
                for row in rows
                if not (row["revoked"] or row["awaited"])
            }
