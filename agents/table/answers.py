"""What the page, the terminal and an export are told about a game. Keys may be added here, and never removed."""

from collections.abc import Sequence

from agents.games.adapter import Adapter, Data, Played
from agents.table.rulebooks import Rulebook
from agents.table.saved_games import SavedGame

EXPORT_FORMAT = 1


def described(adapter: Adapter, rulebook: Rulebook) -> Data:
    """What the page needs in order to draw a game's positions."""
    game = adapter.game
    names = {"env": game.id, **rulebook.described(), "board": adapter.name}
    offers = {"coached": adapter.coach is not None, "aided": adapter.aids is not None}
    return names | {"rules": game.rules.model_dump(mode="json")} | offers | adapter.fixtures()


def shown(saved: SavedGame, recent: Sequence[Played], why_gone: Sequence[str | None], own: Sequence[int]) -> Data:
    """A game as the holder of the `own` seats sees it. `why_gone` says of each seat why its agent cannot be loaded."""
    adapter, (scores, winners) = saved.adapter, saved.standing
    viewer = own[0] if len(own) == 1 else saved.mover if saved.mover in own else None
    return described(adapter, saved.rulebook) | {
        "id": saved.id,
        "version": saved.version,
        "seats": [seat | {"gone": bool(why), "why_gone": why} for seat, why in zip(saved.seats, why_gone, strict=True)],
        "mover": saved.mover,
        "formality": None if saved.finished else adapter.forced_move(saved.position),
        "scores": scores,
        "winners": winners,
        "position": adapter.show(saved.position, viewer),
        "log": adapter.log(recent, saved.position),
        "yours": list(own),
        "routine": adapter.is_routine(saved.position),
        "given_up": saved.was_given_up,
        "rematch": saved.rematch,
    }


def thoughts(adapter: Adapter, history: Sequence[Played]) -> list[Data]:
    """What trained agents made of the positions in which they moved."""
    return [
        {"seat": played.seat, "position": adapter.show(played.position), "thought": played.thought}
        for played in history
        if played.thought
    ]


def exported(saved: SavedGame, history: Sequence[Played], hinted: Sequence[int]) -> Data:
    scores, winners = saved.standing
    return {
        "format": EXPORT_FORMAT,
        "env": saved.adapter.game.id,
        "rules": saved.rules,
        "started": saved.started,
        "finished": saved.finished,
        "seats": [
            {"name": seat["name"], "agent": "agent" in seat, "hinted": index in hinted, "score": scores[index]}
            | ({"resigned": True} if "resigned" in seat else {})
            for index, seat in enumerate(saved.seats)
        ],
        "winners": winners,
        "moves": [
            {
                "seat": played.seat,
                "position": saved.adapter.exported(played.position),
                "move": saved.adapter.public_move(played, saved.position),
            }
            for played in history
        ],
    }
