"""The HTTP API that the page uses. Each route reads its request and hands it on."""

from pathlib import Path as FileName
from typing import Annotated, Any

from fastapi import APIRouter, Path
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import Base64Bytes, Field

from agents.games.adapter import Adapter, Aids, Data, Refusal, Strict
from agents.table import options, people, saved_games
from agents.table.answers import described
from agents.table.host import Host, coach_of
from agents.table.saved_games import adapter_for
from general_env.errors import UserError
from general_env.game import Game
from general_env.registry import GAMES, canonical_id, game_from, make_game, named_games
from general_env.settings.document import Document
from general_env.settings.text import text_in

Id = Annotated[int, Path(ge=1, lt=2**63)]


class Person(Strict):
    person: str


class Machine(Strict):
    agent: str


class ForGame(Strict):
    env: str
    rules: dict[str, Any] = Field(default_factory=dict)  # Never a path.

    def game(self, seats: int) -> Game:
        try:
            return game_from(self.env, Document(self.rules), seats)
        except UserError as error:
            raise Refusal("rules", str(error)) from None


class NewGame(ForGame):
    seats: list[Person | Machine]


class Question(ForGame):
    players: int = 1
    position: dict[str, Any]


class RulesFile(Strict):
    env: str
    name: Annotated[str, Field(max_length=255)]  # Only for messages: no file is opened.
    content: Annotated[Base64Bytes, Field(strict=False)]

    def read(self) -> tuple[Game, list[str]]:
        """The game, and any notices about the file."""
        try:
            name = FileName(self.name)
            document = GAMES[canonical_id(self.env)].rules_type.uploaded(text_in(self.content, name), name)
            return game_from(self.env, document, None), document.notices
        except UserError as error:
            raise Refusal("file", str(error)) from None


class AtVersion(Strict):
    version: Annotated[int, Field(ge=0, lt=2**63)]


class Move(AtVersion):
    move: dict[str, Any]


class Advance(AtVersion):
    skip: bool = False


class Try(Strict):
    move: dict[str, Any]


def _aids(adapter: Adapter) -> Aids:
    if adapter.aids is None:
        raise Refusal("missing", f"there are no aids for {adapter.game.title}")
    return adapter.aids


def game_routes(host: Host) -> APIRouter:
    """Quick routes are `async`, so that they run one after another. In threads they would compete for the GIL."""
    router = APIRouter(prefix="/api/games")

    @router.post("")
    def new_game(request: NewGame) -> Data:
        return host.new_game(request.game(len(request.seats)), [seat.model_dump() for seat in request.seats])

    @router.get("/{game}")
    def show(game: Id) -> Data:
        return host.open(game)

    @router.post("/{game}/moves")
    async def move(game: Id, request: Move) -> Data:
        return host.move(game, request.version, request.move)

    @router.post("/{game}/advance")
    def advance(game: Id, request: Advance) -> Data:
        return host.advance(game, request.version, skip=request.skip)

    @router.post("/{game}/hint")
    async def hint(game: Id, request: AtVersion) -> Data:
        if host.load(game).adapter.coach:
            return host.hint(game, request.version)
        return await run_in_threadpool(host.hint, game, request.version)  # A search takes its time.

    @router.get("/{game}/artwork")
    def artwork(game: Id) -> JSONResponse:
        return JSONResponse(host.load(game).adapter.artwork())

    @router.post("/{game}/rematch")
    def rematch(game: Id) -> Data:
        return host.rematch(game)

    @router.post("/{game}/discard")
    def discard(game: Id) -> None:
        with host.database.transaction(write=True) as db:
            saved_games.discard(db, game)

    @router.get("/{game}/chart")
    async def chart(game: Id) -> Data:
        return host.chart(game)

    @router.get("/{game}/review")
    def review(game: Id) -> Data:
        return host.review(game)

    @router.get("/{game}/export")
    def export(game: Id) -> JSONResponse:
        return JSONResponse(
            host.export(game), headers={"content-disposition": f'attachment; filename="game-{game}.json"'}
        )

    return router


def lobby_routes(host: Host) -> APIRouter:
    router, transaction = APIRouter(prefix="/api"), host.database.transaction
    adapters = [
        adapter_for(make_game(kind.id, rules=rules)) for kind in GAMES.values() for rules in kind.bundled_rules()
    ]
    other_cards = list(map(adapter_for, named_games()))

    def on_offer(adapter: Adapter) -> Data:
        counts = adapter.game.player_counts
        return described(adapter) | {"seats": [counts[0], counts[-1]], "agents": host.roster.listing(adapter)}

    @router.get("/lobby")
    def lobby() -> Data:
        host.roster.look_for_runs()
        damaged_runs = [{"name": path.name, "reason": reason} for path, reason in host.roster.damaged_runs.items()]
        games = {"games": list(map(on_offer, adapters)), "cards": list(map(on_offer, other_cards))}
        with transaction() as db:
            sound, damaged_games = saved_games.unfinished(db)
            unfinished = [
                {"id": saved.id, "title": saved.adapter.game.heading, "seats": saved.seats, "started": saved.started}
                for saved in sound
            ]
            known = {"players": people.everyone(db), "last_seated": people.last_seated(db)}
            damaged = {"games": damaged_games, "options": options.damaged(db), "runs": damaged_runs}
            chosen = options.load(db).model_dump()
        return {**games, "unfinished": unfinished, "options": chosen, "damaged": damaged, **known}

    @router.post("/rules")
    def own_rules(request: RulesFile) -> Data:
        game, notices = request.read()
        return on_offer(adapter_for(game)) | {"notices": notices}

    @router.post("/options")
    def change_options(changes: options.Options) -> options.Options:
        with transaction(write=True) as db:
            options.save(db, changes)
            return options.load(db)

    @router.post("/strengths")
    def strengths(request: ForGame) -> Data:
        return host.roster.strengths(adapter_for(request.game(1)))

    @router.post("/freestyle")
    def freestyle(request: Question) -> Data:
        return _aids(adapter_for(request.game(request.players))).freestyle(request.position, host.rng)

    @router.get("/players/{player}")
    def profile(player: Id) -> Data:
        achievements = list(dict.fromkeys(goal for adapter in adapters for goal in adapter.achievements))
        with transaction() as db:
            return people.profile(db, player, achievements)

    return router


def coach_routes(host: Host) -> APIRouter:
    router, transaction = APIRouter(prefix="/api"), host.database.transaction

    @router.post("/advice")
    def advice(request: Question) -> Data:
        adapter = adapter_for(request.game(request.players))
        return coach_of(adapter).rank(_aids(adapter).typed_position(request.position))

    @router.get("/players/{player}/mistake")
    def next_mistake(player: Id) -> Data:
        with transaction() as db:
            if not (upcoming := people.next_mistake(db, player))["id"]:
                return upcoming
            saved, position = people.mistake(db, upcoming["id"])
        adapter = saved.adapter
        shown = {
            "position": adapter.show(position),
            "mover": adapter.mover(position),
            "scores": adapter.standing(position)[0],
        }
        return upcoming | {"game": described(adapter) | {"seats": saved.seats, "winners": []} | shown}

    @router.post("/mistakes/{mistake}/tries")
    def try_again(mistake: Id, request: Try) -> Data:
        with transaction() as db:
            saved, position = people.mistake(db, mistake)
        verdict = coach_of(saved.adapter).judge(position, saved.adapter.play(position, request.move, host.rng)[1])
        with transaction(write=True) as db:
            people.record_try(db, mistake, verdict["good"])
        return verdict

    return router
