"""A Stable-Baselines3 model as an `Agent`."""

from typing import Any

import numpy as np
import torch
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from scipy import special
from stable_baselines3.dqn.policies import DQNPolicy

from agents.learning.algorithm import Algorithm
from agents.learning.network import NetworkPolicy
from agents.learning.ppo import Policy
from general_env.agent import Agent, best_legal
from general_env.game import Game, View
from general_env.observations import Encoder

_CHUNK = 2048  # Rows a pass: enough to be fast, and few enough to stay in the processor's cache.


class NetworkAgent(Agent):
    """Takes the legal action that its model likes best."""

    def __init__(self, game: Game, reader: Game, model: Any, encoder: Encoder, *, sweepable: bool = False) -> None:
        """`reader` is the game as the model sees it, which may be its one-player form or a later version."""
        super().__init__(game)
        self.reader = reader
        self.model, self.encoder, self.sweepable = model, encoder, sweepable
        # Only our own trainer scales the rewards.
        self.reward_scale = (
            reader.reward_scale if isinstance(model, Algorithm) or isinstance(model.policy, NetworkPolicy) else 1
        )

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return best_legal(self.preferences(observation), mask)

    def opinion(self, view: View, mask: np.ndarray) -> tuple[str, np.ndarray]:
        """What the model thinks of each action, and in which unit: "probability", "chances" or "points" to come."""
        outputs = self.preferences(view)
        if not isinstance(self.model.policy, DQNPolicy | QRDQNPolicy):
            return "probability", special.softmax(np.where(mask, outputs, -np.inf), axis=1)
        returns = outputs / self.reward_scale
        return ("points", returns) if self.reader.players == 1 else ("chances", (returns.clip(-1, 1) + 1) / 2)

    @torch.no_grad()
    def preferences(self, view: View) -> np.ndarray:
        """(games, actions): the model's logits or Q-values, unmasked."""
        policy = self.model.policy
        if policy.training:
            policy.set_training_mode(False)
        games = len(next(iter(view.values())))
        outputs = np.empty((games, self.game.n_actions), np.float32)
        for start in range(0, games, _CHUNK):
            rows = slice(start, start + _CHUNK)
            encoded = self._encoded({key: values[rows] for key, values in view.items()})
            outputs[rows] = outputs_and_values(policy, encoded)[0][:, : self.game.n_actions].cpu().numpy()
        return outputs

    @torch.no_grad()
    def expected_returns(self, view: View) -> np.ndarray:
        """(games, players), in the order of the seats. It is for our own PPO, trained by self-play on a map."""
        values = self.model.policy.predict_values(self._encoded(view)).cpu().numpy() / self.reward_scale
        values = np.hstack([values, -values]) if values.shape[1] == 1 else values
        return np.take_along_axis(values, (np.arange(self.game.players) - view["seat"]) % self.game.players, axis=1)

    def _encoded(self, view: View) -> Any:
        """A later version of a game shows more keys. They are 0 in any position of the earlier one."""
        games, spaces = len(next(iter(view.values()))), self.reader.view_space.spaces.items()
        seen = {key: view[key] if key in view else np.zeros((games, *box.shape), box.dtype) for key, box in spaces}  # type: ignore[misc]
        return self.model.policy.obs_to_tensor(self.encoder.encode(seen))[0]


def outputs_and_values(policy: Any, observation: Any) -> tuple[torch.Tensor, torch.Tensor | None]:
    """Any policy's unmasked logits and values, or else its Q-values alone. It can be traced."""
    if isinstance(policy, Policy):
        logits, values = policy.network(observation)
        return logits, values[:, 0]
    if isinstance(policy, DQNPolicy):
        return policy.q_net(observation), None
    if isinstance(policy, QRDQNPolicy):
        return policy.quantile_net(observation).mean(1), None
    return policy.get_distribution(observation).distribution.logits, policy.predict_values(observation)[:, 0]
