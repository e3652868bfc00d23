"""An arena's results: each pair's games, and the ratings and cycles that follow from them."""

import graphlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import optimize, special

from agents.scoring.intervals import share_interval
from agents.system.console import as_html

_MEAN_RATING, _ELO_SCALE = 1500, 400 / np.log(10)
_MOST_CYCLES = 5


@dataclass(frozen=True)
class Pair:
    """The games in which two agents met, counted from the side of `a`. At a larger table, a win is to end ahead."""

    a: str
    b: str
    wins: int
    ties: int
    losses: int

    @property
    def games(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def share(self) -> float:
        return (self.wins + self.ties / 2) / self.games

    @property
    def ci95(self) -> tuple[float, float]:
        return share_interval(self.share, self.games)


@dataclass(frozen=True)
class Standings:
    pairs: list[Pair]
    shares: dict[str, float] = field(default_factory=dict)  # Of the wins, over all the seats that an entrant took.
    failed: dict[str, str] = field(default_factory=dict)  # Why each failed entrant failed.
    seats_taken: dict[str, int] = field(default_factory=dict, repr=False)
    forfeits: dict[str, int] = field(default_factory=dict, repr=False)  # Games lost by an illegal move.

    @property
    def ratings(self) -> dict[str, float]:
        """Bradley-Terry strengths on the Elo scale, best first."""
        return {name: round(rating, 1) for name, (rating, _) in self._fit.items()}

    @property
    def ratings_ci95(self) -> dict[str, tuple[float, float]]:
        return {name: (rating - margin, rating + margin) for name, (rating, margin) in self._fit.items()}

    @property
    def cycles(self) -> list[list[str]]:
        """Circles in which each beats the next, and the last the first, beyond their intervals. Ratings hide them."""
        beaten_by: dict[str, list[str]] = {name: [] for name in self._fit}
        for pair in self.pairs:
            if pair.a != pair.b and not pair.ci95[0] <= 0.5 <= pair.ci95[1]:
                loser, winner = (pair.b, pair.a) if pair.share > 0.5 else (pair.a, pair.b)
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
        """Each rating with its 95% margin. One tie is added to each pair, to keep them finite."""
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
        # Pairs share their luck, so their errors are taken to add up in full.
        margins = special.ndtri(0.975) * _ELO_SCALE * np.abs(slopes) @ np.sqrt(shares * (1 - shares) / games)
        elo = _MEAN_RATING + _ELO_SCALE * (strengths - strengths.mean())
        return {names[index]: (float(elo[index]), float(margins[index])) for index in np.argsort(-elo, kind="stable")}

    def _repr_html_(self) -> str:
        rows = [
            [name, f"{rating:.0f} ±{margin:.0f}", f"{self.shares[name]:.1%}"]
            for name, (rating, margin) in self._fit.items()
        ]
        rows += ([name, "", cause] for name, cause in self.failed.items())
        return as_html(["agent", "rating", "share of wins"], rows)
