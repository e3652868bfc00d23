"""Who may do what at a shared table. Every route needs a line in `RULES`, and one without is refused to everybody.

A link's token is the only proof of who asks. Where a request comes from proves nothing, since a proxy is on loopback.
"""

import contextlib
import functools
import hashlib
import os
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from fastapi import Request, Response

from agents.games.adapter import Data, Refusal
from agents.table import people, practice, saved_games
from agents.table.host import Host
from agents.table.limits import MOST_GAMES, Limits
from agents.table.links import GUEST, HOST, INVITED, Links, Visitor
from agents.table.offers import Offers
from agents.table.saved_games import SavedGame

ENTRANCE = "/enter/"
OPEN_TO_ALL = (
    ENTRANCE,
    "/entrance.js",
    "/icon.svg",
    "/notice.css",
)  # For a link that has yet to send its token, or is dead.
_MOST_KEPT = 60  # Links on one device, which must fit a cookie.
_COOKIE_SECONDS = 400 * 24 * 3600  # The most that browsers allow.


@dataclass
class Case:
    """One request, with what the rules need to know of it."""

    access: "Access"
    visitor: Visitor
    request: Request
    body: Data

    @functools.cached_property
    def game(self) -> SavedGame:
        return self.access.host.load(self.number("game"))

    @property
    def seats(self) -> list[int]:
        return self.access.links.own_seats(self.visitor, self.game.seats)

    def number(self, name: str) -> int:
        text = self.request.path_params[name]
        if not (text.isascii() and text.isdigit() and len(text) < 19):
            raise Refusal("malformed", f"the {name} must be a number")
        return int(text)


def anyone(case: Case) -> bool:
    return True


def invited(case: Case) -> bool:
    if case.visitor.role == INVITED:
        case.access.limits.joining.spend(INVITED)
    return case.visitor.role == INVITED


def named(case: Case) -> bool:
    return case.visitor.role in (HOST, GUEST)


def host(case: Case) -> bool:
    return case.visitor.role == HOST


def took_part(case: Case) -> bool:
    """The host, or a guest who sits or sat in this game."""
    players = [seat.get("player", seat.get("left")) for seat in case.game.seats] if named(case) else []
    return host(case) or case.visitor.player in players


def seat_holder(case: Case) -> bool:
    return named(case) and case.number("seat") in case.seats


def mover(case: Case) -> bool:
    """The request must name the present version: by the time it is carried out, a later one may be another's turn."""
    if not (named(case) and case.seats):
        return False
    if case.body.get("version") != case.game.version:
        raise saved_games.stale()
    return case.game.mover in case.seats


def with_hints(case: Case) -> bool:
    return named(case) and (case.game.allows_hints or case.game.mover is None)


def may_withdraw(case: Case) -> bool:
    """The host, or a game's founder while that takes nothing from anyone. Otherwise a loss could be thrown away."""
    if case.visitor.role != GUEST or case.game.founder != case.visitor.player:
        return host(case)
    return case.game.can_be_withdrawn


def own_player(case: Case) -> bool:
    return host(case) or (named(case) and case.number("player") == case.visitor.player)


def own_mistake(case: Case) -> bool:
    with case.access.host.database.transaction() as db:
        return host(case) or (named(case) and practice.maker_of(db, case.number("mistake")) == case.visitor.player)


def on_offer(case: Case) -> bool:
    """Other rules could keep the solver busy for minutes."""
    return host(case) or (named(case) and case.access.offers.includes(case.body.get("env"), case.body.get("rules", {})))


def seats_only_self(case: Case) -> bool:
    """A guest takes one seat, and leaves the others open or gives them to agents that are on offer."""
    if host(case) or not isinstance(seats := case.body.get("seats"), list):
        return host(case)
    with case.access.host.database.transaction() as db:
        own = {"person": people.name_of(db, case.visitor.player)}
    others = [{"open": True}, *({"agent": key} for key in case.access.offers.agents_for_guests(str(case.body["env"])))]
    return seats.count(own) == 1 and all(seat == own or seat in others for seat in seats)


def has_room(case: Case) -> bool:
    with case.access.host.database.transaction() as db:
        if not host(case) and saved_games.count_unfinished(db, case.visitor.player) >= MOST_GAMES:
            raise Refusal("games", f"a guest may have {MOST_GAMES} unfinished games")
    return True


def costly(case: Case) -> bool:
    """A mark that the limits read, as is `stream`."""
    return True


def stream(case: Case) -> bool:
    return True


RULES: dict[str, tuple[Callable[[Case], bool], ...]] = {  # Each of a route's checks must hold.
    f"GET {ENTRANCE}{{token}}": (anyone,),
    "POST /api/enter": (anyone,),
    "GET /api/lobby": (anyone,),
    "POST /api/guests": (invited,),
    "POST /api/guests/switch": (anyone,),
    "GET /api/games": (named,),
    "POST /api/games": (on_offer, seats_only_self, has_room, costly),
    "GET /api/games/{game}": (named,),
    "GET /api/games/{game}/next": (named, stream),
    "GET /api/games/{game}/artwork": (named,),
    "GET /api/games/{game}/chart": (with_hints,),
    "GET /api/games/{game}/review": (named, costly),
    "GET /api/games/{game}/export": (took_part, costly),
    "POST /api/games/{game}/moves": (mover,),
    "POST /api/games/{game}/hint": (mover, with_hints, costly),
    "POST /api/games/{game}/check": (mover, with_hints),
    "POST /api/games/{game}/advance": (took_part, costly),
    "POST /api/games/{game}/rematch": (took_part, has_room, costly),
    "POST /api/games/{game}/discard": (may_withdraw,),
    "POST /api/games/{game}/seats/{seat}/take": (named,),
    "POST /api/games/{game}/seats/{seat}/resign": (seat_holder,),
    "POST /api/games/{game}/seats/{seat}/agent": (host,),
    "GET /api/players/{player}": (own_player, costly),
    "GET /api/players/{player}/skill": (own_player, costly),
    "GET /api/players/{player}/mistake": (own_player,),
    "POST /api/players/{player}/rename": (host,),
    "POST /api/players/{player}/remove": (host,),
    "POST /api/mistakes/{mistake}/tries": (own_mistake, costly),
    "POST /api/advice": (on_offer, costly),
    "POST /api/strengths": (on_offer, costly),
    "POST /api/strategy": (on_offer, costly),
    "POST /api/freestyle": (on_offer,),
    "POST /api/rules": (host,),
    "POST /api/options": (host,),
    "GET /api/scoreboard": (named,),
    "GET /api/scoreboard.csv": (named,),
    "GET /api/sharing": (host,),
    "GET /api/sharing/invitation.svg": (host,),
    "POST /api/sharing/renew": (host,),
    "POST /api/guests/{player}/revoke": (host,),
}


class Access:
    def __init__(self, table: Host, offers: Offers, address: str, behind_proxy: bool) -> None:
        """`address` is the table's own, as its links give it."""
        self.host, self.offers, self.address, self._behind_proxy = table, offers, address, behind_proxy
        self.links, self.limits = Links(table.database), Limits()
        # Browsers share cookies between the ports of one machine, so each table's has a name of its own.
        self._cookie = "table-" + hashlib.sha256(os.fsencode(table.database.path.resolve())).hexdigest()[:8]

    def link(self, role: str) -> str:
        """A proxy may log the addresses that it is asked for, and never sees what follows a #."""
        return f"{self.address}{ENTRANCE}{'#/' if self._behind_proxy else ''}{self.links.token_of(role)}"

    def holder(self, request: Request) -> Visitor | None:
        """Whose link the request carries: as a bearer token, or in a cookie."""
        return self.links.visitor(bearer_token(request)) or self.links.visitor(request.cookies.get(self._cookie, ""))

    def visitor(self, request: Request) -> Visitor:
        path = request.scope["path"]
        visitor = self.links.visitor(path.removeprefix(ENTRANCE)) if path.startswith(ENTRANCE) else None
        visitor = visitor or self.holder(request)
        if visitor is None:
            raise Refusal("uninvited", "ask the host for a link")
        return visitor

    def let_in(self, token: str, request: Request, response: Response) -> None:
        """Put a link's token into a cookie. Whoever opens the invitation again stays who they are."""
        visitor, known = self.links.visitor(token), self.links.visitor(request.cookies.get(self._cookie, ""))
        if visitor and (visitor.role != INVITED or known is None or known.role == INVITED):
            self.switch_to(token, request, response)
        elif visitor:
            self._keep(token, request, response)

    def kept_links(self, request: Request) -> dict[Visitor, str]:
        """The guests' links and the invitation that this device has used, as far as they still hold."""
        tokens = *request.cookies.get(self._cookie + "-kept", "").split("."), request.cookies.get(self._cookie, "")
        found = ((self.links.visitor(token), token) for token in tokens)
        return {visitor: token for visitor, token in found if visitor and visitor.role != HOST}

    def switch_to(self, token: str, request: Request, response: Response) -> None:
        """Let the device go by this link, and keep those that it has used."""
        self._keep(token, request, response)
        self.hand_out(token, response)

    def _keep(self, token: str, request: Request, response: Response) -> None:
        tokens = [*self.kept_links(request).values(), *[token] * (self.links.visitor(token) != Visitor(HOST))]
        self._set_cookie(response, self._cookie + "-kept", ".".join(list(dict.fromkeys(tokens))[-_MOST_KEPT:]))

    def hand_out(self, token: str, response: Response) -> None:
        if urlsplit(self.address).path:
            response.delete_cookie(self._cookie)  # Release 1.1 set it for the whole host.
        self._set_cookie(response, self._cookie, token)

    def _set_cookie(self, response: Response, name: str, value: str) -> None:
        """It goes to the table's own path alone, and not to whatever else its proxy serves."""
        address = urlsplit(self.address)
        secure = address.scheme == "https"
        response.set_cookie(name, value, _COOKIE_SECONDS, path=address.path or "/", secure=secure, httponly=True)

    def renew_cookie(self, request: Request, response: Response) -> None:
        if self.links.visitor(token := request.cookies.get(self._cookie, "")):
            self.hand_out(token, response)

    async def gate(self, request: Request) -> AsyncIterator[None]:
        """Every route depends on it."""
        checks = RULES.get(route := f"{request.method} {request.scope['route'].path}", ())
        case = Case(self, self.visitor(request), request, await _body(request))
        if case.visitor.role == GUEST:
            self.limits.requests.spend(case.visitor.player)
        if not (checks and all(check(case) for check in checks)):
            raise Refusal("forbidden", "your link does not allow that")
        with contextlib.ExitStack() as stack:
            for mark, limit in ((costly, self.limits.costly), (stream, self.limits.stream)):
                if mark in checks and not host(case):
                    stack.enter_context(limit(case.visitor.player, route))
            yield


def bearer_token(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


async def _body(request: Request) -> Data:
    body: Any = None
    with contextlib.suppress(ValueError, RecursionError):
        body = await request.json()
    return body if isinstance(body, dict) else {}
