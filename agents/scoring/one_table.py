"""The games of one set of entrants, who play each deal from every seat."""

import itertools
import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from agents.lookup.isolation import afresh
from agents.players.batches import deals, generators, global_generators
from agents.players.seats import seat_of
from agents.scoring.intervals import Tally
from agents.scoring.luck import Luck, Lucks
from agents.scoring.match import Match, failing_as
from agents.scoring.measuring import shares_of_the_win
from general_env.agent import Agent, RandomAgent
from general_env.game import Game, View

_MOST_ORDERS = 24
_BELOW_ANY_SCORE = -1e18


@dataclass
class Side:
    """One entrant's results at a table. Each list has an entry for each side, itself included."""

    name: str
    ahead: list[int]  # How often it ended ahead of that one.
    duels: list[Tally]  # Its results against that one.
    leads: list[Tally]  # Half its lead over that one, in rewards.
    luck_free_duels: list[Tally]
    wins: Tally = field(default=Tally())  # Its shares of the win.
    luck_free_wins: Tally = field(default=Tally())
    rewards: Tally = field(default=Tally())
    forfeits: int = 0


def sides_of(seated: Sequence[str]) -> list[str]:
    """The order of a table's sides. So it plays the same games, in whichever order they were named."""
    return sorted(seated, reverse=True)


class Table:
    def __init__(self, game: Game, entrants: Mapping[str, Agent], seated: Sequence[str], seed: int) -> None:
        names, size = sides_of(seated), len(seated)
        self.sides = [Side(name, [0] * size, [Tally()] * size, [Tally()] * size, [Tally()] * size) for name in names]
        self._game, self._agents = game, {name: entrants[name] for name in names}
        # An entrant's larger tables are added up, so each needs luck of its own.
        own_luck = zlib.crc32("\0".join(names).encode(errors="replace")) << 64 if size > 2 else 0
        (self._chance, self._choices), self._batch_seeds = generators(seed + own_luck), itertools.count(seed)

    def play(self, games: int, lucks: Lucks) -> Iterator[int]:
        """Yields the size of each batch that has been played."""
        groups = self._orders()
        shares = np.diff(np.linspace(0, games // len(groups[0]), len(groups) + 1).astype(int)) * len(groups[0])
        shares[-1] += games % len(groups[0])
        for orders, share in zip(groups, shares.tolist(), strict=True):
            yield from self._play_deals(share, orders, lucks)

    def _play_deals(self, games: int, orders: list[np.ndarray], lucks: Lucks) -> Iterator[int]:
        for size, seatings in deals(games, len(orders), self._chance):
            results, lucky = [], []
            for order, dice, luck in zip(orders, seatings, lucks.of_batch(size, len(seatings)), strict=False):
                results.append(self._play(order, size, dice, luck))
                if luck:
                    lucky.append(_luck_by_sides(luck, order.argsort().tolist()))
                yield size
            returns, points = np.stack(results, axis=2)
            self._count(returns, points, np.stack(lucky, axis=1) if lucky else None)

    def _orders(self) -> list[list[np.ndarray]]:
        """Groups of orders that play the same deals. An order gives the side in each seat.

        A group holds the rotations and reflections of one order. Together they are all orders, unless those are too
        many. The groups have deals of their own, since an interval needs many.
        """
        seats = len(self.sides)
        if math.factorial(seats) <= _MOST_ORDERS:
            circles = [(0, *rest) for rest in itertools.permutations(range(1, seats)) if rest <= rest[::-1]]
        else:
            circles = [tuple(self._choices.permutation(seats)) for _ in range(max(1, _MOST_ORDERS // (2 * seats)))]
        mirrored = [dict.fromkeys([circle, (circle[0], *circle[:0:-1])]) for circle in circles]
        return [[np.roll(order, turn) for order in pair for turn in range(seats)] for pair in mirrored]

    def _play(self, order: np.ndarray, games: int, dice: np.random.Generator, luck: Luck | None) -> np.ndarray:
        """Returns the rewards and the points that break ties among losers, each as (games, sides)."""
        game, seed, names = self._game, next(self._batch_seeds), [self.sides[side].name for side in order]

        def seen(seat: int, rows: np.ndarray, view: View, actions: np.ndarray) -> None:
            if luck:
                luck.see(rows, view)

        for name, agent in self._agents.items():  # Nobody may remember the deals from another seat.
            with failing_as(name):
                afresh(agent, seed)
        with global_generators(seed):
            seats = [seat_of(self._agents[name], number, games) for number, name in enumerate(names)]
            match = Match(game, game.start(games, dice), seats, names, RandomAgent(game) if game.players > 2 else None)
            match.play(dice, self._choices, seen)
        returns = match.returns()
        points = np.where(
            match.offended, _BELOW_ANY_SCORE, np.where((returns >= 0) | game.stakes, 0, game.scores(match.state))
        )
        for side, forfeits in zip(order, match.offended.sum(axis=0).tolist(), strict=True):
            self.sides[side].forfeits += forfeits
        return np.stack([returns, points])[:, :, order.argsort()]

    def _count(self, returns: np.ndarray, points: np.ndarray, luck: np.ndarray | None) -> None:
        """The first two are (deals, orders, sides). `luck` is `_luck_by_sides` for the first deals, by order."""
        wins = shares_of_the_win(returns)
        for one, side in enumerate(self.sides):
            side.wins += Tally.of(wins[..., one])
            side.rewards += Tally.of(returns[..., one])
            if luck is not None:
                side.luck_free_wins += Tally.of(wins[: len(luck), :, one] - luck[..., one, one])
        for (one, side), (other, _) in itertools.permutations(enumerate(self.sides), 2):
            leads, margins = (values[..., one] - values[..., other] for values in (returns, points))
            outcomes = np.sign(np.where(leads, leads, margins))
            side.ahead[other] += int((outcomes > 0).sum())
            side.duels[other] += Tally.of((outcomes + 1) / 2)
            side.leads[other] += Tally.of(leads / 2)
            if luck is not None:
                side.luck_free_duels[other] += Tally.of((outcomes[: len(luck)] + 1) / 2 - luck[..., one, other])


def _luck_by_sides(luck: Luck, seats: list[int]) -> np.ndarray:
    """(games, sides, sides): each side's luck in ending ahead of each other, and on the diagonal in winning."""
    table, sides = np.zeros((luck.games, len(seats), len(seats))), np.arange(len(seats))
    table[:, sides, sides] = in_winning = luck.in_shares(seats)
    for one, other in itertools.combinations(sides, 2):
        ahead = luck.in_shares([seats[one], seats[other]]) if len(seats) > 2 else in_winning
        table[:, [one, other], [other, one]] = ahead
    return table
