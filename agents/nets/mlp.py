"""The default network: a multilayer perceptron whose trunk serves both the actions and the values."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from agents.config.sections import NetworkConfig
from agents.nets.categorical import masked
from agents.nets.fast.arrays import arrays_of
from agents.nets.fast.mlp_pass import Job, Weights, action_groups_of, forward_pass, job_for
from agents.nets.fast.passes import Passes
from agents.nets.network import Network, start_near_zero
from general_env.game import Game


class MLP(Network):
    """Hidden layers with LayerNorm and SiLU, under a linear head for the actions and one for the values.

    Two aids come from the game. Actions with the same effect share an output (`Game.action_groups`), and the values
    are multiplied by how much is left to gain (`Game.value_scale`). In play for a win, a tanh keeps the values between
    the scaled rewards of a loss and a win.
    """

    group_key: Tensor | None
    group_table: Tensor
    value_scale: Tensor | None

    def __init__(self, inputs: int, game: Game, config: NetworkConfig, valued_seats: int = 1) -> None:
        super().__init__()
        key, table = self._groups = action_groups_of(game, config)
        self.register_buffer("group_table", torch.tensor(table), persistent=False)
        value_scale = game.value_scale() if config.scale_value else None
        for name, weights in (("group_key", key if len(key) else None), ("value_scale", value_scale)):
            self.register_buffer(name, None if weights is None else torch.tensor(weights).float(), persistent=False)
        plays_to_win = game.players > 1 and not game.stakes  # No position is then worth more than a win.
        self.value_limit = game.reward_scale if plays_to_win else 0.0
        self.layer_norm = config.layer_norm
        self.trunk = nn.Sequential()
        for layer in range(config.depth):
            self.trunk.append(nn.Linear(config.width if layer else inputs, config.width))
            self.trunk.append(nn.LayerNorm(config.width) if config.layer_norm else nn.Identity())
            self.trunk.append(nn.SiLU())
        self.actions = nn.Linear(config.width, int(table.max()) + 1)
        self.value = nn.Linear(config.width, valued_seats)
        start_near_zero(self.actions, self.value)
        self._as_built = self._outline()

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        observations = observations.float()
        fast = self.may_use_kernels(observations) and self._has_plain_layers()
        outputs, values = (self._fast_heads if fast else self._plain_heads)(observations, masks)
        if self.value_scale is not None:
            values = values * _weighted_sum(observations, self.value_scale).unsqueeze(1)
        if self.value_limit:
            values = self.value_limit * values.tanh()
        return outputs, values

    def logits(self, observations: np.ndarray, masks: np.ndarray | None) -> np.ndarray:
        if self.may_take_arrays() and self._has_plain_layers():
            return forward_pass(self._job(observations, masks), needs_gradient=False)[0]
        return super().logits(observations, masks)

    def hidden_matrices(self) -> list[Tensor]:
        return [layer.weight for layer in self.trunk if isinstance(layer, nn.Linear)]

    def _plain_heads(self, observations: Tensor, masks: Tensor | None) -> tuple[Tensor, Tensor]:
        """The masked outputs and the value head's results, in plain torch, which can be traced and exported."""
        with self.compute.autocast(observations.device):
            hidden = self.trunk(observations).float()
        outputs = self.actions(hidden)
        if self.group_key is not None:
            outputs = outputs.gather(1, self.group_table[self._group_rows(observations, self.group_key)].long())
        return masked(outputs, masks), self.value(hidden)

    def _fast_heads(self, observations: Tensor, masks: Tensor | None) -> tuple[Tensor, Tensor]:
        """The same by the kernels, which work out the outputs of legal actions alone."""
        job = self._job(observations.numpy(), masks)
        if torch.is_grad_enabled():
            return Passes.apply(job, partial(self._plain_heads, observations, masks), observations, *self._weights())
        outputs, values, _ = forward_pass(job, needs_gradient=False)
        return torch.from_numpy(outputs), torch.from_numpy(values)

    def _job(self, observations: np.ndarray, masks: Tensor | np.ndarray | None) -> Job:
        job = job_for(Weights(arrays_of(self, self._weights()), self.layer_norm), observations, masks, *self._groups)
        return job._replace(in_bfloat16=self.compute.dtype == torch.bfloat16, threads=self.compute.threads)

    def _has_plain_layers(self) -> bool:
        """The kernels know only the layers that were built here, and would pass by any hook."""
        for module in (self.trunk, *self._layers()):
            if module._forward_hooks or module._forward_pre_hooks or module._backward_hooks:
                return False
        return self._outline() == self._as_built

    def _outline(self) -> list[object]:
        return [*map(type, self._layers()), *(getattr(weight, "shape", None) for weight in self._weights())]

    # These two are several times quicker than torch's own ways to the same, which shows in a single move.

    def _layers(self) -> list[nn.Module]:
        parts: Any = self._modules
        return [*parts["trunk"]._modules.values(), parts["actions"], parts["value"]]

    def _weights(self) -> list[Any]:
        return [parameter for layer in self._layers() for parameter in layer._parameters.values()]

    def _group_rows(self, observations: Tensor, key: Tensor) -> Tensor:
        """For each observation, the row of `group_table` that holds its actions' groups."""
        return _weighted_sum(observations, key).round().long().clamp(0, self.group_table.shape[0] - 1)


def _weighted_sum(observations: Tensor, weights: Tensor) -> Tensor:
    return observations[:, : weights.shape[0]].detach() @ weights
