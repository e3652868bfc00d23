"""An agent's `.model`: a Stable-Baselines3 model around the agent's own weights."""

from typing import Any

import numpy as np
from gymnasium.spaces import flatdim
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3 import DQN
from stable_baselines3.common.base_class import BaseAlgorithm

from agents.config.schema import OUR_ALGORITHMS, Config
from agents.config.sections import DQNConfig, PPOConfig
from agents.interop.sb3 import pickled
from agents.interop.sb3.policies import PolicyNetwork
from agents.interop.sb3.stock import Stock
from agents.interop.sb3.vec_env import GameVecEnv
from agents.learning.algorithm import Algorithm
from agents.learning.envs import BatchEnv, vector_env_of
from agents.nets.categorical import masked
from agents.nets.network import OwnNetwork, share_weights
from agents.players.batches import global_generators
from general_env.agent import best_legal
from general_env.errors import UserError
from general_env.game import Game

_MOST_ROWS = 4096  # Of a model's buffer, however large training's was.


def has_a_model(algorithm: Algorithm) -> bool:
    return not (isinstance(algorithm.base_network, OwnNetwork) or algorithm.settings.reads_scorecards)


def model_of(player: Algorithm) -> BaseAlgorithm:
    """A model on one game at a time, with the run's settings as far as the stock classes have them."""
    if not has_a_model(player):
        raise UserError(f"'{player.config.algo}' brings its own network, so its agent has no Stable-Baselines3 model")
    core = vector_env_of(player.game, 1, None, player.config.env.exploring_starts)
    env = GameVecEnv(BatchEnv(core, player.encoder), player.encoder.space)
    with global_generators():  # Building draws weights, which must not disturb a run under way.
        if isinstance(player, Stock):
            return player.make_model(env, most_rows=_MOST_ROWS)
        return _dqn(player, env) if player.learns_q_values else _ppo(player, env)


def policy_data(config: Config, game: Game) -> dict[str, Any]:
    """The arguments of `pickled.OurPolicy`. They leave out a user's algorithm, so that loading needs no code."""
    settings = config.as_data()
    if config.algo not in OUR_ALGORITHMS:
        del settings[config.algo]
        settings["algo"] = "ppo"
    if settings.pop("dataset"):
        settings["env"]["opponent"] = None
    return {
        "config": settings,
        "game": {
            "env": game.id,
            "rules": game.rules.model_dump(mode="json"),
            "players": game.players,
            "stakes": game.stakes,
        },
    }


def _ppo(player: Algorithm, env: GameVecEnv) -> BaseAlgorithm:
    settings = player.settings if isinstance(player.settings, PPOConfig) else PPOConfig()
    model = MaskablePPO(
        env=env,
        n_steps=min(player.config.shape.rollout_steps, _MOST_ROWS),
        n_epochs=settings.epochs,
        gamma=settings.gamma,
        gae_lambda=settings.gae_lambda,
        clip_range=settings.clip_range,
        ent_coef=settings.entropy_end,
        vf_coef=settings.value_weight,
        normalize_advantage=False,  # The constructor refuses it beside one sample, which one game may give.
        rollout_buffer_class=pickled.ScalingRolloutBuffer,
        rollout_buffer_kwargs={"reward_scale": player.game.reward_scale},
        batch_size=settings.batch_size,
        **_common_keywords(player, pickled.ActorCriticPolicy),
    )
    model.normalize_advantage = settings.normalize_advantage
    _take_weights(model, player)
    return model


def _dqn(player: Algorithm, env: GameVecEnv) -> BaseAlgorithm:
    settings: DQNConfig = player.settings
    model = MaskedDQN(
        env=env,
        buffer_size=min(settings.replay_steps * player.config.env.num_envs, _MOST_ROWS),
        batch_size=settings.batch_size,
        learning_starts=settings.warmup_steps,
        gamma=settings.gamma,
        tau=settings.tau,
        train_freq=1,
        gradient_steps=settings.updates,
        target_update_interval=player.config.env.num_envs,
        exploration_initial_eps=settings.epsilon_start,
        exploration_final_eps=settings.epsilon_end,
        exploration_fraction=1,
        replay_buffer_class=pickled.ScalingReplayBuffer,
        replay_buffer_kwargs={"reward_scale": player.game.reward_scale},
        **_common_keywords(player, pickled.QPolicy),
    )
    _take_weights(model, player)
    model._create_aliases()
    model.q_net_target.load_state_dict(model.q_net.state_dict())
    return model


def _common_keywords(player: Algorithm, our_policy: type[pickled.OurPolicy]) -> dict[str, Any]:
    network, optimizer = player.base_network, player.config.optimizer
    rates = {
        "learning_rate": optimizer.learning_rate,
        "max_grad_norm": optimizer.max_grad_norm,
        "device": player.device,
    }
    if isinstance(network, PolicyNetwork):
        return rates | {"policy": type(network.policy)}
    return rates | {"policy": our_policy, "policy_kwargs": policy_data(player.config, player.game)}


def _take_weights(model: Any, player: Algorithm) -> None:
    if isinstance(player.base_network, PolicyNetwork):
        model.policy = player.base_network.policy
        return
    network = model.policy.get_submodule(player.network_name)
    share_weights(player.base_network, network)
    model.policy.optimizer = network.make_optimizer(player.config.optimizer)


class MaskedDQN(DQN):
    """The stock DQN, with action masks in its choices and in its targets."""

    replay_buffer: pickled.ScalingReplayBuffer

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        observations, is_batch = self.policy.obs_to_tensor(observation)
        scores = self.q_net(observations).numpy(force=True)
        if not deterministic:
            explores = np.random.random(len(scores)) < self.exploration_rate
            scores[explores] = np.random.random(scores[explores].shape)
        masks = np.ones(scores.shape, bool) if action_masks is None else np.asarray(action_masks, bool)
        actions = best_legal(scores, masks.reshape(scores.shape))
        return (actions if is_batch else actions.squeeze(axis=0)), state

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        with self.q_net_target.register_forward_hook(lambda _, __, q: masked(q, self.replay_buffer.sampled_masks)):
            super().train(gradient_steps, batch_size)

    def _sample_action(self, learning_starts: int, *_: Any) -> tuple[np.ndarray, np.ndarray]:
        masks = self._masks()
        if self.num_timesteps < learning_starts:
            actions = best_legal(np.random.random(masks.shape), masks)
        else:
            actions, _state = self.predict(self._last_obs, action_masks=masks)
        return actions, actions

    def _store_transition(self, replay_buffer: Any, *transition: Any) -> None:
        replay_buffer.next_masks[replay_buffer.pos] = self._masks()
        super()._store_transition(replay_buffer, *transition)

    def _masks(self) -> np.ndarray:
        assert self.env is not None
        if is_masking_supported(self.env):
            return get_action_masks(self.env).astype(bool)
        return np.ones((self.n_envs, flatdim(self.action_space)), bool)
