"""The coach's routes that belong to no game under way: advice, strategy, a player's skill, and practice."""

from fastapi import APIRouter, Request

from agents.games.adapter import Data
from agents.table import practice, saved_games, skill
from agents.table.adapters import adapter_for, aids_of, coach_of
from agents.table.answers import described
from agents.table.requests import ForGame, Id, Question, Try
from agents.table.room import Room


def coach_routes(room: Room) -> APIRouter:
    router, host, transaction = APIRouter(prefix="/api"), room.host, room.host.database.transaction

    @router.post("/advice")
    def advice(body: Question, request: Request) -> Data:
        """It counts as a hint for each of the visitor's seats that it is about."""
        adapter, visitor = adapter_for(body.game(body.players)), room.visitor(request)
        typed = aids_of(adapter).typed_position(body.position)
        ranked = coach_of(adapter).rank(typed)
        with transaction(write=True) as db:
            for listed in saved_games.unfinished(db)[0]:
                if own := room.own_seats(visitor, listed.seats):
                    saved = saved_games.load(db, listed.id)
                    if (aids := saved.adapter.aids) and saved.adapter.game.n_actions == adapter.game.n_actions:
                        helped = [seat for seat in own if aids.is_about(typed, saved.position, seat)]
                        saved_games.mark_hinted(db, saved.id, helped)
        return ranked

    @router.post("/strategy")
    def strategy(body: ForGame) -> Data:
        adapter = adapter_for(body.game(1))
        return coach_of(adapter).strategy() | {"game": adapter.fixtures()}

    @router.get("/players/{player}/skill")
    def skill_of(player: Id, rulebook: str | None = None) -> Data:
        return skill.skill_of(host, player, rulebook)

    @router.get("/players/{player}/mistake")
    def next_mistake(player: Id, kind: str | None = None) -> Data:
        with transaction() as db:
            if not (upcoming := practice.next_mistake(db, player, kind))["id"]:
                return upcoming
            saved, position = practice.mistake(db, upcoming["id"])
        adapter = saved.adapter
        shown = {
            "position": adapter.show(position),
            "mover": adapter.mover(position),
            "scores": adapter.standing(position)[0],
        }
        return upcoming | {"game": described(adapter, saved.rulebook) | {"seats": saved.seats, "winners": []} | shown}

    @router.post("/mistakes/{mistake}/tries")
    def try_again(mistake: Id, body: Try) -> Data:
        with transaction() as db:
            saved, position = practice.mistake(db, mistake)
        move = saved.adapter.play(position, body.move, host.rng)[1]
        verdict = saved.coach.judge(position, move)
        with transaction(write=True) as db:
            practice.record_try(db, mistake, verdict["good"])
        return verdict | {"move": move}

    return router
