"""Double DQN (van Hasselt et al., 2016, arXiv:1509.06461), with a dueling head, action masks and self-play."""

import copy

import numpy as np
import torch
from torch import Tensor

from agents.config.sections import DQNConfig
from agents.learning.algorithm import Algorithm
from agents.learning.positions import Positions
from agents.learning.replay import ReplayBuffer
from agents.learning.rollout import Rollout
from agents.nets.network import Network
from agents.runs.upgrades.pickles import old_names_of
from general_env.agent import best_legal

__getattr__ = old_names_of(__name__)  # For the zips of earlier releases.


class DQN(Algorithm):
    """Q-learning with a replay buffer, and a target network that follows by Polyak averaging.

    Each rollout is one step of every game. In self-play for more than two, the other seats' values are learned too.
    Those do not depend on the action, so they are the values of the exploring play.
    """

    network_name = "q_net"
    learns_q_values = True
    settings: DQNConfig
    network: Network

    def setup(self) -> None:
        self.target = copy.deepcopy(self.network)
        self.replay = ReplayBuffer(self.settings.replay_steps, self.config.env.num_envs)

    def act(self, positions: Positions) -> np.ndarray:
        """Epsilon-greedy among the legal actions, with a coin for each game."""
        settings, masks = self.settings, positions.masks.cpu().numpy()
        epsilon = self.between(settings.epsilon_start, settings.epsilon_end)
        self.record("rollout/exploration_rate", epsilon)
        explores = (self.rng.random(len(masks)) < epsilon) | (self.steps < settings.warmup_steps)
        scores = np.empty(masks.shape, np.float32)
        scores[explores] = self.rng.random((explores.sum(), masks.shape[1]), np.float32)  # The best is then random.
        if not explores.all():
            rows = torch.as_tensor(np.flatnonzero(~explores), device=self.device)
            seen = positions.observations.index_select(0, rows), positions.masks.index_select(0, rows)
            scores[~explores] = self.network.q_values(*seen)[0].cpu().numpy()
        return best_legal(scores, masks)

    def update(self, rollout: Rollout) -> None:
        settings = self.settings
        self.replay.add(rollout)
        with torch.no_grad():
            torch._foreach_lerp_(list(self.target.parameters()), list(self.network.parameters()), settings.tau)
            if self.network.has_modes:  # A user's policy may keep statistics, as BatchNorm does.
                for target, own in zip(self.target.buffers(), self.network.buffers(), strict=True):
                    target.copy_(own)
        if self.steps + rollout.games > settings.warmup_steps:
            for _ in range(settings.updates):
                self.descend(self.loss(self.replay.sample(settings.batch_size, self.rng)))

    def loss(self, batch: Rollout) -> Tensor:
        """The squared TD error. Huber's loss would learn a value that discounts rare large rewards."""
        with torch.no_grad():  # The network picks the next action, and the target network values it.
            next_q_values, _ = self.network.q_values(batch.next_observations, batch.next_masks)
            best = torch.as_tensor(next_q_values.cpu().numpy().argmax(1), device=self.device)
            next_values = self._seat_values(best, self.target, batch.next_observations, batch.next_masks)
            targets = batch.td_targets(next_values, self.settings.gamma)
        values = self._seat_values(batch.actions, self.network, batch.observations, batch.masks)
        return torch.nn.functional.mse_loss(values, targets)

    @staticmethod
    def _seat_values(actions: Tensor, network: Network, observations: Tensor, masks: Tensor) -> Tensor:
        """(rows, valued seats): each action's Q-value to the mover, and the position's value to each other seat."""
        # These masks only save work. Our dueling head subtracts no mean, so no Q-value depends on the other actions.
        only_these = torch.zeros_like(masks).scatter_(1, actions[:, None], True)
        q_values, values = network.q_values(observations, only_these)
        return torch.cat([q_values.gather(1, actions[:, None]), values[:, 1:]], dim=1)
