"""The features of a card whose rules look back: how the upper bonus stands, and whether five of a kind has scored.

They are for one column, and a `scorecard` here is that column. All are counts that a player can make.
Par is the number of dice of each face that just earns the bonus: three, for 63.
"Ahead" is by how many points the bonus would be passed if each open face box were filled at par.
"""

import numpy as np

from general_env.compiling import compiled
from general_env.games.dice.actions import N_DICE, N_FACES, OPEN
from general_env.games.dice.card import Card, Cards, upper_total

_STEPS = np.array([-18, -16, -14, -12, -10, *range(-8, 9), 10, 12, 14])
_STANDING = 4 + len(_STEPS)
_FOR_EACH_FACE = 5
_LEAD_SCALES = np.array([0.4, 1.2, 6.0])


def own_width(card: Card) -> int:
    return 1 + _STANDING + _FOR_EACH_FACE * N_FACES if card["bonus_points"] else int(card["scored_bit"] > 0)


def rival_width(card: Card) -> int:
    return 1 + _STANDING + len(_LEAD_SCALES) if card["bonus_points"] else int(card["scored_bit"] > 0)


@compiled
def standing(card: Card, scorecard: np.ndarray) -> tuple[int, int, float]:
    """The points that the upper bonus still needs, the sum of the open faces, and par."""
    open_faces = all_faces = 0
    for box in range(card["boxes"]):
        open_faces += card["face"][box] * (scorecard[box] == OPEN)
        all_faces += card["face"][box]
    return card["bonus_at"] - upper_total(card, scorecard), open_faces, card["bonus_at"] / max(all_faces, 1)


@compiled
def is_at_stake(needed: int, open_faces: int) -> bool:
    return 0 < needed <= N_DICE * open_faces


@compiled
def _write_standing(card: Card, vector: np.ndarray, start: int, scorecard: np.ndarray) -> bool:
    """Returns whether the upper bonus is at stake. Once it is won or lost, its features stay 0."""
    for box in range(card["boxes"]):
        if card["five_box"] >> box & 1:
            vector[start] = card["scored_bit"] > 0 and scorecard[box] > 0
    needed, open_faces, par = standing(card, scorecard)
    if not is_at_stake(needed, open_faces):
        return False
    ahead = par * open_faces - needed
    vector[start + 1], vector[start + 2] = 1, ahead / 10
    vector[start + 3], vector[start + 4] = needed / 30, needed / open_faces / 2
    for offset, step in enumerate(_STEPS):
        vector[start + 5 + offset] = ahead >= step
    return True


@compiled
def own_features(cards: Cards, out: np.ndarray, start: int, dice: np.ndarray, scorecard: np.ndarray) -> None:
    card = cards[0]
    for index, vector in enumerate(out):
        if not _write_standing(card, vector, start, scorecard[index]):
            continue
        needed, open_faces, par = standing(card, scorecard[index])
        for box in range(card["boxes"]):
            face = card["face"][box]
            if face and scorecard[index, box] == OPEN:
                points = 0
                for shown in dice[index]:
                    points += face * (shown == face)
                for_par = needed - par * (open_faces - face)  # What this box must bring to leave the others at par.
                first = start + 1 + _STANDING + _FOR_EACH_FACE * (face - 1)
                vector[first] = (points - for_par) / 10
                vector[first + 1] = points >= for_par
                vector[first + 2] = points >= needed
                vector[first + 3] = needed - points > N_DICE * (open_faces - face)
                vector[first + 4] = min(max(np.ceil(for_par / face), 0), N_DICE + 1) / 3


@compiled
def _to_come_at_par(card: Card, scorecard: np.ndarray) -> float:
    needed, open_faces, par = standing(card, scorecard)
    return par * open_faces + card["bonus_points"] * (0 < needed <= par * open_faces)


@compiled
def rival_features(
    cards: Cards, out: np.ndarray, start: int, scorecard: np.ndarray, rivals: np.ndarray, leads: np.ndarray, unit: float
) -> None:
    """The rival's standing, and the lead if both filled their open face boxes at par."""
    card = cards[0]
    for index, vector in enumerate(out):
        _write_standing(card, vector, start, rivals[index])
        if card["bonus_points"]:
            lead = (
                leads[index] + (_to_come_at_par(card, scorecard[index]) - _to_come_at_par(card, rivals[index])) / unit
            )
            for offset, scale in enumerate(_LEAD_SCALES):
                vector[start + 1 + _STANDING + offset] = 2 * scale * np.tanh(lead / scale)
