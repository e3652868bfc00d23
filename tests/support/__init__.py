import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np

ROOT = Path(__file__).parents[2]
DICE_GAMES = ["General-v0", "Wuerfelpoker-v0"]


def tiny_config(algo="ppo", **changes):
    """Two throws a turn keep the exact evaluation at the end short."""
    env = {"num_envs": 32, "rules": {"rolls": 2}} | changes.pop("env", {})
    settings = {"rollout_steps": 4, "batch_size": 64} if algo == "ppo" else {"replay_steps": 8, "batch_size": 32}
    config = {
        "algo": algo,
        "env": env,
        algo: settings,
        "total_steps": 1280,
        "checkpoint_steps": 256,
        "log_steps": 128,
        "evaluation": {"steps": 640, "games": 10},
        "network": {"width": 16, "depth": 1},
    }
    return config | changes


def trainer_for(config):
    from agents.training.building import make_trainer
    from agents.training.plan import plan_new_run

    return make_trainer(plan_new_run(config))


def next_rollout(trainer):
    """The rollout that the trainer would learn from next. Nothing is learned from it."""
    rollouts = []
    with mock.patch.object(type(trainer.algorithm), "update", rollouts.append):
        trainer.advance()
    return rollouts.pop()


def scramble(network, deviation=0.3):
    """A new network's outputs and values are near 0, which would hide a wrong term."""
    for parameter in network.parameters():
        parameter.data.normal_(std=deviation)
    return network


def python(*words, **environment):
    environment = os.environ | environment
    return subprocess.run(
        [sys.executable, *map(str, words)], capture_output=True, text=True, env=environment, timeout=240
    )


def random_legal(mask, rng):
    return (rng.random(np.shape(mask)) * mask).argmax(axis=-1)


def card(*open_boxes, **points):
    """A scorecard with these boxes open, and 0 or the given points in the others."""
    from general_env import BOXES

    return [-1 if box in open_boxes else points.get(box, 0) for box in BOXES]


def weights(folder):
    return (Path(folder) / "model.safetensors").read_bytes()


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def board(folder):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    return EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()


def curve(folder, tag):
    return [(event.step, event.value) for event in board(folder).Scalars(tag)]
