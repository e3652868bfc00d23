"""Stable-Baselines3's policies as our networks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.utils import FloatSchedule
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn

from agents.config.sections import OptimizerConfig
from agents.learning.algorithm import Algorithm
from agents.nets.categorical import Statistics, masked
from agents.nets.network import Choice, Network
from general_env.errors import UserError, quoted
from general_env.plugins import blamed


class PolicyNetwork(Network):
    """A policy with its own layers and optimiser. It has one value, which is 0 if it gives Q-values."""

    has_modes = True

    def __init__(self, policy: BasePolicy) -> None:
        super().__init__()
        self.policy: Any = policy
        self.has_q_values = isinstance(policy, DQNPolicy | QRDQNPolicy)

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        policy = self.policy
        if not self.has_q_values:
            logits = policy.get_distribution(observations).distribution.logits
            return masked(logits, masks), policy.predict_values(observations)
        outputs = (
            policy.q_net(observations) if isinstance(policy, DQNPolicy) else policy.quantile_net(observations).mean(1)
        )
        return masked(outputs, masks), torch.zeros_like(outputs[:, :1])

    def sample(self, observations: Tensor, masks: Tensor, rng: np.random.Generator) -> Choice:
        """Through the policy's own method, which a subclass may have changed. So is `evaluate`."""
        actions, values, log_probs = self.policy(observations, action_masks=masks.cpu().numpy())
        return Choice(actions, log_probs, values.reshape(-1, 1))

    def evaluate(self, observations: Tensor, masks: Tensor, actions: Tensor) -> tuple[Statistics, Tensor]:
        values, log_probs, entropies = self.policy.evaluate_actions(observations, actions, masks.float())
        entropies = -log_probs if entropies is None else entropies
        return Statistics(log_probs, entropies, torch.zeros_like(log_probs)), values.reshape(-1, 1)

    def as_input(self, observations: Any) -> Any:
        return self.policy.obs_to_tensor(observations)[0]  # It may be a dict.

    def make_optimizer(self, config: OptimizerConfig) -> torch.optim.Optimizer:
        return self.policy.optimizer

    def saved_as(self, name: str) -> nn.Module:
        return self.policy


@dataclass(frozen=True)
class UsersPolicy:
    """A policy class as a part of a run."""

    kind: Any

    def network_for(self, algorithm: Algorithm) -> PolicyNetwork:
        base = DQNPolicy if algorithm.learns_q_values else MaskableActorCriticPolicy
        if not (isinstance(self.kind, type) and issubclass(self.kind, base)):
            algo = algorithm.config.algo
            raise UserError(f"for {algo}, policy must be a subclass of {base.__name__}, not {quoted(self.kind)}")
        rate = FloatSchedule(algorithm.config.optimizer.learning_rate)
        try:
            return PolicyNetwork(self.kind(algorithm.encoder.space, spaces.Discrete(algorithm.game.n_actions), rate))
        except Exception as error:
            raise blamed("the policy cannot be built", error) from error
