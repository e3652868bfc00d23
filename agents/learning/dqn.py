"""Double DQN with masks and self-play, from the network through the replay buffer to the update.

`_gradients` states the loss plainly, for any policy and device. `_fast_gradients` gives the same without autograd.
"""

from typing import Any, NamedTuple

import numpy as np
import stable_baselines3
import torch
from gymnasium.spaces import flatdim
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.type_aliases import RolloutReturn
from stable_baselines3.common.utils import should_collect_more_steps
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.dqn.policies import DQNPolicy

from agents.learning.algorithm import Algorithm
from agents.learning.fast.threads import FastNetwork
from agents.learning.network import Network, NetworkPolicy, masked
from agents.learning.optimizer import MuonAndAdam
from agents.learning.seats import handed_back, with_rivals
from agents.runs.config import Config
from agents.runs.sections import DQNConfig
from general_env.agent import best_legal
from general_env.game import Game


class QNetwork(Network):
    def forward(self, vectors: torch.Tensor) -> torch.Tensor:  # type: ignore[override]
        advantages, values = super().forward(vectors)
        return advantages + values[:, :1]

    def by_seat(self, vectors: torch.Tensor, actions: torch.Tensor) -> torch.Tensor:
        """(games, valued seats): the action's value to the mover, and the position's to each other seat."""
        advantages, values = super().forward(vectors)
        return torch.cat([advantages.gather(1, actions) + values[:, :1], values[:, 1:]], dim=1)

    def set_training_mode(self, mode: bool) -> None:
        self.train(mode)


def _values_of(actions: torch.Tensor, network: Any, vectors: torch.Tensor) -> torch.Tensor:
    return network.by_seat(vectors, actions) if isinstance(network, QNetwork) else network(vectors).gather(1, actions)


class Policy(NetworkPolicy, DQNPolicy):
    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        assert isinstance(self.q_net, QNetwork)
        self.optimizer = MuonAndAdam(self.q_net, self.config.optimizer)

    def make_q_net(self) -> Any:
        return QNetwork(flatdim(self.observation_space), self.game, self.config.network, self.config.valued_seats)

    def _predict(self, obs: Any, deterministic: bool = True) -> torch.Tensor:
        return self.q_net(obs).argmax(1)


class Transitions(NamedTuple):
    observations: Any
    actions: Any
    rewards: Any
    next_observations: Any
    next_masks: Any
    dones: Any
    passed: Any  # These two are the `Handover`.
    rival_rewards: Any


class MaskedReplayBuffer(ReplayBuffer):
    def __init__(self, *args: Any, reward_scale: float = 1.0, valued_seats: int = 1, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.reward_scale = reward_scale
        self.next_masks = np.zeros((self.buffer_size, self.n_envs, flatdim(self.action_space)), bool)
        self.passed = np.zeros((self.buffer_size, self.n_envs), np.int8)
        self.rival_rewards = np.zeros((self.buffer_size, self.n_envs, valued_seats - 1), np.float32)

    def add(self, obs: Any, next_obs: Any, action: Any, reward: Any, done: Any, infos: Any) -> None:
        super().add(obs, next_obs, action, self.reward_scale * reward.astype(float), done, infos)

    def draw(self, size: int) -> Transitions:
        # Drawing the whole buffer at random would repeat some samples and miss others, which doubles the noise.
        whole = self.full and size == self.buffer_size * self.n_envs
        rows = None if whole else np.random.randint(self.size() * self.n_envs, size=size)
        columns = (getattr(self, name).reshape(self.buffer_size * self.n_envs, -1) for name in Transitions._fields)
        return Transitions(*(column if rows is None else column.take(rows, axis=0) for column in columns))


class DQN(Algorithm, stable_baselines3.DQN):
    policy_base = DQNPolicy
    settings: DQNConfig
    replay_buffer: MaskedReplayBuffer

    @classmethod
    def build(cls, config: Config, game: Game, env: VecEnv, policy: Any, **common: Any) -> "DQN":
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
            target_update_interval=config.env.num_envs,
            replay_buffer_class=MaskedReplayBuffer,
            replay_buffer_kwargs={
                "handle_timeout_termination": False,
                "reward_scale": game.reward_scale,
                "valued_seats": config.valued_seats,
            },
            **common,
        )
        model.settings = settings
        return model

    def collect_rollouts(self, env: VecEnv, callback: BaseCallback, *_: Any, **options: Any) -> RolloutReturn:
        """Play into the replay buffer. In our recipes, that is one step of every game."""
        remaining, steps, episodes, go_on = self.follow_schedules(), 0, 0, True
        self.exploration_rate = remaining * self.settings.epsilon_start + (1 - remaining) * self.settings.epsilon_end
        self.logger.record("rollout/exploration_rate", self.exploration_rate)
        self.policy.set_training_mode(False)
        callback.on_rollout_start()
        while go_on and should_collect_more_steps(options["train_freq"], steps, episodes):
            go_on, ended = self._step(env, callback, self.replay_buffer)
            steps, episodes = steps + 1, episodes + ended
        self._episode_num += episodes
        if (every := options.get("log_interval")) and self._episode_num % every < episodes:
            self.dump_logs()
        callback.on_rollout_end()
        return RolloutReturn(steps * env.num_envs, episodes, go_on)

    def _step(self, env: VecEnv, callback: BaseCallback, replay_buffer: MaskedReplayBuffer) -> tuple[bool, int]:
        """Returns whether to go on, and how many games ended. Callbacks read the variables by their names."""
        epsilon = 1 if self.num_timesteps < self.learning_starts else self.exploration_rate
        actions = self._choose(
            torch.as_tensor(self._last_obs), self.masks_of(env), epsilon, self._fast_path(self.q_net)
        )
        new_obs, rewards, dones, infos, handover = self.play(env, actions, callback)
        callback.update_locals(locals())
        if not callback.on_step():
            return False, 0
        # After an ending `new_obs` is the next game's, which `dones` keeps out of the target.
        replay_buffer.next_masks[replay_buffer.pos] = self.masks_of(env)
        replay_buffer.passed[replay_buffer.pos] = handover.passed
        replay_buffer.rival_rewards[replay_buffer.pos] = replay_buffer.reward_scale * handover.rival_rewards
        replay_buffer.add(self._last_obs, new_obs, actions, rewards, dones, infos)
        self._last_obs = new_obs
        self._move_target_network()
        return True, int(dones.sum())

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        self.policy.set_training_mode(True)
        own, target = self._fast_path(self.q_net), self._fast_path(self.q_net_target)
        for _ in range(gradient_steps):
            batch = self.replay_buffer.draw(batch_size)
            loss = self._fast_gradients(own, target, batch) if own and target else self._gradients(batch)
            self.descend()
        self._n_updates += gradient_steps
        self.logger.record("train/loss", loss)

    def _gradients(self, arrays: Transitions) -> float:
        batch = Transitions(*(torch.as_tensor(column, device=self.device) for column in arrays))
        with torch.no_grad():
            best = masked(self.q_net(batch.next_observations), batch.next_masks).argmax(1, keepdim=True)
            next_values = _values_of(best, self.q_net_target, batch.next_observations)
            targets = torch.as_tensor(self._targets(arrays, next_values.float().cpu().numpy()), device=self.device)
        # Squared, not Huber's: that would learn a value that discounts the rare big throws.
        loss = torch.nn.functional.mse_loss(_values_of(batch.actions, self.q_net, batch.observations), targets)
        self.policy.optimizer.zero_grad()
        loss.backward()
        return loss.item()

    def _targets(self, batch: Transitions, next_values: np.ndarray) -> np.ndarray:
        to_come = self.gamma * (1 - batch.dones) * handed_back(next_values, batch.passed)
        return with_rivals(batch.rewards, batch.rival_rewards) + to_come

    def _fast_gradients(self, own: FastNetwork, target: FastNetwork, batch: Transitions) -> float:
        rows, actions = np.arange(len(batch.actions)), batch.actions.ravel()

        def value_of(chosen: np.ndarray, fast: FastNetwork, vectors: np.ndarray, for_backward: bool) -> np.ndarray:
            alone = np.zeros_like(batch.next_masks)
            alone[rows, chosen] = True
            advantages, values = fast.forward(vectors, alone, for_backward)
            values[:, 0] += advantages[rows, chosen]
            return values

        best = own.forward(batch.next_observations, batch.next_masks)[0].argmax(axis=1)
        next_values = value_of(best, target, batch.next_observations, for_backward=False)
        errors = value_of(actions, own, batch.observations, for_backward=True) - self._targets(batch, next_values)
        d_advantages, d_values = np.zeros(batch.next_masks.shape, np.float32), 2 / errors.size * errors
        d_advantages[rows, actions] = d_values[:, 0]
        own.backward(d_advantages, d_values)
        return float(np.mean(errors**2))

    @torch.no_grad()
    def _choose(self, vectors: Any, mask: Any, epsilon: float, fast: FastNetwork | None = None) -> np.ndarray:
        """Epsilon-greedy with a coin for each game; the stock class tosses one for the whole batch."""
        values, greedy = np.empty(mask.shape, np.float32), np.ones(len(mask), bool)
        if epsilon:
            values, greedy = torch.rand(mask.shape).numpy(), torch.rand(len(mask)).numpy() >= epsilon
        if greedy.any() and fast:
            values[greedy] = fast.forward(vectors.numpy()[greedy], mask[greedy])[0]
        elif greedy.any():
            values[greedy] = self.q_net(vectors[greedy].to(self.device)).cpu().numpy()
        return best_legal(values, mask)

    @torch.no_grad()
    def _move_target_network(self) -> None:
        torch._foreach_lerp_(list(self.q_net_target.parameters()), list(self.q_net.parameters()), self.tau)
        for target, own in zip(self.batch_norm_stats_target, self.batch_norm_stats, strict=True):
            target.copy_(own)

    def _fast_path(self, network: Any) -> FastNetwork | None:
        return self.fast_form_of(network, max(self.n_envs, self.batch_size))

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        vectors, batched = self.policy.obs_to_tensor(observation)
        shape = len(vectors), flatdim(self.action_space)
        mask = np.ones(shape, bool) if action_masks is None else np.reshape(np.asarray(action_masks, bool), shape)
        actions = self._choose(vectors, mask, 0 if deterministic else self.exploration_rate)
        return (actions if batched else actions.squeeze(axis=0)), state

    def snapshot(self) -> dict[str, Any]:
        buffer = self.replay_buffer
        filled = {name: getattr(buffer, name)[: buffer.size()] for name in Transitions._fields}
        return {"replay": filled, "position": buffer.pos, "full": buffer.full}

    def restore(self, saved: dict[str, Any]) -> None:
        buffer = self.replay_buffer
        buffer.pos, buffer.full = saved["position"], saved["full"]
        for name in Transitions._fields:
            getattr(buffer, name)[: buffer.size()] = saved["replay"][name]
