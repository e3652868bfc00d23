"""Imported once by the process that the tests' trainers are forked from."""

from support import tiny_config, trainer_for

import agents.training  # noqa: F401
from agents.run_log import RunLog

RunLog(None, trainer_for(tiny_config()).game, games=1).baseline_results  # noqa: B018 (they are cached)
