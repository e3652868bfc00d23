"""Imported once by the process that the tests' trainers are forked from."""

import pytest
from support import tiny_config, trainer_for
from support.runs import shorten_evaluations

from agents.config.sections import EvaluationConfig
from agents.training.evaluations import Evaluator

shorten_evaluations(pytest.MonkeyPatch())
for algo in ("ppo", "dqn"):
    trainer = trainer_for(tiny_config(algo))
    trainer.advance()  # Loads the kernels, and all that torch imports for an optimiser.
Evaluator(trainer.game, EvaluationConfig()).baseline_results()  # They are cached.
