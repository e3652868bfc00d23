"""A club player's rules of thumb. It looks at the dice and the card, and neither searches nor looks up values."""

import numpy as np

from general_env.agent import Agent
from general_env.compiling import compiled
from general_env.game import View
from general_env.games.dice.actions import FIRST_RECORD, N_BOXES, N_DICE, N_FACES, OPEN
from general_env.games.dice.game import DiceGame, own_parts
from general_env.games.dice.hands import hand_of, is_served

STRAIGHT, FULL_HOUSE, FOUR, FIVE = range(N_FACES, N_BOXES)

# Par is what a box tends to bring if it is saved for later: two dice of a face, and a share of a pattern's points.
_PAR_DICE = 2.0
_PAR_SHARES = np.array([0.55, 0.6, 0.55, 0.12])


class Heuristic(Agent):
    sweepable = True

    def __init__(self, game: DiceGame) -> None:
        super().__init__(game)
        points = game.score_table[0, :, STRAIGHT:].max(axis=0)
        par = np.concatenate([_PAR_DICE * np.arange(1, N_FACES + 1), _PAR_SHARES * points])
        straights = np.array(game.rules.straights, np.int64).reshape(-1, N_DICE)
        self._rules = game.score_table, game.rules.rolls, game.any_full_throw, par, straights

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        arguments = own_parts(observation) + self._rules
        actions = _act(*arguments)
        return np.where(mask[np.arange(len(mask)), actions], actions, mask.argmax(axis=1))


@compiled
def _choose(
    dice: np.ndarray, is_open: np.ndarray, offers: np.ndarray, can_throw: bool, par: np.ndarray, straights: np.ndarray
) -> int:
    box = _best_against_par(is_open, offers, par)
    if not can_throw:
        return FIRST_RECORD + box
    face = _face_to_collect(dice, is_open)
    count = _count(dice, face)

    # Take a pattern that is made, but first throw the fifth die beside four of a kind: the four are safe.
    if box == FOUR and count == 4 and is_open[FIVE]:
        return _holding(dice, face, face)
    if count == N_DICE or (box >= STRAIGHT and offers[box] > 0):
        return FIRST_RECORD + box

    # Two pairs are one die from a full house.
    if is_open[FULL_HOUSE] and count == 2:
        for other in range(1, N_FACES + 1):
            if other != face and _count(dice, other) == 2:
                return _holding(dice, face, other)

    # Draw to a straight that lacks one die, or that is all there is left to play for.
    collecting = is_open[face - 1] or is_open[FULL_HOUSE] or is_open[FOUR]
    if is_open[STRAIGHT]:
        hold, held = _towards_a_straight(dice, straights)
        good_pair = count >= 2 and face >= 4 and is_open[face - 1]
        if held == N_DICE:
            return FIRST_RECORD + STRAIGHT
        if (held == 4 and not good_pair) or not collecting:
            return hold

    # Otherwise collect one face. Only three of it are of use to a full house.
    if count == 4 and not (is_open[face - 1] or is_open[FOUR] or is_open[FIVE]):
        hold = _holding(dice, face, face)
        return hold & (hold - 1)
    return _holding(dice, face, face) if collecting or is_open[FIVE] else 0


@compiled
def _best_against_par(is_open: np.ndarray, offers: np.ndarray, par: np.ndarray) -> int:
    """The open box that beats its par by the most, or falls short of it by the least."""
    best = -1
    for box in range(N_BOXES):
        if is_open[box] and (best < 0 or offers[box] - par[box] > offers[best] - par[best]):
            best = box
    return max(best, 0)


@compiled
def _face_to_collect(dice: np.ndarray, is_open: np.ndarray) -> int:
    """The most frequent face, with a liking for high ones and for those whose box is open."""
    sets_pay = is_open[FULL_HOUSE] or is_open[FOUR]
    best, best_appeal = 0, -1.0
    for face in dice:
        count, wanted = _count(dice, face), is_open[face - 1]
        appeal = count * (1.0 if wanted or sets_pay else 0.25) + wanted * (0.5 + 0.12 * face)
        if appeal >= best_appeal:
            best, best_appeal = face, appeal
    return best


@compiled
def _towards_a_straight(dice: np.ndarray, straights: np.ndarray) -> tuple[int, int]:
    """The hold that keeps the most of one straight, and how many dice that is."""
    best, most = 0, 0
    for straight in straights:
        hold, held = 0, 0
        for die in range(N_DICE):
            if _count(straight, dice[die]) and (die == 0 or dice[die] != dice[die - 1]):
                hold, held = hold | 1 << die, held + 1
        if held >= most:
            best, most = hold, held
    return best, most


@compiled
def _count(dice: np.ndarray, face: int) -> int:
    count = 0
    for shown in dice:
        count += shown == face
    return count


@compiled
def _holding(dice: np.ndarray, face: int, other: int) -> int:
    hold = 0
    for die in range(N_DICE):
        hold |= int(dice[die] == face or dice[die] == other) << die
    return hold


@compiled
def _act(
    dice: np.ndarray,
    roll: np.ndarray,
    locked: np.ndarray,
    scorecard: np.ndarray,
    scores: np.ndarray,
    rolls: int,
    any_full_throw: bool,
    par: np.ndarray,
    straights: np.ndarray,
) -> np.ndarray:
    actions, is_open = np.empty(len(dice), np.int64), scorecard == OPEN
    for index in range(len(dice)):
        offers = scores[int(is_served(roll[index, 0], locked[index], any_full_throw)), hand_of(dice[index])]
        actions[index] = _choose(dice[index], is_open[index], offers, roll[index, 0] < rolls, par, straights)
    return actions
