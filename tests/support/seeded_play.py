"""The `play` command with seeded dice. As a script it takes the seed, and then the command's own words."""

import functools
import sys

import numpy as np

from agents import play
from agents.system.cli import run
from agents.table import roster
from agents.table.host import Host


def seeded_host(seed):
    return functools.partial(Host, rng=np.random.default_rng(seed))


if __name__ == "__main__":
    roster._STRENGTH_GAMES = 10
    play.Host = seeded_host(int(sys.argv[1]))
    run(play.main, sys.argv[2:])
