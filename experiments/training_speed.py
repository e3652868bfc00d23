"""Our trainers' steps a second, beside stock MaskablePPO on eight single envs, all on one thread."""

import time
from collections.abc import Callable

import torch

from agents.learning.learner import Learner
from agents.runs.custom_code import CustomCode
from agents.training.plan import plan_new_run
from experiments.measuring import compare_speeds
from experiments.stock import stock_model

_OUR_STEPS = 120_000


def stock() -> Callable[[], float]:
    model = stock_model("General-v0", seed=0)

    def measure() -> float:
        started = time.perf_counter()
        model.learn(1)  # One whole rollout and its update.
        return model.num_timesteps / (time.perf_counter() - started)

    return measure


def ours(config: str) -> Callable[[], float]:
    plan = plan_new_run(config, (), CustomCode())
    learner = Learner(plan.config, plan.custom, plan.opponent)

    def measure() -> float:
        steps, seconds = learner.steps, learner.seconds
        while learner.steps < steps + _OUR_STEPS:
            learner.advance()
        return (learner.steps - steps) / (learner.seconds - seconds)

    return measure


def main() -> None:
    torch.set_num_threads(1)
    compare_speeds({"stock MaskablePPO": stock(), "quickstart": ours("quickstart"), "dqn": ours("dqn")}, rounds=3)


if __name__ == "__main__":
    main()
