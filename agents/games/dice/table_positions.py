"""A dice position as the table stores it, and conversions between that form and the game's views and actions.

It holds `seat` (the mover, or None at the end), `roll`, `dice` and `locked` (in their places on the table, so that each
die keeps its identity), and `cards` (for each seat, the points of its filled boxes by name). Once they apply, it also
holds `extra_bonuses` (for each seat, the boxes whose filling paid one) and `served_winner` (a seat).
"""

from collections.abc import Sequence

import numpy as np

from agents.games.adapter import Data
from general_env.game import View, row
from general_env.games.dice.actions import FIRST_RECORD, OPEN, held_faces, hold_action
from general_env.games.dice.game import DiceGame
from general_env.games.dice.positions import all_totals, upper_bonuses


def view_of(game: DiceGame, positions: Sequence[Data]) -> View:
    """The positions as one view, each as its mover sees it."""
    entries, extras, dice, locked, winners = [], [], [], [], []
    for position in positions:
        mover, order = position["seat"], _in_view_order(position)
        seats = [(mover + later) % game.players for later in range(game.players)]
        entries.append([[position["cards"][seat].get(box, OPEN) for box in game.boxes] for seat in seats])
        extras.append([_extra_bonuses_by_column(game, position, seat) for seat in seats])
        dice.append([position["dice"][place] for place in order])
        locked.append([position["locked"][place] for place in order])
        winners.append([seats.index(position["served_winner"]) if "served_winner" in position else -1])
    cards = np.array(entries, np.int32)
    parts: Data = {"dice": dice, "roll": [[position["roll"]] for position in positions], "locked": locked}
    parts |= {"scorecard": cards[:, 0], "opponents": cards[:, 1:], "served_winner": winners}
    if game.has_bonuses:
        bonuses = np.stack([upper_bonuses(game.card, cards), extras], axis=3).sum(axis=2)
        parts |= {"bonuses": bonuses[:, 0], "opponent_bonuses": bonuses[:, 1:], "extra_bonuses": extras}
    return {key: np.array(parts[key], np.int32, order="C") for key in game.view_space}


def extra_bonuses(position: Data, seat: int) -> list[str]:
    paid = position["extra_bonuses"][seat] if "extra_bonuses" in position else []
    return [box for box in paid if box in position["cards"][seat]]


def _extra_bonuses_by_column(game: DiceGame, position: Data, seat: int) -> list[int]:
    columns = [game.column_of(box) for box in extra_bonuses(position, seat)]
    return [columns.count(column) * game.rules.extra_bonus for column in range(game.columns)]


def totals(game: DiceGame, position: Data) -> list[int]:
    if not (game.has_bonuses or game.rules.has_columns):
        return [sum(card.values()) for card in position["cards"]]
    return all_totals(game.cards, view_of(game, [position | {"seat": 0}]))[0].tolist()


def action_of(game: DiceGame, position: Data, move: Data) -> int:
    if "record" in move:
        return game.record_action(move["record"])
    return hold_action(position["dice"], [position["dice"][place] for place in move["hold"]])


def move_of(game: DiceGame, position: Data, action: int, offers: np.ndarray | None = None) -> Data:
    """A caller who asks for many moves gives the position's `box_scores` as `offers`, so that they are counted once."""
    if action >= FIRST_RECORD:
        offers = game.box_scores(row(view_of(game, [position]), 0)) if offers is None else offers
        return {"record": game.boxes[action - FIRST_RECORD], "points": int(offers[action - FIRST_RECORD])}
    return holding(position, held_faces(sorted(position["dice"]), action))


def holding(position: Data, faces: Sequence[int]) -> Data:
    """The move that holds these faces. Among equal dice, those that are held already stay."""
    free, places = _in_view_order(position), []
    for face in faces:
        places.append(next(place for place in free if position["dice"][place] == face))
        free.remove(places[-1])
    return {"hold": sorted(places), "faces": sorted(faces)}


def _in_view_order(position: Data) -> list[int]:
    return sorted(range(len(position["dice"])), key=lambda place: (position["dice"][place], -position["locked"][place]))
