"""How a run is shared among processes, each of which has an equal part of the games and of every minibatch."""

import numpy as np
from loky import cpu_count

from agents.config.schema import OUR_ALGORITHMS, Config
from general_env.machine import usable_memory

_STEPS_WORTH_A_PROCESS = 1_000_000  # Starting one takes a few seconds.
BYTES_A_PROCESS = 6 * 10**8  # With torch and Numba loaded.
_ROWS_A_PROCESS = {"mlp": 500, "graph": 128}  # Of a minibatch. With fewer, the optimiser's step would outweigh them.


def helpful_threads(config: Config) -> int:
    """What `threads: auto` means: the cores that there are, up to the number that speeds this run up."""
    if config.total_steps < _STEPS_WORTH_A_PROCESS or config.algo not in OUR_ALGORITHMS:
        return 1
    useful = (config.shape.batch_size or 0) // _ROWS_A_PROCESS[config.network.kind]
    return most_equal_shares(config, max(min(cpu_count(), useful, usable_memory() // BYTES_A_PROCESS), 1))


def most_equal_shares(config: Config, limit: int) -> int:
    return next(count for count in range(limit, 0, -1) if can_share(config, count))


def can_share(config: Config, processes: int) -> bool:
    games, left_over = divmod(config.env.num_envs, processes)
    batch_size = getattr(config.settings, "batch_size", 0)
    splits_evenly = not left_over and not (isinstance(batch_size, int) and batch_size % processes)
    return splits_evenly and games >= len(config.env.mix)


def share_of(config: Config, rank: int, processes: int) -> Config:
    """One process's part, as the config of a run of its own. The first has the run's seed."""
    if processes == 1:
        return config
    env, settings = config.env.model_copy(update={"num_envs": config.env.num_envs // processes}), config.settings
    if isinstance(batch_size := getattr(settings, "batch_size", None), int):
        settings = settings.model_copy(update={"batch_size": batch_size // processes})
    seed = int(np.random.default_rng([config.seed, 3, rank]).integers(2**32)) if rank else config.seed
    return config.model_copy(update={"env": env, "settings": settings, "seed": seed})
