"""Imported once by the process that the tests' trainers are forked from."""

from support import tiny_config

from agents.learning.parts import Parts
from agents.learning.trainer import Trainer
from agents.run_log import RunLog
from agents.run_plans import plan_new_run

plan = plan_new_run(tiny_config(), (), Parts())
RunLog(None, Trainer(plan.config, plan.parts, None).game, games=1).baseline_results  # noqa: B018 (they are cached)
