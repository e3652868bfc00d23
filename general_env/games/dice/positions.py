"""Positions that a game starts from: a user's, completed and checked, or random ones for training."""

import functools

import numpy as np
from gymnasium import spaces

from general_env.compiling import compiled
from general_env.errors import UserError
from general_env.game import View
from general_env.games.dice.actions import N_DICE, N_FACES, OPEN
from general_env.games.dice.card import DOWN, UP, Card, Cards, column_total, compiled_card
from general_env.games.dice.patterns import FIVE, SECOND_FIVE
from general_env.games.dice.rules import DiceRules

# Roughly how often a casual player fills a box with points. These only have to give cards that look lifelike.
_USUAL_RATE, _FIVE_RATE = 0.7, 0.2
_FACE_RATE, _FACE_RATE_FOR_A_BONUS = 0.45, 0.57  # Of each die.


def all_cards(view: View) -> np.ndarray:
    """(games, players, boxes), starting with the viewer's."""
    own = view["scorecard"][:, np.newaxis]
    return np.concatenate([own, view["opponents"]], axis=1) if "opponents" in view else own


def all_bonuses(view: View) -> np.ndarray:
    """(games, players, 2): the upper bonus and the extra bonuses, starting with the viewer's."""
    if "bonuses" not in view:
        return np.zeros(
            (len(view["dice"]), 1 + (view["opponents"].shape[1] if "opponents" in view else 0), 2), np.int32
        )
    own = view["bonuses"][:, np.newaxis]
    return np.concatenate([own, view["opponent_bonuses"]], axis=1) if "opponents" in view else own


def by_column(card: Card, scorecards: np.ndarray) -> np.ndarray:
    """The last axis, split into (columns, boxes)."""
    return scorecards.reshape(*scorecards.shape[:-1], card["columns"], card["boxes"])


def upper_bonuses(card: Card, scorecards: np.ndarray) -> np.ndarray:
    """(…, columns), before the multipliers."""
    faces = card["face"][: card["boxes"]] > 0
    return card["bonus_points"] * (by_column(card, scorecards).clip(min=0) @ faces >= card["bonus_at"])


def extra_bonuses(view: View) -> np.ndarray:
    """(games, players, columns), before the multipliers. A card without any gives one column of 0."""
    return view["extra_bonuses"] if "extra_bonuses" in view else all_bonuses(view)[..., 1:]


def column_totals(cards: Cards, view: View) -> np.ndarray:
    """(games, players, columns), with the bonuses and the multipliers, starting with the viewer's."""
    return _column_totals(cards, *map(np.ascontiguousarray, (all_cards(view), extra_bonuses(view))))


@compiled
def _column_totals(cards: Cards, scorecards: np.ndarray, extras: np.ndarray) -> np.ndarray:
    card, (games, players, _) = cards[0], scorecards.shape
    totals = np.empty((games, players, card["columns"]), np.int64)
    for game in range(games):
        for seat in range(players):
            for column in range(card["columns"]):
                extra = extras[game, seat, column] if card["extra_bonus"] else 0
                totals[game, seat, column] = column_total(card, scorecards[game, seat], column, extra)
    return totals


def all_totals(cards: Cards, view: View) -> np.ndarray:
    """(games, players), starting with the viewer's."""
    return column_totals(cards, view).sum(axis=2)


def completed(given: View, space: spaces.Dict, card: Card, games: int, rng: np.random.Generator) -> View:
    """Fill in what a user's position leaves out, for `games` games. Missing dice are thrown, and all are sorted."""
    if "dice" not in given and given.get("locked", np.zeros(1)).any():
        raise UserError("impossible position: 'locked' needs 'dice'")
    if (size := len(next(iter(given.values()), [0]))) not in (1, games):
        raise UserError(f"expected one position, or one for each of {games} games, not {size}")
    view = {key: np.broadcast_to(box.low, (games, *box.shape)).copy() for key, box in space.items()}  # type: ignore[attr-defined,misc]
    view["dice"] = rng.integers(1, N_FACES + 1, (games, N_DICE), np.int32)
    for key, values in given.items():
        view[key][:] = values
    for key, scorecards in (("bonuses", "scorecard"), ("opponent_bonuses", "opponents")):
        if key in view and key not in given:
            view[key][..., 0] = upper_bonuses(card, view[scorecards]).sum(axis=-1)
            if "extra_bonuses" in given:
                by_seat = view["extra_bonuses"].sum(axis=2)
                view[key][..., 1] = by_seat[:, 0] if key == "bonuses" else by_seat[:, 1:]
    if "extra_bonuses" in view and "extra_bonuses" not in given:
        view["extra_bonuses"][..., 0] = all_bonuses(view)[..., 1]
    order = np.argsort(2 * view["dice"] - view["locked"], axis=1)
    return view | {key: np.take_along_axis(view[key], order, axis=1) for key in ("dice", "locked")}


def require_possible(view: View, rules: DiceRules, card: Card) -> None:
    """Refuse a position that no game under these rules can reach."""
    locked, cards = view["locked"].sum(axis=1), all_cards(view)
    upper, extra = np.moveaxis(all_bonuses(view), 2, 0)
    boxes_left = (cards == OPEN).sum(axis=2)
    behind = boxes_left[:, :1] - boxes_left
    columns, paid = by_column(card, cards), extra_bonuses(view)
    five_scored, second_scored = (
        (columns > 0) @ [box.needs == it for box in rules.boxes] for it in (FIVE, SECOND_FIVE)
    )
    most_extra = five_scored.all(axis=2, keepdims=True) * ((columns != OPEN).sum(axis=3) - 1) * rules.extra_bonus
    opens, order = np.diff((columns == OPEN).astype(int)), card["order"][: card["columns"], np.newaxis]
    causes = {
        "no die is locked on a turn's first throw": (view["roll"][:, 0] == 1) & (locked > 0),
        "at most four dice can be locked": locked == N_DICE,
        "the scorecard has no open box": boxes_left[:, 0] == 0,
        "the game is already won": view.get("served_winner", np.array(-1)) >= 0,
        "the opponents who are still to move this round must have as many open boxes as the mover, "
        "and those after them one fewer": (behind > 1) | (np.diff(behind, prepend=0) < 0),
        "the upper bonus does not agree with the face boxes": upper != upper_bonuses(card, cards).sum(axis=2),
        "the extra bonuses by column do not add up to those in the bonuses": extra != paid.sum(axis=2),
        "a column is not filled in its order": ((order == DOWN) & (opens < 0)) | ((order == UP) & (opens > 0)),
        f"extra bonuses are {rules.extra_bonus} each, for boxes that were filled after five of a kind scored": (
            (paid > most_extra) | (paid % max(rules.extra_bonus, 1) > 0)
        ),
        "a second five of a kind scores only after the first": second_scored & ~five_scored,
    }
    for cause, broken in causes.items():
        if broken.any():
            raise UserError(f"impossible position: {cause}")
    for index, box in enumerate(rules.boxes):
        possible = np.unique(card["points"][: 1 + bool(card["joker"]), ..., index])
        possible = np.union1d(possible, [0]) if box.needs == SECOND_FIVE else possible
        if (wrong := np.setdiff1d(columns[..., index], [OPEN, *possible])).size:
            choices = ", ".join(map(str, possible))
            raise UserError(f"impossible position: {box.name} holds {choices}, or -1 while open, not {wrong[0]}")


def random_cards(seats: np.ndarray, players: int, rules: DiceRules, card: Card, rng: np.random.Generator) -> np.ndarray:
    """Random cards from a random round, as (games, players, boxes), with `seats` to move."""
    boxes, columns = len(rules.boxes), len(rules.columns)
    each = len(seats), players, columns
    faces, (others, rates, last_offers, offers) = card["face"][:boxes], _other_boxes(rules)
    filled = rng.integers(columns * boxes, size=(len(seats), 1)) + (np.arange(players) < seats[:, np.newaxis])
    points = np.empty((*each, boxes), np.int16)
    face_rate = _FACE_RATE_FOR_A_BONUS if card["bonus_points"] else _FACE_RATE
    points[..., faces > 0] = rng.binomial(N_DICE, face_rate, (*each, boxes - len(others))) * faces[faces > 0]
    luck = rng.random((*each, len(others)))
    # Players keep a box for its better hands, so the root leans to those.
    picks = (np.sqrt(np.minimum(luck / np.maximum(rates, 1e-9), 1)) * last_offers).round().astype(int)
    points[..., others] = (luck < rates) * offers[np.arange(len(others)), picks]
    is_filled = by_column(card, rng.random((*filled.shape, columns * boxes)).argsort(axis=2) < filled[..., np.newaxis])
    for column, order in enumerate(card["order"][:columns]):
        if order in (DOWN, UP):
            is_filled[:, :, column] = np.sort(is_filled[:, :, column])[..., :: -1 if order == DOWN else 1]
    return np.where(is_filled, points, OPEN).reshape(*filled.shape, columns * boxes)


@functools.lru_cache(maxsize=8)
def _other_boxes(rules: DiceRules) -> tuple[np.ndarray, ...]:
    """The boxes that are for no face: their places, how often each scores, and its last and all paying offers."""
    others = np.flatnonzero([not box.face for box in rules.boxes])
    rates, last_offers = np.zeros((2, len(others)))
    offers = np.sort(compiled_card(rules)[0]["points"][0, 0].T[others])
    for row, own in enumerate(offers):
        usual = 1.0 if own.all() else _USUAL_RATE
        rates[row] = {FIVE: _FIVE_RATE, SECOND_FIVE: 0.0}.get(rules.boxes[others[row]].needs, usual)
        paying = own[own > 0] if own.any() else own
        last_offers[row], own[: len(paying)] = len(paying) - 1, paying
    return others, rates, last_offers, offers
