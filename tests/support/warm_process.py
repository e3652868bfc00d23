"""Imported once by the process that the tests' trainers are forked from."""

from support import tiny_config, trainer_for

from agents.training.evaluations import Evaluator

Evaluator(trainer_for(tiny_config()).game, games=1).baseline_results()  # They are cached.
