"""Statistics over seeds, for the few that a study can afford."""

import numpy as np
from scipy import stats

from agents.scoring.intervals import Tally


def interquartile_mean(values: np.ndarray) -> np.ndarray:
    """The mean without the best and the worst quarter, along the last axis."""
    return stats.trim_mean(values, 0.25, axis=-1)


def mean_interval(values: np.ndarray) -> tuple[float, float] | None:
    """Student's 95% interval of the mean, which assumes normally distributed runs. One run gives none."""
    return Tally.of(values).mean_interval()


def chance_of_beating(values: np.ndarray, others: np.ndarray) -> float:
    """The chance that a run of one setting outscores a run of the other. A tie counts half."""
    return float((np.sign(values[:, np.newaxis] - others).mean() + 1) / 2)
