"""The `model` that callbacks get. It is kept in step with the trainer, which takes over what they set on it."""

import time
from collections import deque
from typing import Any

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.utils import FloatSchedule

from agents.config.sections import PPOConfig
from agents.interop.sb3.models import has_a_model, model_of
from agents.interop.sb3.vec_env import GameVecEnv
from agents.learning.rollout import Rollout
from agents.learning.trainer import Trainer
from agents.nets.network import share_weights
from general_env.errors import UserError

# A model's attributes that a callback may set, with the keys of our algorithms' sections that each stands for.
_SETTINGS = {name: (name,) for name in ("gamma", "gae_lambda", "batch_size", "clip_range", "tau")} | {
    "normalize_advantage": ("normalize_advantage",),
    "n_epochs": ("epochs",),
    "vf_coef": ("value_weight",),
    "gradient_steps": ("updates",),
    "ent_coef": ("entropy_start", "entropy_end"),
    "exploration_rate": ("epsilon_start", "epsilon_end"),
}
_WITHOUT_EFFECT = (
    *("learning_rate", "lr_schedule", "max_grad_norm", "n_steps", "target_kl", "clip_range_vf", "policy", "train_freq"),
    *("learning_starts", "target_update_interval", "exploration_schedule", "exploration_final_eps"),
)


class LiveModel:
    """A stock model that shares the weights in training. Our own loop trains them, and never reads the model."""

    def __init__(self, trainer: Trainer, env: GameVecEnv) -> None:
        self._trainer, algorithm = trainer, trainer.algorithm
        self.model = model = _model_for(trainer)
        model.env, model.n_envs, model.replay_buffer = env, env.num_envs, None
        model.ep_info_buffer, model.ep_success_buffer = deque(), deque()
        if not isinstance(algorithm.settings, PPOConfig):
            model.rollout_buffer = None
        self.changed_settings: dict[str, Any] = {}  # By callbacks, so far.
        self._as_set: dict[str, Any] = {}

    def training_started(self, changed_settings: dict[str, Any]) -> None:
        """`changed_settings` are those of a checkpoint."""
        self.changed_settings = changed_settings
        for name, (key, *_) in _SETTINGS.items():
            if key in changed_settings:
                value = changed_settings[key]
                setattr(self.model, name, FloatSchedule(value) if name == "clip_range" else value)
        self.model.start_time, self.model._num_timesteps_at_start = time.time_ns(), self._trainer.steps
        self.rollout_started()

    def rollout_started(self) -> None:
        self.take_changes()
        model, config, algorithm = self.model, self._trainer.config, self._trainer.algorithm
        model.num_timesteps, model._total_timesteps = self._trainer.steps, config.total_steps
        model._current_progress_remaining = 1 - algorithm.progress
        model._n_updates = self._trainer.steps // config.steps_per_update
        for name in ("ent_coef", "exploration_rate"):
            if hasattr(model, name) and hasattr(algorithm.settings, _SETTINGS[name][0]):
                setattr(model, name, algorithm.between(*(getattr(algorithm.settings, key) for key in _SETTINGS[name])))
        self._as_set = {name: getattr(model, name, None) for name in (*_SETTINGS, *_WITHOUT_EFFECT)}
        if "clip_range" in self.changed_settings:
            self._as_set["clip_range"] = None  # It may be a schedule, which is asked again for each rollout.

    def stepped(self, dones: np.ndarray) -> None:
        self.model.num_timesteps += len(dones)
        self.model._episode_num += int(dones.sum())
        self.model.ep_info_buffer = deque({"r": r, "l": length} for r, length in self._trainer.env.recent_episodes)

    def show_rollout(self, rollout: Rollout) -> None:
        """Put PPO's rollout into the model's buffer, as read-only arrays of the shape (steps, games, ...)."""
        settings, buffer = self._trainer.algorithm.settings, self.model.rollout_buffer
        if buffer is None:
            return
        advantages = rollout.advantages(settings.gamma, settings.gae_lambda)
        columns = {name: getattr(rollout, name) for name in ("observations", "log_probs", "values")}
        columns |= {"actions": rollout.actions[:, None], "action_masks": rollout.masks, "advantages": advantages}
        columns |= {"rewards": rollout.seat_rewards[:, 0], "returns": advantages + rollout.values}
        for name, rows in columns.items():
            array = rows.unflatten(0, (-1, rollout.games)).numpy(force=True)
            array.flags.writeable = False
            setattr(buffer, name, array)
        buffer.n_envs, buffer.buffer_size = rollout.games, len(rollout.actions) // rollout.games
        buffer.pos, buffer.full, buffer.generator_ready = buffer.buffer_size, True, False

    def take_changes(self) -> None:
        """Give the algorithm the settings that callbacks have set on the model, and refuse any that it cannot take."""
        algorithm = self._trainer.algorithm
        for name, before in self._as_set.items():
            value, keys = getattr(self.model, name, None), _SETTINGS.get(name, ())
            if value is before:
                continue
            if not keys or not hasattr(algorithm.settings, keys[0]):
                raise UserError(
                    f"a callback sets model.{name}, which {self._trainer.config.algo} would ignore. Set it in the "
                    "config. A learning rate can be set in model.policy.optimizer.param_groups, in each rollout"
                )
            value_now = value(1 - algorithm.progress) if callable(value) else value
            self.changed_settings |= dict.fromkeys(keys, np.array(value_now).item())
            self._as_set[name] = value
        if self.changed_settings:
            algorithm.settings = algorithm.settings.model_copy(update=self.changed_settings)


class _NoModel(BaseAlgorithm):
    """Stands in where the algorithm has a network of its own, so that callbacks can still count and log."""

    def __init__(self) -> None:
        self._episode_num, self._vec_normalize_env = 0, None

    def dump_logs(self) -> None:
        self.logger.dump(self.num_timesteps)

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise UserError("this algorithm brings its own network, so a callback has no model to save, train or ask")

    _setup_model = learn = predict = save = _refuse


def _model_for(trainer: Trainer) -> Any:
    algorithm = trainer.algorithm
    if not has_a_model(algorithm):
        return _NoModel()
    model: Any = model_of(trainer.player())
    model.policy.optimizer = algorithm.optimizer
    if algorithm.learns_q_values:
        target = algorithm.target  # type: ignore[attr-defined]
        share_weights(target.policy.q_net if hasattr(target, "policy") else target, model.q_net_target)
    return model
