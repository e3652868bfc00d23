"""Stable-Baselines3's `DQN`, made a masked Double DQN that can learn from both seats."""

from typing import Any, NamedTuple

import numpy as np
import stable_baselines3
import torch
from gymnasium.spaces import flatdim
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.dqn.policies import DQNPolicy

from agents.learning.network import Network, NetworkPolicy, masked
from agents.learning.optimizer import MuonAndAdam, scale_learning_rates
from agents.learning.sb3_env import GameVecEnv
from agents.runs.config import Config, DQNConfig
from general_env.game import Game


class QNetwork(Network):
    def forward(self, vectors: torch.Tensor) -> torch.Tensor:  # type: ignore[override]
        advantages, values = super().forward(vectors)
        return advantages + values

    def set_training_mode(self, mode: bool) -> None:
        self.train(mode)


class Policy(NetworkPolicy, DQNPolicy):
    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        assert isinstance(self.q_net, QNetwork)
        self.optimizer = MuonAndAdam(self.q_net, self.config.optimizer)

    def make_q_net(self) -> Any:
        return QNetwork(flatdim(self.observation_space), self.game, self.config.network)

    def _predict(self, obs: Any, deterministic: bool = True) -> torch.Tensor:
        return self.q_net(obs).argmax(1)


class Transitions(NamedTuple):
    observations: torch.Tensor
    actions: torch.Tensor
    rewards: torch.Tensor
    next_observations: torch.Tensor
    next_masks: torch.Tensor
    signs: torch.Tensor  # Of the next position's value: 1, or -1 where the turn passed, or 0 at the end.


class MaskedReplayBuffer(ReplayBuffer):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.next_masks = np.zeros((self.buffer_size, self.n_envs, flatdim(self.action_space)), bool)
        self.signs = np.zeros((self.buffer_size, self.n_envs), np.float32)

    def draw(self, size: int) -> Transitions:
        # Drawing the whole buffer at random would repeat some samples and miss others, which doubles the noise.
        whole = self.full and size == self.buffer_size * self.n_envs
        rows = np.arange(size) if whole else np.random.randint(self.size() * self.n_envs, size=size)
        columns = (getattr(self, name) for name in Transitions._fields)
        flat = (column.reshape(self.buffer_size * self.n_envs, -1) for column in columns)
        return Transitions(*(self.to_torch(column.take(rows, axis=0), copy=False) for column in flat))


class DQN(stable_baselines3.DQN):
    settings: DQNConfig
    replay_buffer: MaskedReplayBuffer
    env: GameVecEnv

    @classmethod
    def build(cls, config: Config, game: Game, env: GameVecEnv, policy: Any, **common: Any) -> "DQN":
        settings = config.dqn
        model = cls(
            policy or Policy,
            env,
            policy_kwargs=None if policy else {"game": game, "config": config},
            buffer_size=settings.replay_steps * env.num_envs,
            batch_size=settings.batch_size,
            learning_starts=settings.warmup_steps,
            gamma=settings.gamma,
            tau=settings.tau,
            train_freq=1,
            gradient_steps=settings.updates,
            target_update_interval=env.num_envs,
            replay_buffer_class=MaskedReplayBuffer,
            replay_buffer_kwargs={"handle_timeout_termination": False},
            **common,
        )
        model.settings = settings
        return model

    def follow_schedules(self, remaining: float) -> None:
        """Set the learning rates and the exploration. `remaining` falls from 1 to 0 over a stage."""
        scale_learning_rates(self.policy.optimizer, remaining)
        epsilon = remaining * self.settings.epsilon_start + (1 - remaining) * self.settings.epsilon_end
        self.exploration_rate, self.exploration_schedule = epsilon, lambda _: epsilon

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        vectors, batched = self.policy.obs_to_tensor(observation)
        actions = self._choose(vectors, action_masks, 0 if deterministic else self.exploration_rate)
        return (actions if batched else actions.squeeze(axis=0)), state

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        self.policy.set_training_mode(True)
        for _ in range(gradient_steps):
            batch = self.replay_buffer.draw(batch_size)
            with torch.no_grad():
                best = masked(self.q_net(batch.next_observations), batch.next_masks).argmax(1, keepdim=True)
                next_values = self.q_net_target(batch.next_observations).gather(1, best)
                targets = batch.rewards + self.gamma * batch.signs * next_values
            # Squared, not Huber's: that would learn a value that discounts the rare big throws.
            loss = torch.nn.functional.mse_loss(self.q_net(batch.observations).gather(1, batch.actions), targets)
            self.policy.optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm)
            self.policy.optimizer.step()
        self._n_updates += gradient_steps
        self.logger.record("train/loss", loss.item())
        self.logger.record("train/learning_rate", self.policy.optimizer.param_groups[0]["lr"])

    def snapshot(self) -> dict[str, Any]:
        buffer = self.replay_buffer
        filled = {name: getattr(buffer, name)[: buffer.size()] for name in Transitions._fields}
        return {"replay": filled, "position": buffer.pos, "full": buffer.full, "calls": self._n_calls}

    def restore(self, saved: dict[str, Any]) -> None:
        buffer = self.replay_buffer
        buffer.pos, buffer.full, self._n_calls = saved["position"], saved["full"], saved["calls"]
        for name in Transitions._fields:
            getattr(buffer, name)[: buffer.size()] = saved["replay"][name]

    def _update_info_buffer(self, infos: list[dict[str, Any]], dones: Any = None) -> None:
        super()._update_info_buffer([infos[row] for row in np.flatnonzero(dones)])  # The others are empty.

    def _sample_action(self, learning_starts: int, action_noise: Any = None, n_envs: int = 1) -> Any:
        epsilon = 1 if self.num_timesteps < learning_starts else self.exploration_rate
        actions = self._choose(torch.as_tensor(self._last_obs, device=self.device), self.env.action_masks(), epsilon)
        return actions, actions

    @torch.no_grad()
    def _choose(self, vectors: Any, mask: np.ndarray | None, epsilon: float) -> np.ndarray:
        """Epsilon-greedy with a coin for each game; the stock class tosses one for the whole batch."""
        if not epsilon:
            return masked(self.q_net(vectors), mask).argmax(1).cpu().numpy()
        values = torch.rand(len(vectors), flatdim(self.action_space), device=self.device)
        greedy = torch.rand(len(vectors), device=self.device) >= epsilon
        if greedy.any():
            values[greedy] = self.q_net(vectors[greedy])
        return masked(values, mask).argmax(1).cpu().numpy()

    def _store_transition(
        self,
        replay_buffer: Any,
        buffer_action: np.ndarray,
        new_obs: Any,
        reward: np.ndarray,
        dones: np.ndarray,
        infos: Any,
    ) -> None:
        # After an ending `new_obs` is the next game's, which a sign of 0 keeps out of the target.
        replay_buffer.next_masks[replay_buffer.pos] = self.env.action_masks()
        replay_buffer.signs[replay_buffer.pos] = self.env.signs * ~dones
        replay_buffer.add(self._last_obs, new_obs, buffer_action, reward, dones, infos)
        self._last_obs = new_obs
