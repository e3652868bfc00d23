"""A dice position as the table stores it, and conversions between that form and the game's views and actions.

It holds `seat` (the mover, or None at the end), `roll`, `dice` and `locked` (in their places on the table, so that each
die keeps its identity), and `cards` (for each seat, the points of its filled boxes by name).
"""

from collections.abc import Sequence

import numpy as np

from agents.games.adapter import Data
from general_env.game import View
from general_env.games.dice.actions import BOXES, FIRST_RECORD, OPEN, held_faces, hold_action, record_action


def view_of(positions: Sequence[Data]) -> View:
    """The positions as one view, each as its mover sees it."""
    cards, dice, locked = [], [], []
    for position in positions:
        seat, order = position["seat"], _in_view_order(position)
        cards.append(
            [[card.get(box, OPEN) for box in BOXES] for card in position["cards"][seat:] + position["cards"][:seat]]
        )
        dice.append([position["dice"][place] for place in order])
        locked.append([position["locked"][place] for place in order])
    all_cards = np.array(cards, np.int32)
    parts = {
        "dice": dice,
        "roll": [[position["roll"]] for position in positions],
        "locked": locked,
        "scorecard": all_cards[:, 0],
    }
    if all_cards.shape[1] > 1:
        parts["opponents"] = all_cards[:, 1:]
    return {key: np.array(values, np.int32) for key, values in parts.items()}


def action_of(position: Data, move: Data) -> int:
    if "record" in move:
        return record_action(move["record"])
    return hold_action(position["dice"], [position["dice"][place] for place in move["hold"]])


def move_of(position: Data, action: int, offers: np.ndarray) -> Data:
    if action >= FIRST_RECORD:
        return {"record": BOXES[action - FIRST_RECORD], "points": int(offers[action - FIRST_RECORD])}
    return holding(position, held_faces(sorted(position["dice"]), action))


def holding(position: Data, faces: Sequence[int]) -> Data:
    """The move that holds these faces. Among equal dice, those that are held already stay."""
    free, places = _in_view_order(position), []
    for face in faces:
        places.append(next(place for place in free if position["dice"][place] == face))
        free.remove(places[-1])
    return {"hold": sorted(places), "faces": sorted(faces)}


def totals(position: Data) -> list[int]:
    return [sum(card.values()) for card in position["cards"]]


def _in_view_order(position: Data) -> list[int]:
    return sorted(range(len(position["dice"])), key=lambda place: (position["dice"][place], -position["locked"][place]))
