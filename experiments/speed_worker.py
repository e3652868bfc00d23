"""One version's side of `experiments.training_speed`. It answers each line of settings with its steps a second."""

import functools
import json
import sys
from typing import Any

import torch

from agents.system.user_code import run_file
from agents.training import launch, plan

_SECONDS = 1.5


@functools.cache
def trainer_for(config: str, *overrides: str) -> Any:
    if sys.argv[1] == "today":
        return launch.make_trainer(plan.plan_new_run(config, overrides))
    trainer = launch._learner(plan.plan_new_run(config, overrides, plan.CustomCode()))  # type: ignore[attr-defined]
    trainer.model.begin()
    return trainer


def main() -> None:
    run_file(sys.argv[2])
    for line in sys.stdin:
        trainer = trainer_for(*json.loads(line))
        torch.set_num_threads(trainer.config.threads)
        steps, seconds = trainer.steps, trainer.seconds
        while trainer.seconds < seconds + _SECONDS:
            trainer.advance()
        print((trainer.steps - steps) / (trainer.seconds - seconds), flush=True)


if __name__ == "__main__":
    main()
