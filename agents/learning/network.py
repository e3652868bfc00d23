"""The network that PPO and DQN share: one trunk, an output for each action, and the seats' values."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.policies import BasePolicy
from torch import nn

from agents.runs.config import Config
from agents.runs.sections import NetworkConfig
from general_env.game import Game

FORBIDDEN = -1e8  # What a mask puts in place of an illegal action's output. Infinity would breed NaN.


class Network(nn.Module):
    """It computes with tensors alone, so it can be traced and exported."""

    group_key: torch.Tensor | None  # The game's `action_groups` and `value_scale`, where they are used.
    group_table: torch.Tensor
    value_scale: torch.Tensor | None

    def __init__(self, inputs: int, game: Game, config: NetworkConfig, valued_seats: int = 1) -> None:
        super().__init__()
        key, table = (config.group_actions and game.action_groups()) or (None, np.arange(game.n_actions)[np.newaxis])
        self.register_buffer("group_table", torch.tensor(table, dtype=torch.int32), persistent=False)
        for name, weights in (("group_key", key), ("value_scale", game.value_scale() if config.scale_value else None)):
            self.register_buffer(name, None if weights is None else torch.tensor(weights).float(), persistent=False)
        self.value_limit = game.reward_scale if game.players > 1 else 0.0  # No position is worth more than a win.
        self.trunk = nn.Sequential()
        for layer in range(config.depth):
            self.trunk.append(nn.Linear(config.width if layer else inputs, config.width))
            self.trunk.append(nn.LayerNorm(config.width) if config.layer_norm else nn.Identity())
            self.trunk.append(nn.SiLU())
        self.actions = nn.Linear(config.width, int(table.max()) + 1)
        self.value = nn.Linear(config.width, valued_seats)
        with torch.no_grad():  # Start with every action about as likely as the next.
            for parameter in (*self.actions.parameters(), *self.value.parameters()):
                parameter.mul_(0.01)

    def forward(self, vectors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """(games, actions) outputs and (games, valued seats) values, the mover's first."""
        vectors = vectors.float()
        hidden = self.trunk(vectors)
        outputs = self.actions(hidden)
        with torch.autocast(vectors.device.type, enabled=False):  # Advantages are small differences of values.
            outputs, values = outputs.float(), self.value(hidden.float())
            if self.group_key is not None:
                rows = _weighted_sum(vectors, self.group_key).round().long().clamp(0, self.group_table.shape[0] - 1)
                outputs = outputs.gather(1, self.group_table[rows].long())
            if self.value_scale is not None:
                values = values * _weighted_sum(vectors, self.value_scale).unsqueeze(1)
        if self.value_limit:
            values = self.value_limit * values.tanh()
        return outputs, values

    def matrices(self) -> list[torch.Tensor]:
        return [layer.weight for layer in self.trunk if isinstance(layer, nn.Linear)]


class NetworkPolicy(BasePolicy):
    """What PPO's and DQN's policies share: each is made from a game and a config, and is saved with them."""

    def __init__(
        self,
        observation_space: Any,
        action_space: Any,
        lr_schedule: Any,
        game: Game,
        config: Config,
        plays_a_mix: bool = False,
    ) -> None:
        self.game, self.config, self.plays_a_mix = game, config, plays_a_mix
        super().__init__(observation_space, action_space, lr_schedule)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        spaces = {"observation_space": self.observation_space, "action_space": self.action_space}
        return spaces | {"lr_schedule": self._dummy_schedule, "game": self.game, "config": self.config}


def _weighted_sum(vectors: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return vectors[:, : weights.shape[0]].detach() @ weights


def masked(outputs: torch.Tensor, mask: torch.Tensor | np.ndarray | None) -> torch.Tensor:
    if mask is None:
        return outputs
    allowed = torch.as_tensor(mask, dtype=torch.bool, device=outputs.device).reshape(outputs.shape)
    return torch.where(allowed, outputs, FORBIDDEN)
