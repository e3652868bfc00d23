"""Every position of a card that is small enough to list them, and where each move leads."""

import functools
from collections.abc import Callable
from itertools import product

import numpy as np

from general_env.compiling import compiled
from general_env.game import View
from general_env.games.dice.actions import FACES, FIRST_RECORD, N_DICE, OPEN
from general_env.games.dice.card import Cards, after_recording, allowed_boxes, joint_of, summaries_of
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import HAND_INDEX, HANDS, HOLD_OF_ACTION, HOLDS, N_HANDS, N_HOLDS
from general_env.games.dice.positions import completed

MOST_SUMMARIES = 2**13

_HANDS = np.array(HANDS, np.int32)


def is_small(game: DiceGame) -> bool:
    """Such a card has one plain column, so a position's number is its summary."""
    return game.summaries <= MOST_SUMMARIES and not game.rules.has_columns


def every_scorecard(game: DiceGame) -> np.ndarray:
    """One scorecard for each summary that can occur, in the order of the summaries."""
    scorecards = np.zeros((1, len(game.boxes)), np.int32)
    for box in range(len(game.boxes)):
        entries = np.unique(game.score_table[..., box])
        is_remembered = (game.card["face_boxes"] | game.card["five_box"]) >> box & 1
        entries = np.append(entries if is_remembered else entries[0], OPEN)
        scorecards = scorecards.repeat(len(entries), axis=0)
        scorecards[:, box] = np.resize(entries, len(scorecards))
        scorecards = scorecards[np.unique(summaries_of(game.cards, scorecards)[:, 0], return_index=True)[1]]
    return scorecards


def with_every_hand(game: DiceGame, scorecards: np.ndarray, roll: int, served: bool) -> View:
    """A view with every hand on each of the scorecards."""
    return positions_at(game, scorecards.repeat(N_HANDS, axis=0), np.tile(_HANDS, (len(scorecards), 1)), roll, served)


def positions_at(
    game: DiceGame, scorecards: np.ndarray, dice: np.ndarray, rolls: np.ndarray | int, served: np.ndarray | bool
) -> View:
    """A view with a row for each scorecard and hand. Any opponents have the same card."""
    given = {"dice": dice, "scorecard": scorecards}
    if game.players > 1:
        given["opponents"] = scorecards[:, np.newaxis]
    view = completed(given, game.view_space, game.card, len(dice), np.random.default_rng(0))
    view["roll"][:], view["locked"][:, 0] = rolls, np.logical_not(served)
    return view


@compiled
def records(cards: Cards, summaries: np.ndarray, served: bool) -> tuple[np.ndarray, np.ndarray]:
    """(cards, hands, boxes): what each record adds, -inf if it is illegal, and its column's summary that follows."""
    card, boxes = cards[0], cards[0]["boxes"]
    gains = np.full((len(summaries), N_HANDS, card["columns"] * boxes), -np.inf)
    following = np.zeros(gains.shape, np.int64)
    for index, own in enumerate(summaries):
        joint = joint_of(card, own)
        for hand in range(N_HANDS):
            for place in range(gains.shape[2]):
                column, box = divmod(place, boxes)
                if allowed_boxes(card, column, own[column], hand) >> box & 1:
                    gain, following[index, hand, place] = after_recording(card, own[column], joint, served, hand, box)
                    gains[index, hand, place] = card["multiplier"][column] * gain
    return gains, following


def ends_of_turns(
    game: DiceGame, held: np.ndarray, first_roll: int, moves_at: Callable[[int, bool], np.ndarray]
) -> np.ndarray:
    """(turns, plain or served, hands, boxes): how likely each turn is to end in each record.

    `held` is (turns, holds), with each hold's chance before the throw `first_roll`. `moves_at` takes a throw's number
    and whether it is served, and gives the action for each turn and hand.
    """
    turns, hands = np.divmod(np.arange(len(held) * N_HANDS), N_HANDS)
    ends = np.zeros((len(held), 2, N_HANDS, len(game.boxes)))
    for roll in range(first_roll, game.rules.rolls + 1):
        serves = (np.arange(N_HOLDS) == 0) & (roll == 1 or game.any_full_throw)
        before, held = held, np.zeros(held.shape)
        for served in (False, True):
            if (chances := (before * (serves == served) @ throw_chances()).ravel()).any():
                actions = moves_at(roll, served)
                stops, holds = np.flatnonzero(actions >= FIRST_RECORD), np.flatnonzero(actions < FIRST_RECORD)
                ends[turns[stops], int(served), hands[stops], actions[stops] - FIRST_RECORD] += chances[stops]
                np.add.at(held, (turns[holds], HOLD_OF_ACTION[hands[holds], actions[holds]]), chances[holds])
    return ends


@functools.cache
def throw_chances() -> np.ndarray:
    """(holds, hands): the chance of each hand when the dice beside a hold are thrown."""
    chances = np.zeros((N_HOLDS, N_HANDS))
    for index, hold in enumerate(HOLDS):
        for thrown in product(FACES, repeat=N_DICE - len(hold)):
            chances[index, HAND_INDEX[tuple(sorted(hold + thrown))]] += 1
    return chances / chances.sum(axis=1, keepdims=True)
