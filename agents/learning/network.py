"""The network that PPO and DQN share: one trunk, an output for each action, and a value."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from agents.runs.config import NetworkConfig
from general_env.game import Game

FORBIDDEN = -1e8  # What a mask puts in place of an illegal action's output. Infinity would breed NaN.


class Network(nn.Module):
    def __init__(self, inputs: int, game: Game, config: NetworkConfig) -> None:
        super().__init__()
        self._game = game
        self._grouped = bool(config.group_actions and game.n_action_groups)
        self._scaled = bool(config.scale_value)
        self.trunk = nn.Sequential()
        for layer in range(config.depth):
            self.trunk.append(nn.Linear(config.width if layer else inputs, config.width))
            self.trunk.append(nn.LayerNorm(config.width) if config.layer_norm else nn.Identity())
            self.trunk.append(nn.SiLU())
        self.actions = nn.Linear(config.width, game.n_action_groups if self._grouped else game.n_actions)
        self.value = nn.Linear(config.width, 1)
        with torch.no_grad():  # Start with every action about as likely as the next.
            for parameter in (*self.actions.parameters(), *self.value.parameters()):
                parameter.mul_(0.01)

    def forward(self, vectors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """(games, actions) outputs and (games, 1) values."""
        hidden = self.trunk(vectors.float())
        outputs = self.actions(hidden)
        if self._grouped:
            outputs = outputs.gather(1, _apply(self._game.action_groups, vectors))
        with torch.autocast(vectors.device.type, enabled=False):  # Advantages are small differences of values.
            outputs, values = outputs.float(), self.value(hidden.float())
        if self._scaled:
            values = values * _apply(self._game.value_scale, vectors).unsqueeze(1)
        if self._game.players > 1:  # No position is worth more than a win.
            values = self._game.reward_scale * values.tanh()
        return outputs, values

    def matrices(self) -> list[torch.Tensor]:
        return [layer.weight for layer in self.trunk if isinstance(layer, nn.Linear)]


def _apply(hook: Callable[[np.ndarray], np.ndarray], vectors: torch.Tensor) -> torch.Tensor:
    return torch.from_numpy(hook(vectors.detach().float().cpu().numpy())).to(vectors.device)


def masked(outputs: torch.Tensor, mask: torch.Tensor | np.ndarray | None) -> torch.Tensor:
    if mask is None:
        return outputs
    allowed = torch.as_tensor(mask, dtype=torch.bool, device=outputs.device).reshape(outputs.shape)
    return torch.where(allowed, outputs, FORBIDDEN)
