"""A batch of turns, with each way in which they can end valued by the network."""

from typing import NamedTuple

import numpy as np

from agents.lookahead.card_features import card_features
from agents.lookahead.column_stakes import shares_of_the_stakes
from agents.lookahead.network import Cards, Curves, ValueNetwork, pairs_of, winning_chances
from general_env.game import View
from general_env.games.dice.card import summaries_of
from general_env.games.dice.endings import endings_of, values_at
from general_env.games.dice.game import DiceGame
from general_env.games.dice.positions import all_cards, column_totals

_CHANCE_A_UNIT = 3e-5  # What points count beside chances: enough to decide between equal ones, and no more.
_NUDGE = 1e-9


class Scorecards(NamedTuple):
    """All that matters of some games' cards between turns. The seats are in turn order, from the mover."""

    summaries: np.ndarray  # (games, seats, columns)
    # (games, seats, races), where a race is a column that is won apart, or else the whole card. A further first axis
    # has variants, to try other totals with the same cards.
    totals: np.ndarray

    @classmethod
    def of(cls, game: DiceGame, view: View) -> "Scorecards":
        cards = all_cards(view)
        summaries = summaries_of(game.cards, cards.reshape(-1, cards.shape[2])).reshape(*cards.shape[:2], game.columns)
        totals = column_totals(game.cards, view)
        return cls(summaries, totals if game.stakes else totals.sum(axis=2, keepdims=True))

    @classmethod
    def alone(cls, summaries: np.ndarray) -> "Scorecards":
        """For play for points, to which the totals so far make no difference."""
        return cls(summaries[:, np.newaxis], np.zeros((len(summaries), 1, 1)))


def distinct_cards(summaries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ones among (cards, columns) summaries, and each card's place among them."""
    places = np.unique(summaries[:, 0], return_inverse=True)[1]
    for column in summaries.T[1:]:
        places = np.unique(places * (column.max(initial=0) + 1) + column, return_inverse=True)[1]
    distinct = np.empty((places.max(initial=-1) + 1, summaries.shape[1]), np.int64)
    distinct[places] = summaries
    return distinct, places


class Outlook:
    """The turns that are about to be played on these cards. With one seat, they are played for points.

    Where the columns are won apart, a seat's "chance" is its share of the game points.

    Its methods take (games, asked) `Moments`, and give their values.
    """

    def __init__(self, network: ValueNetwork, scorecards: Scorecards) -> None:
        self._network, self._game = network, network.game
        self._games, self._seats = scorecards.summaries.shape[:2]
        self._endings = endings = endings_of(self._game, scorecards.summaries[:, 0])

        summaries = np.concatenate([endings.summaries, *scorecards.summaries[:, 1:].swapaxes(0, 1)])
        distinct, places = distinct_cards(summaries)
        cards = network.cards(card_features(self._game, distinct))
        next_cards, rivals = np.split(places, [len(endings.summaries)])
        to_come = cards.to_come[next_cards, 0].clip(min=0)
        self._points = (endings.gains / self._game.unit).astype(np.float32) + to_come[endings.cards]
        if self._seats > 1:
            totals = scorecards.totals.astype(np.float32).reshape(-1, *scorecards.totals.shape[-3:])
            at_endings = self._stakes_at_endings if self._game.stakes else self._chances_at_endings
            self._chances = at_endings(cards, next_cards, rivals.reshape(-1, self._games), totals)

    def points(self, moments: np.ndarray) -> np.ndarray:
        """(games, asked): the points still to come, if the mover plays for those."""
        return self._game.unit * self._values(self._points[np.newaxis], 0, moments)[0]

    def preferences(self, moments: np.ndarray) -> np.ndarray:
        """(games, asked): the mover's chance, with a trace of their points to decide between equal ones."""
        return self._values(self._aims(), 2, moments)[0]

    def chances(self, moments: np.ndarray) -> np.ndarray:
        """(seats, variants, games, asked): each seat's share of the win, if the mover plays to win."""
        if self._seats == 2:
            own = self._values(self._chances[0], 1, moments)
            return np.stack([own, 1 - own])
        # If the mover cared a very little for a rival's chance too, the best play would stay the same, and its value
        # would rise in step with that chance (the envelope theorem).
        aims = self._aims()
        nudged = np.concatenate([aims, *(aims + _NUDGE * self._chances[1:].astype(float))])
        values = self._values(nudged, 2, moments).reshape(self._seats, -1, *moments.shape)
        rivals = (values[1:] - values[0]) / _NUDGE
        return np.concatenate([1 - rivals.sum(axis=0, keepdims=True), rivals])

    def _aims(self) -> np.ndarray:
        return self._chances[0] + _CHANCE_A_UNIT * self._points.astype(float)

    def _values(self, worth: np.ndarray, of_a_win: float, moments: np.ndarray) -> np.ndarray:
        win = np.full((len(worth), 1), of_a_win * self._game.rules.served_five_wins, worth.dtype)
        return values_at(self._game, self._endings, np.hstack([worth.clip(min=0), win]), moments)

    def _chances_at_endings(
        self, cards: Cards, next_cards: np.ndarray, rivals: np.ndarray, totals: np.ndarray
    ) -> np.ndarray:
        """(seats, variants, endings). `next_cards` and the (rivals, games) `rivals` are indices of `cards`."""
        endings, seats, variants = self._endings, self._seats, len(totals)
        games = endings.turns[endings.cards]
        gains = endings.gains.astype(np.float32)
        totals = np.roll(totals[..., 0], -1, axis=2).transpose(0, 2, 1)  # After the turn, the mover is the last seat.
        leads = totals[:, :-1].take(games, axis=2) - (totals[:, -1:].take(games, axis=2) + gains)
        curves, pairs = self._curves(cards, rivals[:, endings.turns], next_cards)
        pairs = pairs[:, endings.cards]
        ahead = curves.ahead(pairs.ravel(), leads.reshape(variants, -1)).reshape(leads.shape)
        blends = None
        if seats > 2:  # The rivals among themselves, between whom the turn changes nothing.
            sooner, later = pairs_of(seats - 1)
            others, their_pairs = self._curves(cards, rivals[sooner], rivals[later])
            leads = totals[:, sooner] - totals[:, later]
            among = others.ahead(their_pairs.ravel(), leads.reshape(variants, -1)).reshape(leads.shape)
            ahead = np.concatenate([among.take(games, axis=2), ahead], axis=1)
            blends = np.concatenate([others.blends.take(their_pairs[:, games], 2), curves.blends.take(pairs, 2)], 2)
        return np.roll(winning_chances(ahead, blends, seats), 1, axis=1).transpose(1, 0, 2)

    def _stakes_at_endings(
        self, cards: Cards, next_cards: np.ndarray, rivals: np.ndarray, totals: np.ndarray
    ) -> np.ndarray:
        """The same for the shares of the game points."""
        endings, shares = self._endings, []
        games, columns = endings.turns[endings.cards], endings.columns[endings.cards]
        features = cards.features[np.vstack([rivals[:, games], next_cards[endings.cards]])]
        for variant in totals:
            after = np.roll(variant, -1, axis=1).swapaxes(0, 1).take(games, axis=1)
            after[-1, np.arange(len(games)), columns] += endings.gains
            shares.append(np.roll(shares_of_the_stakes(self._network, features, after), 1, axis=0))
        return np.stack(shares, axis=1)

    def _curves(self, cards: Cards, sooner: np.ndarray, later: np.ndarray) -> tuple[Curves, np.ndarray]:
        """The curves of the distinct pairs among these indices of `cards`, and each pair's place among them."""
        distinct, places = np.unique(sooner * len(cards.features) + later, return_inverse=True)
        sooner, later = np.divmod(distinct, len(cards.features))
        return self._network.curves(cards.at(sooner), cards.at(later), self._seats), places
