"""PPO with masks and self-play, from the policy through the rollout to the update.

`_gradients` states the loss plainly, for any policy and device. `_fast_gradients` gives the same without autograd.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium.spaces import flatdim
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import explained_variance
from stable_baselines3.common.vec_env import VecEnv

from agents.learning.algorithm import Algorithm
from agents.learning.fast import softmax
from agents.learning.fast.threads import FastNetwork
from agents.learning.graph_network import GraphNetwork, MixedGraphNetwork
from agents.learning.mixed_env import MixedVecEnv
from agents.learning.network import Network, NetworkPolicy, masked
from agents.learning.optimizer import MuonAndAdam
from agents.learning.seats import Handover, handed_back, with_rivals
from agents.runs.config import Config
from agents.runs.sections import PPOConfig
from general_env.game import Game


class Policy(NetworkPolicy, MaskableActorCriticPolicy):
    """Takes the masked log-softmax itself: the stock policy builds its distribution three times a call."""

    def _build(self, lr_schedule: Any) -> None:
        config, kind = self.config, GraphNetwork if self.config.fits_any_map else Network
        self.network: Network | GraphNetwork = (
            MixedGraphNetwork(flatdim(self.action_space), self.game, config.network, config.valued_seats)
            if self.plays_a_mix
            else kind(flatdim(self.observation_space), self.game, config.network, config.valued_seats)
        )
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


class Batch(NamedTuple):
    observations: Any
    action_masks: Any
    actions: Any
    log_probs: Any
    advantages: Any
    values: Any  # These two have a column for each valued seat.
    returns: Any


class TurnTakingBuffer(MaskableRolloutBuffer):
    """A rollout, with advantages for self-play too. The stock arrays are the mover's, and ours the other seats'."""

    def __init__(self, *args: Any, reward_scale: float = 1.0, valued_seats: int = 1, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.reward_scale, steps = reward_scale, (self.buffer_size, self.n_envs)
        self.passed, self.players = np.zeros(steps, np.int64), np.full(self.n_envs, valued_seats)
        self.rival_values, self.rival_rewards, self.rival_returns = np.zeros((3, *steps, valued_seats - 1), np.float32)

    def reset(self) -> None:
        if not self.pos or self.generator_ready:  # Only the stock `get` leaves the arrays unfit for another rollout.
            super().reset()
            self.action_masks = self.action_masks.astype(bool)
        self.pos, self.full = 0, False

    def add_handover(self, handover: Handover, values: torch.Tensor) -> None:
        """Call it before `add`."""
        self.passed[self.pos], self.rival_rewards[self.pos] = handover[0], self.reward_scale * handover[1]
        self.rival_values[self.pos], self.players = values[:, 1:].cpu().numpy(), handover.players

    def add(self, obs: Any, action: Any, reward: Any, *others: Any, **masks: Any) -> None:  # type: ignore[override]
        super().add(obs, action, self.reward_scale * reward.astype(float), *others, **masks)

    def batch(self, samples: np.ndarray) -> Batch:
        """Samples are numbered game by game, as in Stable-Baselines3."""
        rows = samples % self.buffer_size * self.n_envs + samples // self.buffer_size

        def taken(name: str) -> np.ndarray:
            return getattr(self, name).reshape(self.buffer_size * self.n_envs, -1).take(rows, axis=0)

        vectors, masks, actions, log_probs, advantages = map(taken, Batch._fields[:5])
        by_seat = (with_rivals(taken(name), taken(f"rival_{name}")) for name in Batch._fields[5:])
        return Batch(vectors, masks, actions.ravel().astype(np.int64), log_probs.ravel(), advantages.ravel(), *by_seat)

    def compute_returns_and_advantage(self, last_values: torch.Tensor, dones: np.ndarray) -> None:
        values, rewards = with_rivals(self.values, self.rival_values), with_rivals(self.rewards, self.rival_rewards)
        self.last_values = next_values = last_values.cpu().numpy().reshape(values[0].shape)
        ended, advantages, later = dones, np.empty_like(values), np.zeros_like(next_values)
        for step in reversed(range(self.buffer_size)):
            discounts = np.float32(self.gamma) * np.logical_not(ended)[:, np.newaxis]
            passed = self.passed[step], self.players
            td_errors = rewards[step] + discounts * handed_back(next_values, *passed) - values[step]
            advantages[step] = later = td_errors + self.gae_lambda * discounts * handed_back(later, *passed)
            next_values, ended = values[step], self.episode_starts[step]
        returns = advantages + values
        self.advantages[:], self.returns[:], self.rival_returns[:] = (
            advantages[..., 0],
            returns[..., 0],
            returns[..., 1:],
        )


class PPO(Algorithm, MaskablePPO):
    policy_base = MaskableActorCriticPolicy
    settings: PPOConfig
    rollout_buffer: TurnTakingBuffer
    batch_size: int

    @classmethod
    def build(cls, config: Config, game: Game, env: VecEnv, policy: Any, **common: Any) -> "PPO":
        settings = config.ppo
        model = cls(
            policy or Policy,
            env,
            policy_kwargs=None
            if policy
            else {"game": game, "config": config, "plays_a_mix": isinstance(env, MixedVecEnv)},
            n_steps=settings.rollout_steps,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            vf_coef=settings.value_weight,
            normalize_advantage=settings.normalize_advantage,
            rollout_buffer_class=TurnTakingBuffer,
            rollout_buffer_kwargs={"reward_scale": game.reward_scale, "valued_seats": config.valued_seats},
            **common,
        )
        model.settings = settings
        return model

    def follow_schedules(self) -> float:
        remaining = super().follow_schedules()
        self.ent_coef = remaining * self.settings.entropy_start + (1 - remaining) * self.settings.entropy_end
        return remaining

    def collect_rollouts(
        self, env: VecEnv, callback: BaseCallback, rollout_buffer: Any, n_rollout_steps: int, use_masking: bool = True
    ) -> bool:
        """Play a few steps of every game, and work out the advantages. Callbacks read the variables by their names."""
        self.follow_schedules()
        self.policy.set_training_mode(False)
        rollout_buffer.reset()
        callback.on_rollout_start()
        for n_steps in range(n_rollout_steps):  # noqa: B007
            obs_tensor, action_masks = torch.as_tensor(self._last_obs), self.masks_of(env) | (not use_masking)
            actions, values, log_probs = self._act(obs_tensor, action_masks)
            new_obs, rewards, dones, infos, handover = self.play(env, actions, callback)
            callback.update_locals(locals())
            if not callback.on_step():
                return False
            for game in (game for game, info in enumerate(infos) if info.get("TimeLimit.truncated")):
                rest = self.policy.predict_values(self.policy.obs_to_tensor(infos[game]["terminal_observation"])[0])
                (rest,) = handed_back(
                    rest.detach().float().cpu().numpy(), handover.passed[game], handover.players[game]
                )
                rewards[game] += self.gamma * rest[0] / rollout_buffer.reward_scale
                handover.rival_rewards[game] += self.gamma * rest[1:] / rollout_buffer.reward_scale
            rollout_buffer.add_handover(handover, values := values.reshape(len(actions), -1))
            step = self._last_obs, actions, rewards, self._last_episode_starts, values[:, 0], log_probs
            rollout_buffer.add(*step, action_masks=action_masks)
            self._last_obs, self._last_episode_starts = new_obs, dones
        rollout_buffer.compute_returns_and_advantage(self._values(new_obs), dones)
        callback.on_rollout_end()
        return True

    def train(self) -> None:
        """Take a gradient step on each minibatch of the rollout."""
        self.policy.set_training_mode(True)
        buffer, fast, figures = self.rollout_buffer, self._fast_path(), []
        clip = self.clip_range(self._current_progress_remaining)  # type: ignore[operator]
        for _ in range(self.n_epochs):
            self._n_updates += 1
            order = np.random.permutation(buffer.rewards.size)
            for start in range(0, len(order), self.batch_size):
                batch = buffer.batch(order[start : start + self.batch_size])
                if self.normalize_advantage and len(batch.actions) > 1:
                    batch.advantages[:] = (batch.advantages - batch.advantages.mean()) / (
                        batch.advantages.std(ddof=1) + 1e-8
                    )
                figures.append(self._fast_gradients(fast, batch, clip) if fast else self._gradients(batch, clip))
                if self.target_kl is not None and figures[-1]["approx_kl"] > 1.5 * self.target_kl:
                    return self._record(figures, clip)
                self.descend()
        return self._record(figures, clip)

    def _gradients(self, arrays: Batch, clip: float) -> dict[str, float]:
        batch = Batch(*(torch.as_tensor(column, device=self.device) for column in arrays))
        masks = batch.action_masks.float()
        values, log_probs, entropies = self.policy.evaluate_actions(batch.observations, batch.actions, masks)
        values, entropies = values.reshape(batch.returns.shape), -log_probs if entropies is None else entropies
        if self.clip_range_vf is not None:
            limit = self.clip_range_vf(self._current_progress_remaining)  # type: ignore[operator]
            values = batch.values + (values - batch.values).clamp(-limit, limit)
        losses = self._losses(torch, batch, clip, log_probs - batch.log_probs, entropies, values)
        self.policy.optimizer.zero_grad()
        losses["loss"].backward()
        return {name: loss.item() for name, loss in losses.items()}

    def _losses(self, math: Any, batch: Batch, clip: float, log_ratios: Any, entropies: Any, values: Any) -> Any:
        """The loss, its terms, and how far the policy has moved. `math` is torch, or NumPy if no graph is needed."""
        ratios = math.exp(log_ratios)
        policy = -math.minimum(batch.advantages * ratios, batch.advantages * ratios.clip(1 - clip, 1 + clip)).mean()
        entropy, value = -entropies.mean(), ((values - batch.returns) ** 2).mean()
        return {
            "loss": policy + self.ent_coef * entropy + self.vf_coef * value,
            "policy_gradient_loss": policy,
            "entropy_loss": entropy,
            "value_loss": value,
            "approx_kl": (ratios - 1 - log_ratios).mean(),
            "clip_fraction": (1.0 * (abs(ratios - 1) > clip)).mean(),
        }

    def _fast_gradients(self, fast: FastNetwork, batch: Batch, clip: float) -> dict[str, float]:
        logits, values = fast.forward(batch.observations, batch.action_masks, for_backward=True)
        log_ratios, entropies = softmax.policy_gradient(
            logits, batch.actions, batch.log_probs, batch.advantages, clip, self.ent_coef, self.settings.log_barrier
        )
        fast.backward(logits, 2 * self.vf_coef / values.size * (values - batch.returns))
        return self._losses(np, batch, clip, log_ratios, entropies, values)

    @torch.no_grad()
    def _act(self, vectors: torch.Tensor, masks: np.ndarray) -> tuple[np.ndarray, torch.Tensor, torch.Tensor]:
        """Draw an action for each game. Also returns the position's values and the action's log-probability."""
        if fast := self._fast_path():
            logits, values = fast.forward(vectors.numpy(), masks)
            actions, log_probs = softmax.sample(logits, masks, torch.rand(len(masks)).numpy())
            return actions, torch.from_numpy(values), torch.from_numpy(log_probs)
        drawn, *others = self.policy(vectors.to(self.device), action_masks=masks)
        return drawn.cpu().numpy(), *others

    @torch.no_grad()
    def _values(self, vectors: np.ndarray) -> torch.Tensor:
        if fast := self._fast_path():
            return torch.from_numpy(fast.forward(vectors, np.zeros_like(self.rollout_buffer.action_masks[0]))[1])
        return self.policy.predict_values(torch.as_tensor(vectors, device=self.device))

    def _fast_path(self) -> FastNetwork | None:
        if not isinstance(self.policy, Policy) or self.clip_range_vf is not None:
            return None
        return self.fast_form_of(
            self.policy.network, max(self.n_envs, min(self.batch_size, self.n_envs * self.n_steps))
        )

    def _record(self, figures: list[dict[str, float]], clip: float) -> None:
        buffer = self.rollout_buffer
        means = {name: sum(float(batch[name]) for batch in figures) / len(figures) for name in figures[0]}
        explained = explained_variance(buffer.values.ravel(), buffer.returns.ravel())
        others = {
            "explained_variance": explained,
            "n_updates": self._n_updates,
            "clip_range": clip,
            "ent_coef": self.ent_coef,
        }
        for name, value in (means | others).items():
            self.logger.record(f"train/{name}", value)

    def snapshot(self) -> dict[str, Any]:
        return {"episode_starts": self._last_episode_starts}

    def restore(self, saved: dict[str, Any]) -> None:
        self._last_episode_starts = saved["episode_starts"]
