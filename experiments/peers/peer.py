"""What the peers share: how they are trained and scored, and the parts of ours that the tuned ones are given."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from gymnasium.spaces import flatdim
from stable_baselines3.common.vec_env import VecEnvWrapper

from agents.config.encoding import encoder_of
from agents.config.parts import NO_PARTS
from agents.config.schema import Config
from agents.interop.sb3.vec_env import GameVecEnv
from agents.learning.envs import BatchEnv, vector_env_of
from agents.logger import RunLogger
from agents.nets.mlp import MLP
from general_env.agent import Agent

_EVALUATIONS = 25


class Peer(Protocol):
    agent: Agent

    def advance(self, remaining: float) -> int:
        """Learn from one rollout, and return the steps so far. `remaining` falls from 1 to 0 over the run."""


def train_for(seconds: float, peer: Peer, log: RunLogger) -> None:
    """The schedules follow the clock, which stops for the evaluations."""
    used, evaluations = 0.0, 0
    while used < seconds:
        started = time.perf_counter()
        steps = peer.advance(1 - used / seconds)
        used += time.perf_counter() - started
        if (due := int(_EVALUATIONS * used / seconds)) > evaluations:
            evaluations = due
            log.evaluate(steps, peer.agent, final=used >= seconds)


@dataclass(frozen=True)
class Tuning:
    """What trials.yaml varies. As in our trainer, the learning rate and the entropy's weight fall linearly."""

    optimizer: str
    learning_rate: float
    gae_lambda: float
    entropy: float
    rollout_steps: int
    our_heads: bool  # Our grouped outputs and scaled value, in place of plain ones.
    own: dict[str, Any]  # Further settings, under the trainer's own names.


class Games(VecEnvWrapper):
    """Our batched env by its quickest path, with our features, exploring starts and reward scale."""

    def __init__(self, config: Config, tuning: Tuning) -> None:
        """A rollout holds as many samples as ours, so longer ones take fewer games."""
        self.game, self.encoder = (game := config.env.game()), encoder_of(config, NO_PARTS, game)
        core = vector_env_of(game, config.steps_per_update // tuning.rollout_steps, None, config.env.exploring_starts)
        self._games = GameVecEnv(BatchEnv(core, self.encoder), self.encoder.space)
        self._shape = config.network.model_copy(
            update=dict.fromkeys(["group_actions", "scale_value"], tuning.our_heads)
        )
        super().__init__(self._games)

    def network(self) -> MLP:
        return MLP(flatdim(self.encoder.space), self.game, self._shape)

    def reset(self) -> Any:
        return self._games.reset()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions.astype(np.int64)

    def step_wait(self) -> Any:
        step = self._games.batch.step(self._actions)
        rewards = self.game.reward_scale * step.rewards[:, 0]
        return self._games.batch.observations, rewards, step.terminated, [{}] * self.num_envs


def optimizer_named(name: str) -> Callable[..., torch.optim.Optimizer]:
    """Adam, or HeavyBall's Muon, which is PufferLib's default."""
    if name == "adam":
        return torch.optim.Adam
    import heavyball

    heavyball.utils.compile_mode = None  # As PufferLib has it by default.
    return heavyball.ForeachMuon
