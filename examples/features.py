"""An idea: would it help the network to be told the longest run of faces, and how many dice match?"""

import numpy as np

from agents.plugins import register


def with_runs(observation, game):
    shown = (observation["dice"][:, :, None] == np.arange(1, 7)).sum(axis=1)
    run = longest = np.zeros(len(shown))
    for face in range(6):
        run = (run + 1) * (shown[:, face] > 0)
        longest = np.maximum(longest, run)
    counts = np.arange(2, 6)
    return np.hstack([game.features(observation), longest[:, None] >= counts, shown.max(axis=1)[:, None] >= counts])


register("features", "with-runs", with_runs)
