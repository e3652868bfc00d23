"""Times a vector env's `step`. As a program, it answers each line of [id, keywords] with the steps a second."""

import functools
import json
import sys
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

GAMES, _STEPS = 1024, 300


def vector(env_id: str, **keywords: Any) -> Callable[[], float]:
    envs = gymnasium.make_vec(env_id, num_envs=GAMES, **keywords)
    rng, (_, info), batches = np.random.default_rng(0), envs.reset(seed=0), []
    for _ in range(_STEPS):
        batches.append((rng.random(info["action_mask"].shape) * info["action_mask"]).argmax(axis=1))
        info = envs.step(batches[-1])[-1]

    def measure() -> float:
        envs.reset(seed=0)
        started = time.perf_counter()
        for actions in batches:
            envs.step(actions)
        return GAMES * _STEPS / (time.perf_counter() - started)

    return measure


@functools.cache
def _asked_for(line: str) -> Callable[[], float]:
    env_id, keywords = json.loads(line)
    return vector(env_id, **keywords)


if __name__ == "__main__":
    for line in sys.stdin:
        print(_asked_for(line)(), flush=True)
