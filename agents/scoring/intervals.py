"""95% intervals of means and of shares of wins, from results that come in groups."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

Interval = tuple[float, float]

_UPPER = 0.975
_Z_SQUARED = float(special.ndtri(_UPPER)) ** 2


@dataclass(frozen=True)
class Tally:
    """Running sums of results. The games of one deal share their luck, so together they count as one sample."""

    samples: int = 0
    games: int = 0
    total: float = 0.0
    # Over the samples, each of which has `n` games with the sum `t`:
    sum_of_tt: float = 0.0
    sum_of_tn: float = 0.0
    sum_of_nn: int = 0

    @classmethod
    def of(cls, results: np.ndarray) -> "Tally":
        """From (samples, games of each) results, or from a row of independent ones."""
        results = np.asarray(results, float).reshape(len(results), -1)
        sums, (samples, each) = results.sum(axis=1), results.shape
        total = float(sums.sum())
        return cls(samples, results.size, total, float(sums @ sums), each * total, samples * each**2)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(own + added for own, added in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def mean(self) -> float:
        return self.total / self.games

    @property
    def mean_if_any(self) -> float | None:
        return self.mean if self.games else None

    def mean_interval(self) -> Interval | None:
        """Student's interval, with a cluster-robust variance. A single sample has none."""
        if self.samples < 2:
            return None
        deviation = math.sqrt(self._squares_about(self.mean) * self.samples / (self.samples - 1)) / self.games
        margin = float(special.stdtrit(self.samples - 1, _UPPER)) * deviation
        return self.mean - margin, self.mean + margin

    def share_interval(self) -> Interval:
        """For results from 0 to 1: Wilson's interval, at as many independent games as would vary as much.

        As in Agresti and Coull (1998), about two won and two lost samples are added for that, so that a few equal
        results do not pass for certainty.
        """
        padded = self.samples + _Z_SQUARED
        centre = (self.mean * self.samples + _Z_SQUARED / 2) / padded
        squares = self._squares_about(centre) * (self.samples / self.games) ** 2
        variance = (squares + _Z_SQUARED / 2 * (centre**2 + (1 - centre) ** 2)) / padded
        return share_interval(self.mean, self.samples * centre * (1 - centre) / variance)

    def _squares_about(self, centre: float) -> float:
        return max(self.sum_of_tt - 2 * centre * self.sum_of_tn + centre**2 * self.sum_of_nn, 0.0)


def share_interval(share: float, games: float) -> Interval:
    """Wilson's interval for independent games, which stays valid at 0 and 100%. With ties it is slightly too wide."""
    spread = _Z_SQUARED / games
    centre, margin = share + spread / 2, math.sqrt(spread * (share * (1 - share) + spread / 4))
    low, high = (centre - margin) / (1 + spread), (centre + margin) / (1 + spread)
    return min(share, max(0.0, low)), max(share, min(1.0, high))
