"""What the page, the terminal and an export are told about a game. Keys may be added here, and never removed."""

from collections.abc import Sequence

from agents.games.adapter import Adapter, Data, Played
from agents.table.saved_games import SavedGame

EXPORT_FORMAT = 1


def described(adapter: Adapter) -> Data:
    """What the page needs in order to draw a game's positions."""
    game = adapter.game
    names = {"env": game.id, "title": game.heading, "board": adapter.name}
    offers = {"coached": adapter.coach is not None, "aided": adapter.aids is not None}
    return names | {"rules": game.rules.model_dump(mode="json")} | offers | adapter.fixtures()


def shown(saved: SavedGame, recent: Sequence[Played], why_gone: Sequence[str | None]) -> Data:
    """A game as it stands. `why_gone` has the reason for each seat whose agent can no longer be loaded."""
    adapter = saved.adapter
    scores, winners = adapter.standing(saved.position)
    return described(adapter) | {
        "id": saved.id,
        "version": saved.version,
        "seats": [seat | {"gone": bool(why), "why_gone": why} for seat, why in zip(saved.seats, why_gone, strict=True)],
        "mover": saved.mover,
        "formality": adapter.forced_move(saved.position),
        "scores": scores,
        "winners": winners,
        "position": adapter.show(saved.position, _viewer(saved)),
        "log": adapter.log(recent),
    }


def thoughts(adapter: Adapter, history: Sequence[Played]) -> list[Data]:
    """What trained agents made of the positions in which they moved."""
    return [
        {"seat": played.seat, "position": adapter.show(played.position), "thought": played.thought}
        for played in history
        if played.thought
    ]


def exported(saved: SavedGame, history: Sequence[Played], hinted: Sequence[int]) -> Data:
    scores, winners = saved.adapter.standing(saved.position)
    return {
        "format": EXPORT_FORMAT,
        "env": saved.adapter.game.id,
        "rules": saved.rules,
        "started": saved.started,
        "finished": saved.finished,
        "seats": [
            {"name": seat["name"], "agent": "agent" in seat, "hinted": index in hinted, "score": scores[index]}
            for index, seat in enumerate(saved.seats)
        ],
        "winners": winners,
        "moves": [
            {"seat": played.seat, "position": saved.adapter.exported(played.position), "move": played.move}
            for played in history
        ],
    }


def _viewer(saved: SavedGame) -> int | None:
    """The seat whose secrets the screen may show: the only person's or, among several people, the mover's."""
    people = [index for index, seat in enumerate(saved.seats) if "player" in seat]
    return people[0] if len(people) == 1 else saved.mover if saved.mover in people else None
