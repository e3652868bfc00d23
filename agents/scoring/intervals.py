"""95% intervals, from counts."""

import math
from collections.abc import Mapping

from scipy import special

_UPPER = 0.975


def mean_with_interval(counts: Mapping[float, int]) -> tuple[float, tuple[float, float] | None]:
    """The mean, and Student's interval around it. A single game has no interval."""
    games = sum(counts.values())
    mean = sum(value * count for value, count in counts.items()) / games
    if games < 2:
        return mean, None
    variance = sum((value - mean) ** 2 * count for value, count in counts.items()) / (games - 1)
    margin = float(special.stdtrit(games - 1, _UPPER)) * math.sqrt(variance / games)
    return mean, (mean - margin, mean + margin)


def share_interval(share: float, games: int) -> tuple[float, float]:
    """Wilson's interval, which stays valid at 0 and 100%. With ties it is slightly too wide."""
    spread = float(special.ndtri(_UPPER)) ** 2 / games
    centre, margin = share + spread / 2, math.sqrt(spread * (share * (1 - share) + spread / 4))
    return min(share, max(0.0, (centre - margin) / (1 + spread))), max(
        share, min(1.0, (centre + margin) / (1 + spread))
    )
