"""Statistics over seeds, for the few that a study can afford."""

import numpy as np
from scipy import stats

_RESAMPLES = 10_000


def interquartile_mean(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """The mean without the best and the worst quarter."""
    return stats.trim_mean(values, 0.25, axis=axis)


def bootstrap_interval(values: np.ndarray) -> tuple[float, float] | None:
    """The 95% percentile interval of the interquartile mean. One run gives none."""
    if len(values) < 2:
        return None
    rng = np.random.default_rng(0)
    result = stats.bootstrap([values], interquartile_mean, n_resamples=_RESAMPLES, method="percentile", rng=rng)
    low, high = result.confidence_interval
    return float(low), float(high)


def chance_of_beating(values: np.ndarray, others: np.ndarray) -> float:
    """The chance that a run of one setting outscores a run of the other. A tie counts half."""
    return float(stats.mannwhitneyu(values, others).statistic) / (len(values) * len(others))
