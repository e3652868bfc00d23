"""A user's features, wrapper, policies and callback, for --code.

Versions of Python print an f-string with quotes inside it differently, so a digest of this file must not rest on that.
"""

import numpy as np
from gymnasium.wrappers.vector import TransformReward
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.dqn.policies import DQNPolicy
from tallies import faces_of

from agents.plugins import register

NAMES = {"group": "own", "curve": "steps_seen", "features": "tallies"}


def tallies(observation, game):
    return np.hstack(
        [faces_of(observation["dice"]), observation["roll"] / game.rules.rolls, observation["scorecard"] < 0]
    )


class Slim(MaskableActorCriticPolicy):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, net_arch=[4, 4], **kwargs)


class SlimQ(DQNPolicy):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, net_arch=[8], **kwargs)


class StepsSeen(BaseCallback):
    def _on_step(self):
        self.logger.record(f"{NAMES['group']}/{NAMES['curve']}", self.num_timesteps)
        return True

    def __str__(self):
        return f"""the curve "{NAMES["curve"]}" in the group '{NAMES["group"]}'."""


register("features", f"{NAMES['features']}", tallies)
register("wrapper", "root", lambda envs: TransformReward(envs, np.sqrt))
register("policy", "slim", Slim)
register("policy", "slim-q", SlimQ)
register("callback", "steps-seen", StepsSeen)
