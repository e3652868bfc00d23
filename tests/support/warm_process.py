"""Imported once by the process that the tests' trainers are forked from."""

from support import learner_for, tiny_config

import agents.training.launch  # noqa: F401
from agents.training.curves import CurveWriter

CurveWriter(None, learner_for(tiny_config()).game, games=1).baseline_results()  # They are cached.
