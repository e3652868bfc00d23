"""What PPO and DQN share: stepping the games, following the schedules, and descending a gradient."""

from typing import Any, Self

import numpy as np
import torch
from gymnasium.spaces import flatdim
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback
from stable_baselines3.common.vec_env import VecEnv

from agents.learning.fast.threads import FastNetwork, compile_passes
from agents.learning.network import Network, NetworkPolicy
from agents.learning.optimizer import scale_learning_rates
from agents.learning.sb3_env import GameVecEnv
from agents.learning.seats import Handover


class Algorithm(BaseAlgorithm):
    """A Stable-Baselines3 model whose `learn` runs our own loop, on our batched env or on any other `VecEnv`."""

    stage: tuple[int, int] | None = None  # The steps over which the schedules run. By default, one call of `learn`.
    use_fast_path = True
    max_grad_norm: float
    _threads = 1

    def learn(self, *args: Any, **kwargs: Any) -> Self:
        """On the fast path, torch's threads become ours. Its own would spin beside them."""
        self._threads = torch.get_num_threads()
        takes_over = self._threads > 1 and self._has_fast_path
        if takes_over:
            torch.set_num_threads(1)
        try:
            return super().learn(*args, **kwargs)  # type: ignore[safe-super]
        finally:
            if takes_over:
                torch.set_num_threads(self._threads)

    @property
    def _has_fast_path(self) -> bool:
        is_ours = isinstance(self.policy, NetworkPolicy) and not self.policy.config.fits_any_map
        return self.use_fast_path and is_ours and self.device.type == "cpu"

    def fast_form_of(self, network: Any, rows: int) -> FastNetwork | None:
        """The fast path, which serves our own network on the CPU. `rows` is the most that a pass will take."""
        if not self._has_fast_path:
            return None
        made = vars(self).setdefault("_fast_forms", {})
        key = network, rows, torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32, self._threads
        return made.get(key) or made.setdefault(key, FastNetwork(*key))

    def begin(self) -> None:
        """Called once before training, when the first weights are in place."""

    def compile_fast_path(self, dtype: torch.dtype) -> None:
        if self._has_fast_path:
            compile_passes(next(part for part in self.policy.children() if isinstance(part, Network)), dtype)

    def follow_schedules(self) -> float:
        """Set the learning rates, and return the share of the stage that remains, which falls from 1 to 0."""
        start, end = self.stage or (self._num_timesteps_at_start, self._total_timesteps)
        share = remaining = (end - self.num_timesteps) / (end - start)
        if isinstance(self.policy, NetworkPolicy):  # A rate that was given to `load` scales Adam's and Muon's alike.
            share *= self.lr_schedule(remaining) / self.policy.config.optimizer.learning_rate
        scale_learning_rates(self.policy.optimizer, share)
        self.logger.record("train/learning_rate", self.policy.optimizer.param_groups[0]["lr"])
        return remaining

    def masks_of(self, env: VecEnv) -> np.ndarray:
        if isinstance(env, GameVecEnv):
            return env.action_masks()
        if is_masking_supported(env):
            return get_action_masks(env).astype(bool)
        return np.ones((env.num_envs, flatdim(self.action_space)), bool)

    def play(self, env: VecEnv, actions: np.ndarray, callback: BaseCallback) -> tuple[Any, ...]:
        """One step of every game: observations, rewards, endings, infos, and the `Handover`."""
        unwatched = isinstance(callback, ConvertCallback) and callback.callback is None
        step = env.step_unwatched if unwatched and isinstance(env, GameVecEnv) else env.step
        observations, rewards, dones, infos = step(actions)
        self.num_timesteps += env.num_envs
        self._update_info_buffer(infos)
        seats = self.policy.config.valued_seats if isinstance(self.policy, NetworkPolicy) else 1
        if isinstance(games := env.unwrapped, GameVecEnv):
            return observations, rewards, dones, infos, games.handover(seats)
        kept = Handover(
            np.zeros(env.num_envs, np.int64), np.zeros((env.num_envs, seats - 1)), np.full(env.num_envs, seats)
        )
        return observations, rewards, dones, infos, kept

    def descend(self) -> None:
        weights = [weight for group in self.policy.optimizer.param_groups for weight in group["params"]]
        torch.nn.utils.clip_grad_norm_(weights, self.max_grad_norm)
        self.policy.optimizer.step()

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "stage", "_threads", "_fast_forms"]
