"""How a card's `features` are put together from their blocks. features.py says in which order."""

import numpy as np

from general_env.game import View
from general_env.games.dice import bonus_features, features
from general_env.games.dice.card import Cards
from general_env.games.dice.positions import column_totals


class FeatureBlocks:
    def __init__(self, cards: Cards, unit: float, players: int) -> None:
        self._cards, self._unit, self._has_rivals, card = cards, unit, players > 1, cards[0]
        self._boxes, self._columns = int(card["boxes"]), int(card["columns"])
        self._races = self._columns if card["won_by_columns"] else 1
        self._turn, self._own_bonuses = features.turn_width(self._columns * self._boxes), bonus_features.own_width(card)
        self._race_boxes, self._rivals_bonuses = (
            self._columns * self._boxes // self._races,
            bonus_features.rival_width(card),
        )
        self.own_width = self._turn + self._columns * self._own_bonuses
        self._rivals_width = self._races * features.race_width(self._race_boxes) + self._columns * self._rivals_bonuses

    def of(self, view: View, further_rivals: int) -> np.ndarray:
        """After the blocks of the leading rival come those of each of the first `further_rivals`."""
        cards, scorecard = self._cards, view["scorecard"]
        width = self.own_width + (self._has_rivals + further_rivals) * self._rivals_width
        out = np.zeros((len(scorecard), width), np.float32)
        features.turn_features(cards, out, view["dice"], view["roll"], view["locked"], scorecard, self._unit)
        for column in range(self._columns if self._own_bonuses else 0):
            start, own = self._turn + column * self._own_bonuses, _part(scorecard, column, self._boxes)
            bonus_features.own_features(cards, out, start, view["dice"], own)
        if self._has_rivals:
            totals, opponents = column_totals(cards, view), view["opponents"]
            totals = totals.reshape(*totals.shape[:2], self._races, self._columns // self._races).sum(axis=3)
            singly = ((opponents.take([other], 1), totals.take([0, other + 1], 1)) for other in range(further_rivals))
            for number, among in enumerate([(opponents, totals), *singly]):
                self._write_rival(out, self.own_width + number * self._rivals_width, scorecard, *among)
        return out

    def _write_rival(
        self, out: np.ndarray, start: int, scorecard: np.ndarray, opponents: np.ndarray, totals: np.ndarray
    ) -> None:
        """Each race against the opponent who leads in it. `totals` is (games, players, races)."""
        size, offers = self._race_boxes, features.offers_at(scorecard.shape[1])
        for race in range(self._races):
            own = _part(scorecard, race, size)
            rivals, leads = features.leading_rivals(
                _part(opponents, race, size), np.ascontiguousarray(totals[..., race])
            )
            leads /= self._unit
            features.race_features(out, start, offers + race * size, own, rivals, leads)
            start += features.race_width(size)
            for column in range(size // self._boxes if self._rivals_bonuses else 0):
                mine, theirs = (_part(part, column, self._boxes) for part in (own, rivals))
                bonus_features.rival_features(self._cards, out, start, mine, theirs, leads, self._unit)
                start += self._rivals_bonuses


def _part(scorecards: np.ndarray, number: int, size: int) -> np.ndarray:
    return np.ascontiguousarray(scorecards[..., number * size : (number + 1) * size])
