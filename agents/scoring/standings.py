"""An arena's results: each pair's games, and the ratings and cycles that follow from them."""

import graphlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

from agents.scoring.intervals import Interval, Tally, share_interval
from agents.system.console import as_html

_MEAN_RATING, _ELO_SCALE = 1500, 400 / np.log(10)
_MOST_CYCLES = 5
MOST_PAIRS_LISTED = 28  # Those of eight entrants.


@dataclass(frozen=True)
class Pair:
    """The games in which two agents met, counted from the side of `a`. At a larger table, a win is to end ahead."""

    a: str
    b: str
    wins: int
    ties: int
    losses: int
    by_deal: Tally | None = field(default=None, repr=False)  # The same results. Left out, the games are independent.
    stakes: Tally | None = field(default=None, repr=False)  # In a game for stakes: half of a's lead over b.
    luck_free: Tally = field(default=Tally(), repr=False)  # The results without the dice's luck, if that is known.

    @property
    def games(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def share(self) -> float:
        return (self.wins + self.ties / 2) / self.games

    @property
    def ci95(self) -> Interval:
        return self.by_deal.share_interval() if self.by_deal else share_interval(self.share, self.games)

    @property
    def share_luck_free(self) -> float | None:
        return self.luck_free.mean_if_any

    @property
    def share_luck_free_ci95(self) -> Interval | None:
        return self.luck_free.mean_interval()

    @property
    def winnings(self) -> float | None:
        """In a game for stakes: what `a` wins from `b` in a game."""
        return self.stakes.mean if self.stakes else None

    @property
    def winnings_ci95(self) -> Interval | None:
        return self.stakes.mean_interval() if self.stakes else None

    @property
    def clear_lead(self) -> int:
        """1 if `a` is the stronger beyond the interval, -1 if `b` is, and else 0."""
        (low, high), even = (self.winnings_ci95 or (0, 0), 0) if self.stakes else (self.ci95, 0.5)
        return (low > even) - (high < even)


@dataclass(frozen=True)
class Standings:
    pairs: list[Pair]
    shares: dict[str, float] = field(default_factory=dict)  # Of the wins, over all the seats that an entrant took.
    failed: dict[str, str] = field(default_factory=dict)  # Why each failed entrant failed.
    shares_ci95: dict[str, Interval] = field(default_factory=dict, repr=False)
    forfeits: dict[str, int] = field(default_factory=dict, repr=False)  # Games lost by an illegal move.
    winnings: dict[str, list[Tally]] = field(default_factory=dict, repr=False)  # For stakes: from each seat it took.
    luck_free: dict[str, Tally] = field(default_factory=dict, repr=False)  # The `shares`, without the dice's luck.

    @property
    def ratings(self) -> dict[str, float]:
        """Bradley-Terry strengths on the Elo scale or, in a game for stakes, the mean winnings. The best is first."""
        return {name: round(rating, 4 if self.winnings else 1) for name, (rating, _) in self._fit.items()}

    def written(self, rating: float) -> str:
        return f"{rating:+.3f}" if self.winnings else f"{rating:.0f}"

    @property
    def ratings_ci95(self) -> dict[str, tuple[float, float]]:
        return {name: (rating - margin, rating + margin) for name, (rating, margin) in self._fit.items()}

    @property
    def cycles(self) -> list[list[str]]:
        """Circles in which each beats the next, and the last the first, beyond their intervals. Ratings hide them."""
        beaten_by: dict[str, list[str]] = {name: [] for name in self._fit}
        for pair in self.pairs:
            if pair.a != pair.b and pair.clear_lead:
                loser, winner = (pair.b, pair.a) if pair.clear_lead > 0 else (pair.a, pair.b)
                beaten_by[loser].append(winner)
        cycles: list[list[str]] = []
        for _ in range(_MOST_CYCLES):
            try:
                graphlib.TopologicalSorter(beaten_by).prepare()
            except graphlib.CycleError as found:
                cycles.append(cycle := found.args[1][:-1])
                beaten_by[cycle[1]].remove(cycle[0])
        return cycles

    @cached_property
    def _fit(self) -> dict[str, tuple[float, float]]:
        """Each rating with its 95% margin, best first. Tables share their luck, so their errors add up in full."""
        found = self._mean_winnings() if self.winnings else self._bradley_terry()
        return dict(sorted(found.items(), key=lambda item: -round(item[1][0], 6)))

    def _mean_winnings(self) -> dict[str, tuple[float, float]]:
        return {
            name: (
                np.mean([t.mean for t in tallies]).item(),
                np.mean([_margin(t.mean_interval()) for t in tallies]).item(),
            )
            for name, tallies in self.winnings.items()
        }

    def _bradley_terry(self) -> dict[str, tuple[float, float]]:
        """One tie is added to each pair, to keep the ratings finite."""
        from scipy import optimize  # Only now, since it is slow to import, and only an arena needs it.

        if not (names := list(dict.fromkeys(name for pair in self.pairs for name in (pair.a, pair.b)))):
            return {}
        sides = np.array([[(name == pair.a) - (name == pair.b) for name in names] for pair in self.pairs])
        games = np.array([pair.games for pair in self.pairs])
        shares, weights = (games * [pair.share for pair in self.pairs] + 0.5) / (games + 1), games / games.max()

        def loss(strengths: np.ndarray) -> tuple[float, np.ndarray]:
            gaps = sides @ strengths
            return float(weights @ (np.logaddexp(0, gaps) - shares * gaps)), sides.T @ (
                weights * (special.expit(gaps) - shares)
            )

        strengths = optimize.minimize(loss, np.zeros(len(names)), jac=True, tol=1e-9).x
        expected = special.expit(sides @ strengths)
        # How the ratings move with each pair's share, and how far each share may be off.
        slopes = (
            np.linalg.pinv(sides.T * (weights * expected * (1 - expected)) @ sides, hermitian=True, rcond=1e-12)
            @ sides.T
            * weights
        )
        margins = _ELO_SCALE * np.abs(slopes) @ [_margin(pair.ci95) for pair in self.pairs]
        elo = _MEAN_RATING + _ELO_SCALE * (strengths - strengths.mean())
        return {name: (float(elo[index]), float(margins[index])) for index, name in enumerate(names)}

    def _repr_html_(self) -> str:
        rows = [
            [name, f"{self.written(rating)} ±{self.written(margin).lstrip('+')}", f"{self.shares[name]:.1%}"]
            for name, (rating, margin) in self._fit.items()
        ]
        rows += ([name, "", cause] for name, cause in self.failed.items())
        return as_html(["agent", "rating", "share of wins"], rows)


def _margin(interval: Interval | None) -> float:
    return np.inf if interval is None else (interval[1] - interval[0]) / 2
