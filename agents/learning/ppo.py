"""sb3-contrib's `MaskablePPO` with our own policy, optimiser, schedules and advantages (for self-play too)."""

from typing import Any

import numpy as np
import torch
from gymnasium.spaces import flatdim
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from agents.learning.network import Network, NetworkPolicy, masked
from agents.learning.optimizer import MuonAndAdam, scale_learning_rates
from agents.learning.sb3_env import GameVecEnv
from agents.runs.config import Config, PPOConfig
from general_env.game import Game


class Policy(NetworkPolicy, MaskableActorCriticPolicy):
    """Takes the masked log-softmax itself: the stock policy builds its distribution three times a call."""

    def _build(self, lr_schedule: Any) -> None:
        self.network = Network(flatdim(self.observation_space), self.game, self.config.network)
        self.optimizer = MuonAndAdam(self.network, self.config.optimizer)

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        logits, values = self.network(obs)
        log_probs = masked(logits, action_masks).log_softmax(1)
        actions = log_probs.argmax(1, keepdim=True) if deterministic else _sample(log_probs)
        return actions.squeeze(1), values, log_probs.gather(1, actions).squeeze(1)

    def evaluate_actions(self, obs: Any, actions: torch.Tensor, action_masks: Any = None) -> Any:
        logits, values = self.network(obs)
        logits = masked(logits, action_masks)
        log_probs = logits.log_softmax(1)
        entropy = -(logits.softmax(1) * log_probs).sum(1)
        if self.config.ppo.log_barrier and action_masks is not None:
            # Entropy stops pulling on a move as its probability nears 0, so a rare good one can be lost for good.
            legal = action_masks.reshape(logits.shape)
            entropy = entropy + self.config.ppo.log_barrier * (log_probs * legal).sum(1) / legal.sum(1)
        return values, log_probs.gather(1, actions.unsqueeze(1)).squeeze(1), entropy

    def predict_values(self, obs: Any) -> torch.Tensor:
        return self.network(obs)[1]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(masked(self.network(obs)[0], action_masks))


def _sample(log_probs: torch.Tensor) -> torch.Tensor:
    """Sample with one random number a row. That number is above 0, so a masked action is never picked."""
    cumulative = log_probs.softmax(1).cumsum(1)
    draws = (1 - torch.rand_like(cumulative[:, :1])) * cumulative[:, -1:]
    return (cumulative < draws).sum(1, keepdim=True)


class TurnTakingBuffer(MaskableRolloutBuffer):
    """Advantages for self-play too: where the turn passes, what follows counts against the mover."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.env: GameVecEnv
        self.signs = np.ones((self.buffer_size, self.n_envs), np.float32)

    def add(self, *args: Any, **kwargs: Any) -> None:
        self.signs[self.pos] = self.env.signs
        super().add(*args, **kwargs)

    def compute_returns_and_advantage(self, last_values: torch.Tensor, dones: np.ndarray) -> None:
        next_values, ended = last_values.cpu().numpy().flatten(), dones
        advantages = np.zeros(self.n_envs, np.float32)
        for step in reversed(range(self.buffer_size)):
            discounts = self.gamma * self.signs[step] * np.logical_not(ended)
            td_errors = self.rewards[step] + discounts * next_values - self.values[step]
            self.advantages[step] = advantages = td_errors + self.gae_lambda * discounts * advantages
            next_values, ended = self.values[step], self.episode_starts[step]
        self.returns = self.advantages + self.values


class PPO(MaskablePPO):
    settings: PPOConfig

    @classmethod
    def build(cls, config: Config, game: Game, env: GameVecEnv, policy: Any, **common: Any) -> "PPO":
        settings = config.ppo
        model = cls(
            policy or Policy,
            env,
            policy_kwargs=None if policy else {"game": game, "config": config},
            n_steps=settings.rollout_steps,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            vf_coef=settings.value_weight,
            normalize_advantage=settings.normalize_advantage,
            rollout_buffer_class=TurnTakingBuffer,
            **common,
        )
        assert isinstance(model.rollout_buffer, TurnTakingBuffer)
        model.settings, model.rollout_buffer.env = settings, env
        return model

    def follow_schedules(self, remaining: float) -> None:
        """Set the learning rates and the exploration. `remaining` falls from 1 to 0 over a stage."""
        scale_learning_rates(self.policy.optimizer, remaining)
        self.ent_coef = remaining * self.settings.entropy_start + (1 - remaining) * self.settings.entropy_end

    def _update_info_buffer(self, infos: list[dict[str, Any]], dones: Any = None) -> None:
        super()._update_info_buffer([infos[row] for row in np.flatnonzero(dones)])  # The others are empty.

    def _update_learning_rate(self, optimizers: Any) -> None:
        # The stock method would give Muon and Adam the same rate.
        self.logger.record("train/learning_rate", self.policy.optimizer.param_groups[0]["lr"])
        self.logger.record("train/ent_coef", self.ent_coef)

    def snapshot(self) -> dict[str, Any]:
        return {"episode_starts": self._last_episode_starts}

    def restore(self, saved: dict[str, Any]) -> None:
        self._last_episode_starts = saved["episode_starts"]
