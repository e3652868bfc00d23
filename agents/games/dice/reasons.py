"""Why a move is worth what it is: where its turn is likely to end, and what that costs later.

A move's expected score has four parts, which add up to it:

- "start": the expected score before the turn's first throw;
- "now": the points that the turn writes down;
- "box": minus what the box would have been worth later. A face's box counts as if it were filled at par;
- "bonus": how far the turn falls behind on the bonuses, or gets ahead.
"""

from collections.abc import Callable

import numpy as np

from agents.games.adapter import Data
from agents.games.dice.measures import Measure
from agents.games.dice.small_cards import ends_of_turns, records
from agents.games.dice.wording import box_titles
from agents.games.texts import LANGUAGES, Texts
from general_env.game import View, row
from general_env.games.dice.actions import FIRST_RECORD, OPEN
from general_env.games.dice.card import after_writing, summaries_of
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import HANDS, HOLD_OF_ACTION, N_HANDS, N_HOLDS, hand_of
from general_env.games.dice.positions import all_totals

_ENDS_NAMED = 3
_LEAST_CHANCE = 0.05  # Of an end that is named.
_LEAST_POINTS = 0.05  # Less would read as 0.0.
_WORTH_A_REMARK = 0.5  # Points that are given up to win.


def after_boxes(game: DiceGame, points: Measure, summaries: np.ndarray, *, at_par: bool) -> np.ndarray:
    """(boxes,): the points to come after each box is used up, with any bonus that this earns. Only open ones count.

    It is filled with 0 or, with `at_par`, a face's box with its share of what the upper bonus needs.
    """
    card, faces = game.card, game.card["face"][: len(game.rules.boxes)]
    written = np.round(at_par * faces * card["bonus_at"] / max(faces.sum(), 1)).astype(np.int64)
    filled = [after_writing(card, summary, box, own) for summary in summaries for box, own in enumerate(written)]
    gains, following = np.array(filled).T
    bonuses = (gains - np.tile(written, game.columns)) * game.multipliers.repeat(len(faces))
    return bonuses + _to_come_after(points, summaries, following)


def _to_come_after(points: Measure, summaries: np.ndarray, following: np.ndarray) -> np.ndarray:
    """The points to come on a card once a box's column has its `following` summary. The boxes are the last axis."""
    columns = np.arange(len(summaries)).repeat(following.shape[-1] // len(summaries))
    distinct, places = np.unique(following * len(summaries) + columns, return_inverse=True)
    cards = np.tile(summaries, (len(distinct), 1))
    cards[np.arange(len(distinct)), distinct % len(summaries)] = distinct // len(summaries)
    return points.to_come(cards)[places]


class Reasons:
    """Those of the moves in one position. `choose` makes the turn's later moves, and `points` counts their worth."""

    def __init__(self, game: DiceGame, view: View, points: Measure, choose: Callable[[View], np.ndarray]) -> None:
        self._game, self._view, self._choose = game, view, choose
        self._later_moves: dict[tuple[int, bool], np.ndarray] = {}
        card, summaries, boxes = game.card, summaries_of(game.cards, view["scorecard"]), len(game.rules.boxes)
        self._is_last_turn = np.count_nonzero(view["scorecard"] == OPEN) == 1

        # Each of these is (plain or served, hands, boxes).
        by_serving = (records(game.cards, summaries, served) for served in (False, True))
        gains, following = (np.concatenate(part) for part in zip(*by_serving, strict=True))
        gains = np.where(np.isfinite(gains), gains, 0)
        had_it, has_it = (it & card["upper_bits"] >= card["bonus_at"] for it in (summaries[0].repeat(boxes), following))
        self._now = gains - card["bonus_points"] * game.multipliers.repeat(boxes) * (has_it & ~had_it)
        before = 0 if self._is_last_turn else float(points.to_come(summaries)[0])
        at_par = after_boxes(game, points, summaries[0], at_par=True) * (not self._is_last_turn)
        self._start, self._box = float(all_totals(game.cards, view)[0, 0]) + before, at_par - before
        self._bonus = gains - self._now + _to_come_after(points, summaries[0], following) - at_par

    def of(self, action: int, given_up: float = 0) -> Data:
        """The "ends", the "parts" and their "words". `given_up` are the points that it gives up in order to win."""
        game, chances = self._game, self._chances_of_records(action)
        weighted = {"now": self._now, "box": self._box, "bonus": self._bonus}
        parts = {"start": self._start} | {name: float((chances * part).sum()) for name, part in weighted.items()}
        ends = [
            {"box": box, "scores": scores, "chance": chance}
            for scores in (True, False)
            for box, chance in zip(
                game.boxes, (chances * ((self._now > 0) == scores)).sum(axis=(0, 1)).tolist(), strict=True
            )
            if chance > 0
        ]
        why = {"ends": sorted(ends, key=lambda end: -end["chance"]), "parts": parts}
        return why | {"words": {code: self._in_words(Texts(code), why, action, given_up) for code in LANGUAGES}}

    def _chances_of_records(self, action: int) -> np.ndarray:
        """(plain or served, hands, boxes): how likely the turn is to end in each record."""
        game, view = self._game, self._view
        hand = hand_of(view["dice"][0])
        if action >= FIRST_RECORD:
            chances = np.zeros(self._now.shape)
            chances[int(game.served(row(view, 0))), hand, action - FIRST_RECORD] = 1
            return chances
        held = np.arange(N_HOLDS)[np.newaxis] == HOLD_OF_ACTION[hand, action]
        return ends_of_turns(game, held, int(view["roll"][0, 0]) + 1, self._moves_at)[0]

    def _moves_at(self, roll: int, served: bool) -> np.ndarray:
        if (roll, served) not in self._later_moves:
            view = {key: column.repeat(N_HANDS, axis=0) for key, column in self._view.items()}
            view["dice"][:], view["roll"][:], view["locked"][:] = HANDS, roll, [not served, 0, 0, 0, 0]
            self._later_moves[roll, served] = self._choose(view)
        return self._later_moves[roll, served]

    def _in_words(self, text: Texts, why: Data, action: int, given_up: float) -> list[str]:
        """One sentence on this turn, and one on the later ones."""
        titles, parts, is_record = box_titles(self._game, text), why["parts"], action >= FIRST_RECORD
        if is_record and self._game.wins_at_once(self._view)[0]:
            return [text("why.wins")]
        if is_record:
            first = text("why.scores", points=round(parts["now"])) if parts["now"] else text("why.strikes")
        else:
            likely = [end for end in why["ends"][:_ENDS_NAMED] if end["chance"] >= _LEAST_CHANCE] or why["ends"][:1]
            named = (
                text("why.end" if end["scores"] else "why.zero", box=titles[end["box"]], chance=_percent(end["chance"]))
                for end in likely
            )
            key = "why.ends_surely" if sum(end["chance"] for end in likely) > 1 - 1e-9 else "why.ends"
            first = text(key, ends=text.either(list(named)), points=text.number(parts["now"]))
        if given_up >= _WORTH_A_REMARK:
            return [first, text("why.risk", points=text.number(given_up))]
        has_bonus = abs(parts["bonus"]) >= _LEAST_POINTS
        if self._is_last_turn:
            return [first, *[text("why.last_bonus", points=text.number(parts["bonus"]))] * has_bonus]
        boxes = {end["box"] for end in why["ends"]}
        used = text("why.box", box=titles[boxes.pop()]) if len(boxes) == 1 else text("why.some_box")
        second = text(
            "why.costs" if parts["box"] <= 0 else "why.gains", used=used, points=text.number(abs(parts["box"]))
        )
        bonus = text("why.behind" if parts["bonus"] < 0 else "why.ahead", points=text.number(abs(parts["bonus"])))
        return [first, f"{second}{bonus * has_bonus}."]


def _percent(chance: float) -> int:
    """A chance that is not certain never reads as 100%."""
    return 100 if chance > 1 - 1e-9 else min(round(100 * chance), 99)
