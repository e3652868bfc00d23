"""Our networks as Stable-Baselines3 policies, and the buffers that scale their rewards.

A zip saved from `.model` pickles these classes by their paths, and nothing else of ours. So this module's path, their
names and their arguments are a file format: never change them.
"""

import copy
from typing import Any

import numpy as np
from gymnasium.spaces import Space, flatdim
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import ReplayBufferSamples, Schedule
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor

from agents.config.resolving import resolve
from agents.nets.categorical import statistics_plainly
from agents.nets.graph import GraphNetwork
from agents.nets.mlp import MLP
from agents.nets.network import Network
from general_env.registry import game_from
from general_env.settings.document import Document


class OurPolicy(BasePolicy):
    """Rebuilds our network from plain data: a run's `config`, and the `game` as a run's summary gives it."""

    def __init__(
        self, observation_space: Space, action_space: Space, lr_schedule: Schedule, config: Any, game: Any
    ) -> None:
        self._plain_data = {"config": config, "game": game}
        self.config = resolve(Document(copy.deepcopy(config)))
        rules = Document(copy.deepcopy(game["rules"]))
        self.game = game_from(game["env"], rules, game["players"]).rewarding(stakes=game.get("stakes", False))
        super().__init__(observation_space, action_space, lr_schedule)

    def _make(self, mlp: type[MLP], graph: type[GraphNetwork]) -> Network:
        config = self.config
        given = flatdim(self.observation_space), self.game, config.network, config.valued_seats
        form = config.env.observation if config.reads_game_features else None
        return graph(*given, form) if config.fits_any_map else mlp(*given)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        spaces = {"observation_space": self.observation_space, "action_space": self.action_space}
        return spaces | {"lr_schedule": self._dummy_schedule} | self._plain_data


class ActorCriticPolicy(OurPolicy, MaskableActorCriticPolicy):
    """For PPO and learning rules. Its value is the mover's."""

    def _build(self, lr_schedule: Schedule) -> None:
        self.network = self._make(MLP, GraphNetwork)
        self.optimizer = self.network.make_optimizer(self.config.optimizer)

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self.network(obs, action_masks)
        actions = logits.argmax(1, keepdim=True) if deterministic else logits.softmax(1).multinomial(1)
        return actions[:, 0], values[:, :1], logits.log_softmax(1).gather(1, actions)[:, 0]

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self.network(obs, action_masks)
        policy, barrier = statistics_plainly(logits, actions), getattr(self.config.settings, "log_barrier", 0)
        return values[:, :1], policy.log_probs, policy.entropies + barrier * policy.mean_log_probs

    def predict_values(self, obs: Any) -> Tensor:
        return self.network(obs)[1][:, :1]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(self.network(obs, action_masks)[0])


class _QValuesAlone(Network):
    """Makes a network give its Q-values and nothing else, as `q_net` must."""

    def forward(self, observations: Tensor) -> Tensor:  # type: ignore[override]
        advantages, values = super().forward(observations)
        return advantages + values[:, :1]

    def set_training_mode(self, mode: bool) -> None:
        self.train(mode)


class _QMLP(_QValuesAlone, MLP):  # type: ignore[misc]
    pass


class _QGraphNetwork(_QValuesAlone, GraphNetwork):  # type: ignore[misc]
    pass


class QPolicy(OurPolicy, DQNPolicy):
    """For DQN."""

    def _build(self, lr_schedule: Schedule) -> None:
        super()._build(lr_schedule)
        self.optimizer = self.q_net.make_optimizer(self.config.optimizer)  # type: ignore[operator]

    def make_q_net(self) -> Any:
        return self._make(_QMLP, _QGraphNetwork)

    def _predict(self, obs: Any, deterministic: bool = True) -> Tensor:
        return self.q_net(obs).argmax(1)


class ScalingRolloutBuffer(MaskableRolloutBuffer):
    """Multiplies the rewards as our trainer does, so that the values stay in their unit when a model trains on."""

    def __init__(self, *args: Any, reward_scale: float = 1.0, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.reward_scale = reward_scale

    def add(self, obs: Any, action: Any, reward: Any, *others: Any, **masks: Any) -> None:  # type: ignore[override]
        super().add(obs, action, self.reward_scale * reward, *others, **masks)


class ScalingReplayBuffer(ReplayBuffer):
    """The same for DQN. It also has room for the next positions' masks, which `models.MaskedDQN` uses."""

    def __init__(self, *args: Any, reward_scale: float = 1.0, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.reward_scale = reward_scale
        self.next_masks = np.ones((self.buffer_size, self.n_envs, flatdim(self.action_space)), bool)

    def add(self, obs: Any, next_obs: Any, action: Any, reward: Any, done: Any, infos: Any) -> None:
        super().add(obs, next_obs, action, self.reward_scale * reward, done, infos)

    def sample(self, batch_size: int, env: Any = None) -> ReplayBufferSamples:
        """It leaves the drawn rows' masks in `sampled_masks`."""
        at = np.random.randint(self.size(), size=batch_size), np.random.randint(self.n_envs, size=batch_size)
        self.sampled_masks = self.next_masks[at]
        seen, next_seen = (self._normalize_obs(rows[at], env) for rows in (self.observations, self.next_observations))
        dones, rewards = self.dones[at] * (1 - self.timeouts[at]), self._normalize_reward(self.rewards[at], env)
        columns: Any = seen, self.actions[at], next_seen, dones[:, np.newaxis], rewards[:, np.newaxis]
        return ReplayBufferSamples(*map(self.to_torch, columns))
