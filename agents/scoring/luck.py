"""The luck in dice games: at each throw, the value that it brought, less the exact expectation of that value.

Those differences have a mean of 0, whoever plays and however wrong the values are. So a result less its luck has the
same mean as the result, and with good values far less noise. It is a control variate, as in AIVAT (Burch et al., 2018).
"""

from collections.abc import Iterator, Sequence

import numpy as np

from agents.lookahead.agent import LookaheadAgent
from agents.lookahead.outlook import Outlook, Scorecards
from agents.lookup.lookaheads import lookahead_if_at_hand
from general_env.game import Game, View
from general_env.games.dice.endings import moments_of

_USUAL_GAMES = 2000


def luck_free_games(asked: int | None) -> int:
    """How many games to free of their luck. That takes time, so it is all of them only if their number was given."""
    return asked or _USUAL_GAMES


class Lucks:
    """Hands out a `Luck` for each batch, until so many games have one. Without a lookahead at hand, none has."""

    def __init__(self, game: Game, games: int) -> None:
        self._lookahead, self._games_left = lookahead_if_at_hand(game) if games else None, games

    def of_batch(self, deals: int, seatings: int) -> Iterator["Luck | None"]:
        """One for each seating of the same deals."""
        deals = min(deals, -(-self._games_left // seatings))
        self._games_left = max(self._games_left - deals * seatings, 0)
        return (Luck(self._lookahead, deals) if self._lookahead and deals else None for _ in range(seatings))


class Luck:
    """Notes the throws of the first `games` games of a batch, which must begin with their first turn."""

    def __init__(self, lookahead: LookaheadAgent, games: int) -> None:
        self._lookahead, self._game, self.games = lookahead, lookahead.game, games
        players, turns = self._game.players, self._game.players * len(self._game.boxes)
        self._turns_begun = np.zeros(games, np.int64)
        self._summaries = np.zeros((turns, games, players, self._game.columns), np.int64)
        self._totals = np.zeros((turns, games, players, self._game.columns if self._game.stakes else 1), np.int32)
        self._moments = np.zeros((turns, games, self._game.rules.rolls, 2), np.int16)  # Alike for a throw never made.

    def see(self, rows: np.ndarray, view: View) -> None:
        """Take note of the positions in which these games, in ascending order, wait for a move."""
        if not (count := int(np.searchsorted(rows, self.games))):
            return
        rows, view = rows[:count], {key: column[:count] for key, column in view.items()}
        throws = view["roll"][:, 0] - 1
        self._turns_begun[rows] += throws == 0
        turns = self._turns_begun[rows] - 1
        self._moments[turns, rows, throws] = moments_of(self._game).around_last_throw(view)
        if (throws == 0).any():
            self._summaries[turns, rows], self._totals[turns, rows] = Scorecards.of(self._game, view)

    def in_points(self, seat: int) -> np.ndarray:
        """(games,): the seat's luck in its score."""
        return self._among([seat])[:, 0]

    def in_shares(self, seats: Sequence[int]) -> np.ndarray:
        """(games, seats): the luck in their shares of the win or of the game points, if only these seats counted."""
        in_order = sorted(seats)
        return self._among(in_order)[:, [in_order.index(seat) for seat in seats]]

    def _among(self, seats: list[int]) -> np.ndarray:
        players, luck = self._game.players, np.zeros((self.games, len(seats)))
        was_played = np.arange(len(self._moments))[:, np.newaxis] < self._turns_begun
        for place, mover in enumerate(seats):
            turns, rows = np.nonzero(was_played[mover::players])
            if not len(rows):
                continue
            turns, from_mover = mover + players * turns, (np.roll(seats, -place) - mover) % players
            scorecards = Scorecards(*(part[turns, rows][:, from_mover] for part in (self._summaries, self._totals)))
            moments = self._moments[turns, rows].reshape(len(rows), -1).astype(np.int64)
            brought = self._lookahead.values(scorecards, moments, _in_points if len(seats) == 1 else _in_chances)
            np.add.at(luck, rows, np.roll(brought, place, axis=1))
        return luck


def _in_points(outlook: Outlook, moments: np.ndarray) -> np.ndarray:
    return _brought(outlook.points(moments)[np.newaxis])


def _in_chances(outlook: Outlook, moments: np.ndarray) -> np.ndarray:
    return _brought(outlook.chances(moments)[:, 0])


def _brought(values: np.ndarray) -> np.ndarray:
    """(turns, seats), from the (seats, turns, moments) values before and after each throw."""
    return (values[..., 1::2] - values[..., ::2]).sum(axis=2, dtype=float).T
