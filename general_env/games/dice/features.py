"""The dice games' vector observations. Their layouts are fixed with the environment ids.

The features are blocks, one after another: the mover's turn, the mover's bonuses, the race, and the rival's bonuses.
Each column has its own blocks of bonuses and, where the columns are won apart, its own race.
"""

import numpy as np

from general_env.compiling import compiled
from general_env.game import View
from general_env.games.dice.actions import N_DICE, N_FACES, OPEN
from general_env.games.dice.card import (
    ANY_ORDER,
    Cards,
    allowed_boxes,
    box_points,
    column_of,
    joint_summary,
    summary_of,
)
from general_env.games.dice.hands import FIVE_EQUAL, HAND_OF_THROW, HOLD_OF_ACTION, N_HOLDS, hand_of, is_served
from general_env.games.dice.positions import all_bonuses, all_cards
from general_env.games.dice.rules import MAX_ROLLS, DiceRules

BOUND = 100.0  # No entry is further from 0.
_LEAD_SCALES = np.array([0.1, 0.25, 0.6, 1.5, 4.0])  # In the learners' unit, which is about 30 points.

_AT_LEAST = N_DICE * N_FACES
_OPEN_BOXES = 2 * _AT_LEAST


def turn_width(boxes: int) -> int:
    """The last of these features is the share of boxes left."""
    return _OPEN_BOXES + 2 * boxes + MAX_ROLLS + 2


def offers_at(boxes: int) -> int:
    """Where the features begin that say what each box offers."""
    return _OPEN_BOXES + boxes


def race_width(boxes: int) -> int:
    return 3 * boxes + len(_LEAD_SCALES) + 3


def flat(view: View, rules: DiceRules) -> np.ndarray:
    """One-hot dice and throw, the locks, each card's open boxes and points in hundreds, and the bonuses counted."""
    games, cards = len(view["dice"]), all_cards(view)
    parts = [
        view["dice"][..., np.newaxis] == np.arange(1, N_FACES + 1),
        view["roll"] == np.arange(1, MAX_ROLLS + 1),
        view["locked"],
        np.concatenate([cards == OPEN, cards.clip(min=0) / 100], axis=2),
    ]
    if "bonuses" in view:
        parts.append(all_bonuses(view) / np.maximum([rules.upper_bonus.points, rules.extra_bonus], 1))
    if "extra_bonuses" in view:
        parts.append(view["extra_bonuses"] / rules.extra_bonus)
    if "served_winner" in view:
        parts.append(view["served_winner"] == np.arange(cards.shape[1]))
    return np.concatenate([part.reshape(games, np.prod(part.shape[1:])) for part in parts], axis=1, dtype=np.float32)


@compiled
def turn_features(
    cards: Cards,
    out: np.ndarray,
    dice: np.ndarray,
    roll: np.ndarray,
    locked: np.ndarray,
    scorecard: np.ndarray,
    unit: float,
) -> None:
    """Write the dice, the open boxes and what they offer. Of the card's points, these read only its summary."""
    card, boxes = cards[0], scorecard.shape[1]
    worth, throws_left = _OPEN_BOXES + boxes, _OPEN_BOXES + 2 * boxes
    for index, vector in enumerate(out):
        equal_before = 0
        for die in range(N_DICE):
            face = dice[index, die] - 1
            equal_before = equal_before + 1 if die and dice[index, die - 1] == dice[index, die] else 0
            vector[die * N_FACES + face] = 1
            vector[_AT_LEAST + face * N_DICE + equal_before] = 1
        served, hand = is_served(roll[index, 0], locked[index], card["any_full_throw"]), hand_of(dice[index])
        joint, boxes_left = joint_summary(card, scorecard[index]) if FIVE_EQUAL[hand] else -1, 0
        for column in range(card["columns"]):
            entries, first = column_of(card, scorecard[index], column), column * card["boxes"]
            summary = summary_of(card, entries) if FIVE_EQUAL[hand] or card["order"][column] != ANY_ORDER else -1
            allowed = allowed_boxes(card, column, summary, hand)
            for box in range(card["boxes"]):
                if entries[box] == OPEN:
                    vector[_OPEN_BOXES + first + box] = 1
                    points = box_points(card, summary, joint, served, hand, box) * (allowed >> box & 1)
                    vector[worth + first + box] = min(card["multiplier"][column] * points / unit, BOUND)
                    boxes_left += 1
        vector[throws_left + card["rolls"] - roll[index, 0]] = 1
        vector[throws_left + MAX_ROLLS] = served
        vector[throws_left + MAX_ROLLS + 1] = boxes_left / boxes


@compiled
def race_features(
    out: np.ndarray, start: int, offers: int, scorecard: np.ndarray, rivals: np.ndarray, leads: np.ndarray
) -> None:
    """Write the race on these boxes against each game's rival, from feature `start`.

    The features from `offers` on hold what the boxes offer. Like those, `leads` are in the learners' unit.
    """
    boxes = scorecard.shape[1]
    lead_at = start + boxes + 2
    if_taken = lead_at + len(_LEAD_SCALES) + 1
    for index, vector in enumerate(out):
        own_left = rival_left = 0
        for box in range(boxes):
            vector[start + box] = rivals[index, box] == OPEN
            rival_left += rivals[index, box] == OPEN
            own_left += scorecard[index, box] == OPEN
        vector[start + boxes] = rival_left / boxes
        vector[start + boxes + 1] = rival_left < own_left
        lead = leads[index]
        for offset, scale in enumerate(_LEAD_SCALES):
            vector[lead_at + offset] = np.tanh(lead / scale)
        spread = 0.5 * np.sqrt(max(own_left + rival_left, 1))  # Luck's spread grows with the root of the turns left.
        vector[if_taken - 1] = 3 * np.tanh(lead / spread / 3)
        for box in range(boxes):
            if scorecard[index, box] == OPEN:
                after = lead + vector[offers + box]
                vector[if_taken + box] = 2 * after / (2 * spread + abs(after))
                vector[if_taken + boxes + box] = after / (0.1 + abs(after))


@compiled
def leading_rivals(opponents: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The card of the opponent with the most points, and the mover's lead. `totals` is (games, players)."""
    rivals, leads = np.empty((len(totals), opponents.shape[2]), opponents.dtype), np.empty(len(totals))
    for index in range(len(totals)):
        most = -1
        for other, entries in enumerate(opponents[index]):
            if totals[index, other + 1] > most:
                most, rivals[index] = totals[index, other + 1], entries
        leads[index] = totals[index, 0] - most
    return rivals, leads


def action_groups(boxes: int) -> tuple[np.ndarray, np.ndarray]:
    """Holds are grouped by the faces that they keep, whatever hand they come from. A row is a throw in base six."""
    digits = np.outer(N_FACES ** np.arange(N_DICE)[::-1], np.arange(N_FACES))
    records = np.broadcast_to(N_HOLDS + np.arange(boxes), (len(HAND_OF_THROW), boxes))
    return digits.ravel(), np.hstack([HOLD_OF_ACTION[HAND_OF_THROW], records])
