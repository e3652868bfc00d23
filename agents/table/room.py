"""The table as its visitors meet it. Unless it is shared, every visitor is the host, and has all people's seats."""

from fastapi import Request
from fastapi.responses import JSONResponse

from agents.games.adapter import Data
from agents.table import people, saved_games
from agents.table.access import Access
from agents.table.host import Host
from agents.table.links import HOST, INVITED, Visitor
from agents.table.live import Live
from agents.table.offers import Offers
from agents.table.saved_games import SavedGame


class Room:
    def __init__(self, host: Host, shared_at: str | None = None, *, behind_proxy: bool = False) -> None:
        self.host, self.offers = host, Offers(host)
        self.access = Access(host, self.offers, shared_at, behind_proxy) if shared_at else None
        self.live = Live(host)

    def visitor(self, request: Request) -> Visitor:
        return self.access.visitor(request) if self.access else Visitor(HOST)

    def others_on_the_device(self, request: Request) -> Data:
        """The "other_guests" who have used the visitor's device, and whether it "may_invite" another."""
        kept = self.access.kept_links(request) if self.access else {}
        players = [visitor.player for visitor in kept if visitor.player and visitor != self.visitor(request)]
        with self.host.database.transaction() as db:
            others = [{"id": player, "name": people.name_of(db, player)} for player in players]
        return {"other_guests": others, "may_invite": Visitor(INVITED) in kept}

    def own_seats(self, visitor: Visitor, seats: list[Data]) -> list[int]:
        if self.access:
            return self.access.links.own_seats(visitor, seats)
        return [index for index, seat in enumerate(seats) if "player" in seat]

    def hosts_seats(self, seats: list[Data]) -> list[int]:
        return self.own_seats(Visitor(HOST), seats)

    def shown(self, request: Request, saved: SavedGame) -> Data:
        """The game, with the secrets of the visitor's own seats alone."""
        visitor = self.visitor(request)
        shown = self.host.show(saved, self.own_seats(visitor, saved.seats))
        if visitor.role != HOST:  # The reason may name the host's files.
            shown["seats"] = [seat | {"why_gone": None} for seat in shown["seats"]]
        return shown | ({"hints": False} if self.access and not saved.allows_hints else {})

    def unfinished(self, request: Request) -> list[Data]:
        visitor = self.visitor(request)
        with self.host.database.transaction() as db:
            sound = saved_games.unfinished(db)[0]
        return [
            {"id": saved.id, **saved.rulebook.described(), "seats": saved.seats, "started": saved.started}
            | {
                "yours": self.own_seats(visitor, saved.seats),
                "may_discard": visitor.role == HOST or (saved.founder == visitor.player and saved.can_be_withdrawn),
            }
            for saved in sound
        ]

    def answer(self, request: Request, saved: SavedGame, **more: object) -> JSONResponse:
        return JSONResponse(self.shown(request, saved) | more)
