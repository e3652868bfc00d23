"""The eighteen achievements, which are earned in Würfelpoker under its standard rules."""

from agents.games.adapter import Achievement, Data, Feats
from agents.games.dice.table_positions import view_of
from general_env.game import row
from general_env.games.dice.actions import FACE_BOXES, N_FACES
from general_env.games.dice.game import DiceGame
from general_env.games.dice.rules import WuerfelpokerRules

_STANDARD = WuerfelpokerRules.model_validate({})
_PRIZES = tuple(dict(_STANDARD.points))

ACHIEVEMENTS = (
    *(Achievement(f"faces_{dice}", f"faces_{dice}", N_FACES) for dice in (2, 3)),
    *(Achievement(f"served_{box}", f"served_{box}", 1) for box in _PRIZES),
    *(Achievement(f"total_{points}", "total", points) for points in range(140, 211, 10)),
    *(Achievement(f"games_{count}", "games", count) for count in (25, 50, 75, 100)),
)


def feats(game: DiceGame, before: Data, move: Data, after: Data) -> Feats:
    bests: dict[str, int] = {}
    if game.rules != _STANDARD or "record" not in move:
        return Feats(bests, {})
    if move["record"] in _PRIZES and move["points"] and game.served(row(view_of(game, [before]), 0)):
        bests[f"served_{move['record']}"] = 1
    card = after["cards"][before["seat"]]
    if len(card) < len(game.boxes):
        return Feats(bests, {})
    for dice in (2, 3):
        bests[f"faces_{dice}"] = sum(card[box] >= dice * face for face, box in enumerate(FACE_BOXES, start=1))
    return Feats(bests | {"total": sum(card.values())}, {"games": 1})
