"""A club player's rules of thumb. It looks at the dice and the card, and neither searches nor looks up values.

Par is what a box tends to bring if it is saved for later. The player collects equal dice or draws to a straight, and
records where the dice beat par by the most. While an upper bonus is at stake, it asks more of the face boxes.

With several columns, good dice go where they count most, and bad ones where they count least. Where the columns are won
apart, a column counts for its game points while it is close, and for little once it looks won or lost.
"""

from typing import NamedTuple

import numpy as np

from general_env.agent import Agent, CompiledMoves, or_first_legal
from general_env.compiling import compiled
from general_env.game import View
from general_env.games.dice.actions import FIRST_RECORD, N_DICE, N_FACES, OPEN
from general_env.games.dice.bonus_features import is_at_stake, standing
from general_env.games.dice.boxes import Box
from general_env.games.dice.card import (
    ANY_ORDER,
    Card,
    Cards,
    allowed_boxes,
    box_points,
    column_of,
    column_total,
    joint_summary,
    next_boxes,
    sets_that_meet,
    summary_of,
)
from general_env.games.dice.game import DiceGame, own_parts
from general_env.games.dice.hands import FIVE_EQUAL, hand_of, is_served
from general_env.games.dice.positions import all_cards
from general_env.games.dice.step import movers
from general_env.games.dice.views import own_parts_in

_PAR_DICE = 2.0  # Of a face.
# For any other box, par is a share of what it pays when its pattern is made.
_PAR_SHARES = {
    "straight": 0.55,
    "full_house": 0.6,
    "four_of_a_kind": 0.55,
    "five_of_a_kind": 0.12,
    "second_five_of_a_kind": 0.02,
    "three_of_a_kind": 1.0,
    "small_straight": 0.8,
    "large_straight": 0.65,
    "one_pair": 1.3,
    "two_pairs": 1.0,
    "chance": 1.3,
}
_PAR_SHARE_OF_OWN_SETS = 0.15
_WORTH_OF_A_POINT_AHEAD = 1.5  # Towards the upper bonus.
_PAR_IN_ORDER = 0.6  # The share of par that a box asks for where it cannot be saved for later.
_CLOSE = 1.2  # A lead is still close at this many times the usual par, for the root of each open box.


class _Plan(NamedTuple):
    """What the player makes of a card. Sets of boxes are bits."""

    par: np.ndarray
    kept_when_made: int  # The boxes that another throw would only put at risk.
    full_houses: int
    two_pairs: int
    fours: int
    fives: int
    other_sets: int  # The other boxes that want equal dice.
    chances: int
    runs: np.ndarray  # (sets, 2): sets of different faces, as bits, each with the box that wants it.
    run_boxes: int


class Heuristic(Agent):
    def __init__(self, game: DiceGame) -> None:
        super().__init__(game)
        self._cards, boxes, self.sweepable = game.cards, game.rules.boxes, not game.stakes
        bits = 1 << np.arange(len(boxes))

        def needing(*patterns: str) -> int:
            return int(bits @ [box.needs in patterns for box in boxes])

        sets = [() if box.face or box.needs == "chance" else sets_that_meet(game.rules, box) for box in boxes]
        is_run = [
            not box.face and box.needs != "chance" and all(len(set(dice)) == len(dice) for dice in own)
            for box, own in zip(boxes, sets, strict=True)
        ]
        runs = [(sum(1 << face for face in dice), box) for box, own in enumerate(sets) if is_run[box] for dice in own]
        self._plan = _Plan(
            par=np.array([_par(box, game.score_table[0, :, index]) for index, box in enumerate(boxes)]),
            kept_when_made=int(bits @ [box.is_prize or box.plus > 0 for box in boxes]) | needing("full_house"),
            full_houses=needing("full_house"),
            two_pairs=needing("two_pairs"),
            fours=needing("four_of_a_kind"),
            fives=needing("five_of_a_kind", "second_five_of_a_kind"),
            other_sets=needing("three_of_a_kind", "one_pair", "two_pairs"),
            chances=needing("chance"),
            runs=np.array(runs, np.int64).reshape(-1, 2),
            run_boxes=int(bits @ is_run),
        )

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        weights = _column_weights(self._cards, self._plan, np.ascontiguousarray(all_cards(observation)))
        return or_first_legal(_act(self._cards, self._plan, weights, *own_parts(observation)), mask)

    def compiled_moves(self) -> CompiledMoves:
        return CompiledMoves(_moves, self._plan)


def _par(box: Box, offers: np.ndarray) -> float:
    if box.face:
        return _PAR_DICE * box.face
    return _PAR_SHARES.get(box.needs, _PAR_SHARE_OF_OWN_SETS) * (offers.sum() / max(np.count_nonzero(offers), 1))


@compiled
def _choose(card: Card, plan: _Plan, dice: np.ndarray, unfilled: int, box: int, made: bool, for_bonus: bool) -> int:
    """The move while a throw is left, as if there were one column.

    `box` is the one to record in now, and `made` whether the dice score there.
    """
    face = _face_to_collect(card, plan, dice, unfilled)
    count, face_is_open = _count(dice, face), unfilled & card["box_of_face"][face] > 0
    run_hold, held, missing, run_box = _towards_a_run(plan, dice, unfilled)

    # Take a pattern that is made, but first throw a spare die for a better one: the other four are safe.
    if plan.fours >> box & 1 and count == 4 and unfilled & plan.fives:
        return _holding(dice, face, face)
    if made and plan.run_boxes >> box & 1 and run_box != box and held == 4 and missing:
        return _towards_a_run(plan, dice, 1 << box)[0]
    if count == N_DICE or (made and plan.kept_when_made >> box & 1):
        return FIRST_RECORD + box

    # Two pairs are one die from a full house.
    if unfilled & (plan.full_houses | plan.two_pairs) and count == 2 and not (for_bonus and face_is_open and face >= 4):
        for other in range(1, N_FACES + 1):
            if other != face and _count(dice, other) == 2:
                return _holding(dice, face, other)

    # Draw to a straight that lacks one die, or that is all there is left to play for.
    collecting = face_is_open or unfilled & (plan.full_houses | plan.fours | plan.other_sets) > 0
    if unfilled & plan.run_boxes:
        good_pair = count >= 2 and face >= 4 and face_is_open
        if held == N_DICE:
            return FIRST_RECORD + run_box
        if (held == 4 and not good_pair) or (missing == 1 and count == 1) or not collecting:
            return run_hold

    # With nothing else to play for, keep the high dice.
    if not collecting and unfilled & plan.chances and not unfilled & card["face_boxes"] and count < 3:
        return _holding(dice, 5, 6)

    # Otherwise collect one face. Only three of it are of use to a full house.
    if count == 4 and not (face_is_open or unfilled & (plan.fours | plan.fives)):
        hold = _holding(dice, face, face)
        return hold & (hold - 1)
    return _holding(dice, face, face) if collecting or unfilled & plan.fives else 0


@compiled
def _face_to_collect(card: Card, plan: _Plan, dice: np.ndarray, unfilled: int) -> int:
    """The most frequent face, with a liking for high ones and for those whose box is open."""
    sets_pay = unfilled & (plan.full_houses | plan.fours | plan.other_sets) > 0
    best, best_appeal = 0, -1.0
    for face in dice:
        count, wanted = _count(dice, face), unfilled & card["box_of_face"][face] > 0
        appeal = count * (1.0 if wanted or sets_pay else 0.25) + wanted * (0.5 + 0.12 * face)
        if appeal >= best_appeal:
            best, best_appeal = face, appeal
    return best


@compiled
def _towards_a_run(plan: _Plan, dice: np.ndarray, unfilled: int) -> tuple[int, int, int, int]:
    """The hold that keeps the most of an open box's straight, its dice, those that it lacks, and the box."""
    best, most, lacking, best_box = 0, 0, N_DICE, 0
    for run in range(len(plan.runs)):
        faces, box = plan.runs[run, 0], plan.runs[run, 1]
        hold, held = 0, 0
        for die in range(N_DICE):
            if faces >> dice[die] & 1:
                hold, held, faces = hold | 1 << die, held + 1, faces ^ 1 << dice[die]
        missing = 0
        for face in range(1, N_FACES + 1):
            missing += faces >> face & 1
        # Of two with as many dice, the one that is nearer; but four in a row are a start on five.
        if unfilled >> box & 1 and (held > most or (held == most and (missing <= lacking or not lacking))):
            best, most, lacking, best_box = hold, held, missing, box
    return best, most, lacking, best_box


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
def _weight(card: Card, plan: _Plan, scorecards: np.ndarray, mover: int, column: int) -> float:
    """How much a point counts in the mover's column. `scorecards` has each seat's."""
    if not card["won_by_columns"] or len(scorecards) == 1:
        return float(card["multiplier"][column])
    own, best_rival, boxes_left = 0.0, -np.inf, 0
    for seat, scorecard in enumerate(scorecards):
        prospect = column_total(card, scorecard, column, 0) / card["multiplier"][column]
        for box, entry in enumerate(column_of(card, scorecard, column)):
            prospect, boxes_left = prospect + plan.par[box] * (entry == OPEN), boxes_left + (entry == OPEN)
        own, best_rival = (prospect, best_rival) if seat == mover else (own, max(best_rival, prospect))
    close = _CLOSE * plan.par.mean() * np.sqrt(2 * max(boxes_left, 1) / len(scorecards))
    return card["game_points"][column] / (1 + ((own - best_rival) / close) ** 2)


@compiled
def _column_weights(cards: Cards, plan: _Plan, scorecards: np.ndarray) -> np.ndarray:
    """(games, columns), from (games, players, boxes) with the mover's card first."""
    weights = np.empty((len(scorecards), cards[0]["columns"]))
    for game in range(len(weights)):
        for column in range(weights.shape[1]):
            weights[game, column] = _weight(cards[0], plan, scorecards[game], 0, column)
    return weights


@compiled
def _act(
    cards: Cards,
    plan: _Plan,
    weights: np.ndarray,
    dice: np.ndarray,
    roll: np.ndarray,
    locked: np.ndarray,
    scorecard: np.ndarray,
) -> np.ndarray:
    card, actions = cards[0], np.empty(len(dice), np.int64)
    for game in range(len(dice)):
        hand, served = hand_of(dice[game]), is_served(roll[game, 0], locked[game], card["any_full_throw"])
        joint = joint_summary(card, scorecard[game]) if FIVE_EQUAL[hand] else 0
        best, best_column, most, made, unfilled, any_bonus = 0, 0, -np.inf, False, 0, False
        for column in range(card["columns"]):
            entries = column_of(card, scorecard[game], column)
            summary, (needed, open_faces, par_dice) = summary_of(card, entries), standing(card, entries)
            for_bonus, allowed = is_at_stake(needed, open_faces), allowed_boxes(card, column, summary, hand)
            unfilled, any_bonus = unfilled | next_boxes(card, column, summary), any_bonus or for_bonus
            for box in range(card["boxes"]):
                if allowed >> box & 1:
                    points, face = box_points(card, summary, joint, served, hand, box), card["face"][box]
                    margin = points - plan.par[box] * (1.0 if card["order"][column] == ANY_ORDER else _PAR_IN_ORDER)
                    if for_bonus and face:
                        margin += _WORTH_OF_A_POINT_AHEAD * (points - par_dice * face)
                    if weights[game, column] * margin > most:
                        best, best_column, most, made = box, column, weights[game, column] * margin, points > 0
        action = FIRST_RECORD + best
        if roll[game, 0] < card["rolls"]:
            action = _choose(card, plan, dice[game], unfilled, best, made, any_bonus)
        if action >= FIRST_RECORD:
            action += card["boxes"] * _column_for(card, scorecard[game], action - FIRST_RECORD, best_column)
        actions[game] = action
    return actions


@compiled
def _column_for(card: Card, scorecard: np.ndarray, box: int, liked: int) -> int:
    """The liked column or, if it does not take that box now, the next one that does."""
    for later in range(card["columns"]):
        column = (liked + later) % card["columns"]
        if next_boxes(card, column, summary_of(card, column_of(card, scorecard, column))) >> box & 1:
            return column
    return liked


@compiled
def _moves(state: np.ndarray, cards: Cards, mask: np.ndarray, plan: _Plan, source: int) -> np.ndarray:
    weights = np.empty((len(state), cards[0]["columns"]))
    for index, game in enumerate(state):
        for column in range(weights.shape[1]):
            weights[index, column] = _weight(cards[0], plan, game["cards"][: game["players"]], game["seat"], column)
    return or_first_legal(_act(cards, plan, weights, *own_parts_in(state, cards, movers(state, cards))), mask)
