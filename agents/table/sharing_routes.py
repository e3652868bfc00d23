"""The routes that only a shared table has."""

import io

import segno
from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from agents.games.adapter import Data, Refusal
from agents.table import people
from agents.table.access import ENTRANCE, Access, bearer_token
from agents.table.links import GUEST, HOST, INVITED, Visitor
from agents.table.requests import Id, Machine, Name, Person, Renewal, Seat, Switch
from agents.table.room import Room


def sharing_routes(room: Room, access: Access) -> APIRouter:
    router, host, links = APIRouter(), room.host, access.links

    @router.post("/api/enter")
    async def enter(request: Request, response: Response) -> None:
        access.let_in(bearer_token(request), request, response)

    @router.get(ENTRANCE + "{token}")
    async def enter_by_address(token: str, request: Request) -> Response:
        access.let_in(token, request, response := RedirectResponse("../", 303))
        return response

    @router.post("/api/guests")
    def join(body: Name, request: Request) -> Response:
        token = links.admit(body.name)
        access.switch_to(token, request, response := JSONResponse({"token": token}))
        return response

    @router.post("/api/guests/switch")
    def switch(body: Switch, request: Request) -> Response:
        """To another guest who has used this device or, with no player, back to the invitation."""
        wanted = Visitor(INVITED) if body.player is None else Visitor(GUEST, body.player)
        if (token := access.kept_links(request).get(wanted)) is None:
            raise Refusal("forbidden", "this device has no such link. Open the invitation again")
        access.switch_to(token, request, response := JSONResponse({}))
        return response

    @router.post("/api/guests/{player}/revoke")
    def revoke(player: Id) -> None:
        links.revoke(player)

    @router.get("/api/sharing")
    def sharing() -> Data:
        return {"invitation": access.link(INVITED), "guests": links.guests()}

    @router.get("/api/sharing/invitation.svg")
    def invitation() -> Response:
        segno.make_qr(access.link(INVITED)).save(picture := io.BytesIO(), "svg", light="white", omitsize=True)
        return Response(picture.getvalue(), media_type="image/svg+xml")

    @router.post("/api/sharing/renew")
    def renew(body: Renewal) -> Response:
        token = links.renew(body.link)
        response = JSONResponse({"link": access.link(body.link)})
        if body.link == HOST:
            access.hand_out(token, response)
        return response

    @router.post("/api/games/{game}/seats/{seat}/take")
    def take(game: Id, seat: Seat, body: Person, request: Request) -> JSONResponse:
        with host.database.transaction() as db:
            name = people.name_of(db, room.visitor(request).player) or body.person  # A guest has one name.
        return room.answer(request, host.take_seat(game, seat, name))

    @router.post("/api/games/{game}/seats/{seat}/agent")
    def hand_over(game: Id, seat: Seat, body: Machine, request: Request) -> JSONResponse:
        return room.answer(request, host.hand_over(game, seat, body.agent))

    return router
