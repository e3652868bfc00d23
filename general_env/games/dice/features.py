"""The dice game's vector observations. Their layouts are fixed with the environment ids."""

import numpy as np

from general_env.compiling import compiled
from general_env.game import View
from general_env.games.dice.actions import N_BOXES, N_DICE, N_FACES, OPEN
from general_env.games.dice.hands import HAND_OF_THROW, HOLD_OF_ACTION, N_HOLDS, hand_of, is_served
from general_env.games.dice.positions import all_cards
from general_env.games.dice.rules import MAX_ROLLS

_LEAD_SCALES = np.array([0.1, 0.25, 0.6, 1.5, 4.0])  # In the learners' unit, which is about 30 points.

# Where each part of the features starts. With one player, the features end before RIVAL_OPEN.
DICE = 0
AT_LEAST = DICE + N_DICE * N_FACES
OPEN_BOXES = AT_LEAST + N_FACES * N_DICE
WORTH = OPEN_BOXES + N_BOXES
THROWS_LEFT = WORTH + N_BOXES
SERVED = THROWS_LEFT + MAX_ROLLS
BOXES_LEFT = SERVED + 1
RIVAL_OPEN = BOXES_LEFT + 1
RIVAL_LEFT = RIVAL_OPEN + N_BOXES
RIVAL_HAS_MOVED = RIVAL_LEFT + 1
LEAD = RIVAL_HAS_MOVED + 1
LEAD_PER_TURN = LEAD + len(_LEAD_SCALES)
LEAD_IF_TAKEN = LEAD_PER_TURN + 1
AHEAD_IF_TAKEN = LEAD_IF_TAKEN + N_BOXES
END = AHEAD_IF_TAKEN + N_BOXES


def flat(view: View) -> np.ndarray:
    """One-hot dice and throw, the locks, and for each card its open boxes and its points in hundreds."""
    games, cards = len(view["dice"]), all_cards(view)
    parts = [
        (view["dice"][..., np.newaxis] == np.arange(1, N_FACES + 1)).reshape(games, N_DICE * N_FACES),
        view["roll"] == np.arange(1, MAX_ROLLS + 1),
        view["locked"],
        np.concatenate([cards == OPEN, cards.clip(min=0) / 100], axis=2).reshape(games, 2 * N_BOXES * cards.shape[1]),
    ]
    return np.concatenate(parts, axis=1, dtype=np.float32)


@compiled
def own_features(
    out: np.ndarray,
    dice: np.ndarray,
    roll: np.ndarray,
    locked: np.ndarray,
    scorecard: np.ndarray,
    worth: np.ndarray,
    rolls: int,
    any_full_throw: bool,
) -> None:
    """Write the mover's own features. They ignore the card's points, so an agent using only them is sweepable."""
    for index, vector in enumerate(out):
        equal_before = 0
        for die in range(N_DICE):
            face = dice[index, die] - 1
            equal_before = equal_before + 1 if die and dice[index, die - 1] == dice[index, die] else 0
            vector[DICE + die * N_FACES + face] = 1
            vector[AT_LEAST + face * N_DICE + equal_before] = 1
        served, hand = int(is_served(roll[index, 0], locked[index], any_full_throw)), hand_of(dice[index])
        boxes_left = 0
        for box in range(N_BOXES):
            if scorecard[index, box] == OPEN:
                vector[OPEN_BOXES + box] = 1
                vector[WORTH + box] = worth[served, hand, box]
                boxes_left += 1
        vector[THROWS_LEFT + rolls - roll[index, 0]] = 1
        vector[SERVED] = served
        vector[BOXES_LEFT] = boxes_left / N_BOXES


@compiled
def rival_features(out: np.ndarray, scorecard: np.ndarray, opponents: np.ndarray, unit: float) -> None:
    """Write the features of the race against the opponent who has the most points."""
    for index, vector in enumerate(out):
        rival = opponents[index, 0]
        for card in opponents[index, 1:]:
            if _total(card) > _total(rival):
                rival = card
        own_left = rival_left = 0
        for box in range(N_BOXES):
            vector[RIVAL_OPEN + box] = rival[box] == OPEN
            rival_left += rival[box] == OPEN
            own_left += scorecard[index, box] == OPEN
        vector[RIVAL_LEFT] = rival_left / N_BOXES
        vector[RIVAL_HAS_MOVED] = rival_left < own_left
        lead = (_total(scorecard[index]) - _total(rival)) / unit
        for offset, scale in enumerate(_LEAD_SCALES):
            vector[LEAD + offset] = np.tanh(lead / scale)
        spread = 0.5 * np.sqrt(max(own_left + rival_left, 1))  # Luck's spread grows with the root of the turns left.
        vector[LEAD_PER_TURN] = 3 * np.tanh(lead / spread / 3)
        for box in range(N_BOXES):
            if scorecard[index, box] == OPEN:
                after = lead + vector[WORTH + box]
                vector[LEAD_IF_TAKEN + box] = 2 * after / (2 * spread + abs(after))
                vector[AHEAD_IF_TAKEN + box] = after / (0.1 + abs(after))


@compiled
def _total(card: np.ndarray) -> int:
    total = 0
    for points in card:
        total += max(points, 0)
    return total


def action_groups() -> tuple[np.ndarray, np.ndarray]:
    """Holds are grouped by the faces that they keep, whatever hand they come from. A row is a throw in base six."""
    digits = np.outer(N_FACES ** np.arange(N_DICE)[::-1], np.arange(N_FACES))
    records = np.broadcast_to(N_HOLDS + np.arange(N_BOXES), (len(HAND_OF_THROW), N_BOXES))
    return digits.ravel(), np.hstack([HOLD_OF_ACTION[HAND_OF_THROW], records])
