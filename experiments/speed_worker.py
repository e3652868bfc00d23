"""One version's side of `experiments.training_speed`. It answers each line of settings with its steps a second."""

import functools
import json
import sys
from typing import Any

import torch

if sys.argv[1:] == ["release"]:
    from agents.learning.parts import Parts as CustomCode
    from agents.learning.trainer import Trainer as Learner
    from agents.run_plans import plan_new_run
else:
    from agents.learning.learner import Learner
    from agents.runs.custom_code import CustomCode
    from agents.training.plan import plan_new_run

_STEPS = 100_000


@functools.cache
def learner_for(config: str, *overrides: str) -> Any:
    return Learner(plan_new_run(config, overrides, CustomCode()).config, CustomCode(), None)


def main() -> None:
    for line in sys.stdin:
        learner = learner_for(*json.loads(line))
        torch.set_num_threads(learner.config.threads)
        steps, seconds = learner.steps, learner.seconds
        while learner.steps < steps + _STEPS:
            learner.advance()
        print((learner.steps - steps) / (learner.seconds - seconds), flush=True)


if __name__ == "__main__":
    main()
