"""Lookaheads that train themselves in a moment, and ones with random weights."""

import contextlib
from unittest import mock

import numpy as np

TINY = {"total_steps": 640, "env.num_envs": 16, "network.width": 8, "lookahead.batch_size": 16, "lookahead.leads": 2}


@contextlib.contextmanager
def quickly():
    from agents.config.reading import read_overrides
    from agents.lookup import lookaheads

    lookaheads._recipe.cache_clear()
    with mock.patch.object(lookaheads, "read_overrides", lambda changes: read_overrides(changes | TINY)):
        yield
    lookaheads._recipe.cache_clear()


def train_quickly(game, watch):
    """For a child process, which has none of the test's patches."""
    from agents.lookup.lookaheads import lookahead_for

    with quickly():
        return lookahead_for(game, watch)


def random_lookahead(game, deviation=0.3):
    """One whose values are far off, and not even monotone in the points."""
    from agents.lookahead.agent import stored_lookahead, stored_shapes
    from agents.training.plan import plan_new_run

    config, rng = plan_new_run("lookahead", TINY | {"env.players": 2}).config, np.random.default_rng(0)
    weights = {name: rng.normal(0, deviation, shape) for name, shape in stored_shapes(config, game).items()}
    return stored_lookahead(weights, config, game)
