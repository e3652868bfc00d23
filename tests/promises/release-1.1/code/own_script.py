"""A user's script, which registers its own features and learning rule.

python own_script.py train CONFIG OUT    trains, and stops midway
python own_script.py sweep STUDY OUT     runs a study
"""

import sys

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from agents.plugins import LearningRule, register
from agents.sweep import sweep
from agents.train import train


def with_sum(observation, game):
    return np.hstack([game.features(observation), observation["dice"].sum(axis=1, keepdims=True) / 30])


class Reinforce(LearningRule):
    class Settings(LearningRule.Settings):
        value_weight: float = 0.5

    def setup(self):
        self.updates = 0

    def update(self, rollout):
        advantages = rollout.advantages(gae_lambda=1)
        outputs, values = self.network(rollout.observations, rollout.masks)
        taken = outputs.log_softmax(1).gather(1, rollout.actions[:, None])[:, 0]
        errors = values - rollout.values - advantages
        self.descend((self.settings.value_weight * errors**2 - taken * advantages).mean())
        self.record("found/updates", self.updates)
        self.updates += 1
        self.record("left/updates", self.updates)


class StopMidway(BaseCallback):
    def _on_step(self):
        return self.num_timesteps < 256


if __name__ == "__main__":
    register("features", "with-sum", with_sum)
    register("algo", "reinforce", Reinforce)
    match sys.argv[1:]:
        case ["train", config, out]:
            train(config, out=out, callback=StopMidway())
        case ["sweep", study, out]:
            sweep(study, out=out)
