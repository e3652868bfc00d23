"""Imported once by the process that entrants are forked from. It loads what each of them would otherwise wait for."""

import gc

import numpy as np

import agents.lookup.isolation  # noqa: F401
from general_env import make_game
from general_env.agent import RandomAgent, ask
from general_env.observations import sample_view

_game = make_game("General-v0")
_view = sample_view(_game)
ask(RandomAgent(_game), _view, _game.mask(_view), np.random.default_rng(0))
gc.freeze()  # A search for garbage would copy every page that the children share.
