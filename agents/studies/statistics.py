"""Statistics over seeds, for the few that a study can afford."""

import numpy as np
from scipy import stats


def interquartile_mean(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """The mean without the best and the worst quarter."""
    return stats.trim_mean(values, 0.25, axis=axis)


def mean_interval(values: np.ndarray) -> tuple[float, float] | None:
    """Student's 95% interval of the mean, which holds for any number of normally distributed runs but one."""
    if len(values) < 2:
        return None
    margin = stats.t.ppf(0.975, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
    return float(values.mean() - margin), float(values.mean() + margin)


def chance_of_beating(values: np.ndarray, others: np.ndarray) -> float:
    """The chance that a run of one setting outscores a run of the other. A tie counts half."""
    return float(stats.mannwhitneyu(values, others).statistic) / (len(values) * len(others))
