"""A user's two learning rules, and two stock Stable-Baselines3 classes, for --code."""

import copy
from functools import partial

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN

from agents.plugins import LearningRule, register


def size_of(tensors):
    return sum(float(tensor.detach().abs().sum()) for tensor in tensors)


class Keeper(LearningRule):
    """An actor-critic that keeps one of everything that a checkpoint can hold, and changes each in every update.

    It records each as the update finds it, under found/, and as the update leaves it, under left/.
    """

    class Settings(LearningRule.Settings):
        tau: float = 0.25

    def setup(self):
        self.target = copy.deepcopy(self.network)
        self.forecast = torch.nn.Linear(2, 1)
        self.forecast_optimizer = torch.optim.Adam(self.forecast.parameters(), lr=0.05)
        self.temperature = torch.ones(1, requires_grad=True)
        self.temperature_optimizer = torch.optim.SGD([self.temperature], lr=0.01, momentum=0.5)
        self.mean_observation = torch.zeros(())
        self.action_counts = np.zeros(4, np.int64)
        self.updates, self.decay = 0, 1.0
        self.losses = []
        self.by_update = {"rows": {}, "pair": (0, np.float32(0))}

    def update(self, rollout):
        self.record_state("found")
        with torch.no_grad():
            returns = rollout.rewards + rollout.follows * self.target(rollout.next_observations)[1]
        outputs, values = self.network(rollout.observations, rollout.masks)
        taken = outputs.log_softmax(1).gather(1, rollout.actions[:, None])[:, 0]
        loss = ((values - returns) ** 2).mean() - (taken * rollout.advantages(gae_lambda=0.5)).mean()
        self.descend(loss)
        self.train_own_parts(rollout)
        self.count(rollout, loss.item())
        self.record_state("left")

    def train_own_parts(self, rollout):
        guess = self.forecast(torch.stack([rollout.values, rollout.log_probs], dim=1))[:, 0]
        self.forecast_optimizer.zero_grad()
        self.temperature_optimizer.zero_grad()
        (((guess - rollout.rewards) ** 2).mean() + (self.temperature**2).sum()).backward()
        self.forecast_optimizer.step()
        self.temperature_optimizer.step()
        with torch.no_grad():
            for behind, ahead in zip(self.target.parameters(), self.network.parameters(), strict=True):
                behind.lerp_(ahead, self.settings.tau)

    def count(self, rollout, loss):
        self.mean_observation = self.mean_observation + rollout.observations.mean()
        self.action_counts += np.bincount(rollout.actions.numpy() % 4, minlength=4)
        self.updates, self.decay = self.updates + 1, 0.9 * self.decay
        self.losses.append(1 + abs(loss))
        self.by_update["rows"][self.updates] = len(rollout.actions)
        self.by_update["pair"] = (self.updates, np.float32(self.progress))

    def record_state(self, when):
        moments = [value for state in self.forecast_optimizer.state.values() for value in state.values()]
        figures = {
            "network": size_of(self.network.parameters()),
            "target": size_of(self.target.parameters()),
            "module": size_of(self.forecast.parameters()),
            "optimizer": size_of(moments),
            "trained_tensor": self.temperature.item(),
            "tensor": self.mean_observation.item(),
            "array": self.action_counts @ np.arange(1, 5),
            "whole_number": self.updates,
            "real_number": self.decay,
            "list": sum(self.losses),
            "dict": sum(update * rows for update, rows in self.by_update["rows"].items()),
            "tuple": sum(self.by_update["pair"]),
        }
        for name, figure in figures.items():
            self.record(f"{when}/{name}", figure)


class Explorer(LearningRule):
    """Q-learning, which chooses its own actions."""

    class Settings(LearningRule.Settings):
        epsilon: float = 0.3

    def choose(self, outputs, masks):
        explore = torch.rand(len(masks)) < self.settings.epsilon * (1 - self.progress)
        return torch.where(explore, masks.float().multinomial(1)[:, 0], outputs.argmax(1))

    def update(self, rollout):
        with torch.no_grad():
            best_next = self.network(rollout.next_observations, rollout.next_masks)[0].amax(1)
        taken = self.network(rollout.observations)[0].gather(1, rollout.actions[:, None])[:, 0]
        self.descend(((taken - rollout.rewards - rollout.follows * best_next) ** 2).mean())


register("algo", "keeper", Keeper)
register("algo", "explorer", Explorer)
register("algo", "stock-ppo", partial(MaskablePPO, n_steps=8, batch_size=32))
register("algo", "stock-dqn", partial(DQN, buffer_size=48, learning_starts=32, batch_size=16))
