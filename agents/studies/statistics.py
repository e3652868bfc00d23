"""Statistics over seeds, for the few that a study can afford."""

import numpy as np
from scipy import stats

_RESAMPLES = 10_000


def interquartile_mean(values: np.ndarray) -> np.ndarray:
    """The mean without the best and the worst quarter, along the last axis."""
    return stats.trim_mean(values, 0.25, axis=-1)


def bootstrap_interval(values: np.ndarray) -> tuple[float, float] | None:
    """The 95% percentile interval of the interquartile mean. One run gives none."""
    if len(values) < 2:
        return None
    low, high = np.percentile(
        interquartile_mean(np.random.default_rng(0).choice(values, (_RESAMPLES, len(values)))), [2.5, 97.5]
    )
    return float(low), float(high)


def chance_of_beating(values: np.ndarray, others: np.ndarray) -> float:
    """That a run of one setting scores above a run of the other, with a tie counting half."""
    return float((np.sign(values[:, np.newaxis] - others).mean() + 1) / 2)
