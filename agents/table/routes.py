"""The HTTP API that the page uses. Each route reads its request and hands it on. access.py says who may ask."""

import asyncio
import contextlib
import functools
import json
import threading
from pathlib import PurePath

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from agents.games.adapter import Adapter, Data, Refusal
from agents.table import options, people, profiles, rulebooks, saved_games, scoreboard
from agents.table.adapters import adapter_for, aids_of, coach_of
from agents.table.links import GUEST, INVITED
from agents.table.requests import Advance, AtVersion, ForGame, Id, Move, Name, NewGame, Question, RulesFile, Seat
from agents.table.room import Room


def _download(name: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{name}"'}


async def _hung_up(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


@functools.lru_cache(maxsize=4)
def _artwork(adapter: Adapter) -> bytes:
    return json.dumps(adapter.artwork()).encode()


def game_routes(room: Room) -> APIRouter:
    """Quick routes are `async`, so that they run one after another. In threads they would compete for the GIL."""
    router, host = APIRouter(prefix="/api/games"), room.host
    thinking = asyncio.Lock()  # Searches queue here, and not in the threads that other requests need.
    drawing = threading.Lock()  # A large map takes much memory, and its players all ask for it at once.

    @router.post("")
    def new_game(body: NewGame, request: Request) -> JSONResponse:
        seats = [seat.model_dump() for seat in body.seats]
        game, founder = body.game(len(seats)), room.visitor(request).player
        if room.access is None:
            if any(seat.keys() & {"open", "guest"} for seat in seats):
                raise Refusal("illegal", "only a shared table has open seats and guests")
            return room.answer(request, host.new_game(game, seats, founder, hints_agreed=body.hints))
        guests = [seat.setdefault("person", seat["guest"]) for seat in seats if "guest" in seat]
        for name in guests:
            room.access.links.require_expectable(name)
        saved = host.new_game(game, seats, founder, hints_agreed=body.hints)
        for name in guests:
            room.access.links.expect(name)
        return room.answer(request, saved)

    @router.get("")
    def listing(request: Request) -> JSONResponse:
        return JSONResponse({"unfinished": room.unfinished(request)})

    @router.get("/{game}")
    def show(game: Id, request: Request) -> JSONResponse:
        return room.answer(request, host.open(game))

    @router.post("/{game}/moves")
    async def move(game: Id, body: Move, request: Request) -> JSONResponse:
        def play() -> JSONResponse:
            saved, earned = host.move(game, body.version, body.move)
            return room.answer(request, saved, earned=earned)

        coach = host.load(game).adapter.coach  # A map may need compiling, and a game's last move waits for the coach.
        return play() if coach and coach.is_ready else await run_in_threadpool(play)

    @router.post("/{game}/advance")
    async def advance(game: Id, body: Advance, request: Request) -> JSONResponse:
        """Agents move unasked. This only cuts their pauses short."""
        if (saved := host.load(game)).is_agents_turn and (body.skip or saved.version == body.version):
            await room.live.hurry(game, skip=body.skip)
        return await run_in_threadpool(room.answer, request, host.load(game))

    @router.get("/{game}/next")
    async def next_version(game: Id, after: int, request: Request) -> JSONResponse:
        """The game, once its version is another than `after`. A link that is revoked meanwhile gets nothing."""
        if host.load(game).version == after:
            waits = [asyncio.create_task(wait) for wait in (room.live.news_of(game), _hung_up(request))]
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            for wait in waits:
                wait.cancel()
        return room.answer(request, host.load(game))

    @router.post("/{game}/check")
    def check(game: Id, body: Move) -> Data:
        return host.check(game, body.version, body.move)

    @router.post("/{game}/hint")
    async def hint(game: Id, body: AtVersion) -> Data:
        if (coach := host.load(game).adapter.coach) and coach.is_ready:
            return host.hint(game, body.version)
        async with contextlib.nullcontext() if coach else thinking:
            return await run_in_threadpool(host.hint, game, body.version)

    @router.get("/{game}/artwork")
    def artwork(game: Id) -> Response:
        adapter = host.load(game).adapter
        with drawing:
            return Response(_artwork(adapter), media_type="application/json")

    @router.post("/{game}/rematch")
    def rematch(game: Id, request: Request) -> JSONResponse:
        return room.answer(request, host.rematch(game, room.visitor(request).player, shared=room.access is not None))

    @router.post("/{game}/seats/{seat}/resign")
    def resign(game: Id, seat: Seat, request: Request) -> JSONResponse:
        return room.answer(request, host.resign(game, seat))

    @router.post("/{game}/discard")
    def discard(game: Id) -> None:
        host.discard(game)
        if room.access:
            room.access.links.expect_only_the_seated()

    @router.get("/{game}/chart")
    async def chart(game: Id) -> JSONResponse:
        is_quick = coach_of(host.load(game).adapter).is_ready
        return JSONResponse(host.chart(game) if is_quick else await run_in_threadpool(host.chart, game))

    @router.get("/{game}/review")
    async def review(game: Id, request: Request) -> Data:
        coach = host.load(game).adapter.coach
        async with contextlib.nullcontext() if coach and not coach.is_ready else thinking:
            return await run_in_threadpool(host.review, game) | {"game": room.shown(request, host.load(game))}

    @router.get("/{game}/export")
    def export(game: Id) -> JSONResponse:
        exported = host.export(game, settled_only=room.access is not None)
        return JSONResponse(exported, headers=_download(f"game-{game}.json"))

    return router


def lobby_routes(room: Room) -> APIRouter:
    router, host, offers, transaction = APIRouter(prefix="/api"), room.host, room.offers, room.host.database.transaction

    @router.get("/lobby")
    def lobby(request: Request) -> JSONResponse:
        visitor = room.visitor(request)
        you = {"you": visitor._asdict(), "shared": room.access is not None} | room.others_on_the_device(request)
        if visitor.role == INVITED:
            return JSONResponse(you)
        if not (guest := visitor.role == GUEST):
            host.roster.look_for_runs()
        runs = [{"name": path.name, "reason": reason} for path, reason in host.roster.damaged_runs.items()]
        games = offers.listed(for_a_guest=guest)
        with transaction() as db:
            damaged_games = saved_games.unfinished(db)[1]
            players, last_seated = people.everyone(db), people.last_seated(db, room.hosts_seats)
            damaged = {"games": damaged_games, "options": options.damaged(db), "runs": runs}
            chosen = options.load(db).model_dump()
        if guest:
            players = [player for player in players if player["id"] == visitor.player]
            last_seated, damaged = players[0]["name"], {key: [] for key in damaged}
        known = {"players": players, "last_seated": last_seated}
        response = JSONResponse(
            games | {"unfinished": room.unfinished(request), "options": chosen, "damaged": damaged} | known | you
        )
        if room.access:
            room.access.renew_cookie(request, response)
        return response

    @router.post("/rules")
    def own_rules(body: RulesFile) -> Data:
        game, notices = body.read()
        with transaction(write=True) as db:
            rulebook = rulebooks.register(db, adapter_for(game), PurePath(body.name).stem)
        return offers.described(adapter_for(game), rulebook) | {"notices": notices}

    @router.post("/options")
    def change_options(changes: options.Options) -> options.Options:
        with transaction(write=True) as db:
            options.save(db, changes)
            return options.load(db)

    @router.post("/strengths")
    def strengths(body: ForGame) -> Data:
        return host.roster.strengths(adapter_for(body.game(1)))

    @router.post("/freestyle")
    def freestyle(body: Question) -> Data:
        return aids_of(adapter_for(body.game(body.players))).freestyle(body.position, host.rng)

    return router


def people_routes(room: Room) -> APIRouter:
    router, transaction = APIRouter(prefix="/api"), room.host.database.transaction

    @router.get("/players/{player}")
    def profile(player: Id) -> Data:
        achievements = list(dict.fromkeys(goal for adapter in room.offers.games for goal in adapter.achievements))
        with transaction() as db:
            return profiles.profile(db, player, achievements)

    @router.post("/players/{player}/rename")
    def rename(player: Id, body: Name) -> None:
        with transaction(write=True) as db:
            people.rename(db, player, body.name)

    @router.post("/players/{player}/remove")
    def remove(player: Id) -> None:
        with transaction(write=True) as db:
            people.remove(db, player)
        if room.access:
            room.access.links.reload()

    @router.get("/scoreboard")
    def against_agents() -> Data:
        with transaction() as db:
            return {"rows": scoreboard.rows(db)}

    @router.get("/scoreboard.csv")
    def against_agents_as_csv() -> Response:
        with transaction() as db:
            return Response(scoreboard.as_sheet(db), media_type="text/csv", headers=_download("people-and-agents.csv"))

    return router
