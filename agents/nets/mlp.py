"""The default network: a multilayer perceptron whose trunk serves both the actions and the values."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from agents.config.sections import NetworkConfig
from agents.nets.categorical import masked
from agents.nets.fast.passes import Job, Passes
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
        groups = game.action_groups() if config.group_actions else None
        key, table = groups or (None, np.arange(game.n_actions)[np.newaxis])
        self.register_buffer("group_table", torch.tensor(table, dtype=torch.int32), persistent=False)
        for name, weights in (("group_key", key), ("value_scale", game.value_scale() if config.scale_value else None)):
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
        self._layer_types = [type(layer) for layer in self._layers()]

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        observations = observations.float()
        heads = self._fast_heads if self._suits_kernels(observations) else self._plain_heads
        outputs, values = heads(observations, masks)
        if self.value_scale is not None:
            values = values * _weighted_sum(observations, self.value_scale).unsqueeze(1)
        if self.value_limit:
            values = self.value_limit * values.tanh()
        return outputs, values

    def hidden_matrices(self) -> list[Tensor]:
        return [layer.weight for layer in self.trunk if isinstance(layer, nn.Linear)]

    def _plain_heads(self, observations: Tensor, masks: Tensor | None) -> tuple[Tensor, Tensor]:
        """The masked outputs and the value head's results, in plain torch, which can be traced and exported."""
        with self.compute.autocast(observations.device):
            hidden = self.trunk(observations).float()
        outputs = self.actions(hidden)
        if self.group_key is not None:
            outputs = outputs.gather(1, self.group_table[self._group_rows(observations)].long())
        return masked(outputs, masks), self.value(hidden)

    def _fast_heads(self, observations: Tensor, masks: Tensor | None) -> tuple[Tensor, Tensor]:
        """The same by the kernels, which work out the outputs of legal actions alone."""
        shape = len(observations), self.group_table.shape[1]
        job = Job(
            observations,
            np.ones(shape, bool) if masks is None else np.array(np.asarray(masks), bool, order="C").reshape(shape),
            self.group_table.numpy(),
            self._group_rows(observations).numpy(),
            self.layer_norm,
            self.compute.dtype,
            self.compute.threads,
            torch.is_grad_enabled(),
            partial(self._plain_heads, observations, masks),
        )
        # This is several times quicker than `self.parameters()`.
        parameters = [parameter for layer in self._layers() for parameter in layer._parameters.values()]
        return Passes.apply(job, *parameters)

    def _suits_kernels(self, observations: Tensor) -> bool:
        """They take rows on the CPU, give no gradient of the observations, and are opaque to tracers and hooks."""
        if not (self.compute.fast and observations.is_cpu and observations.ndim == 2 and len(observations)):
            return False
        layers = self._layers()
        if [type(layer) for layer in layers] != self._layer_types:
            return False
        if any(it._forward_hooks or it._forward_pre_hooks or it._backward_hooks for it in (self.trunk, *layers)):
            return False
        traced = torch.jit.is_tracing() or torch.compiler.is_compiling() or torch._C._are_functorch_transforms_active()
        return not (traced or observations.requires_grad or torch.is_autocast_enabled("cpu"))

    def _layers(self) -> tuple[nn.Module, ...]:
        return *self.trunk, self.actions, self.value

    def _group_rows(self, observations: Tensor) -> Tensor:
        """For each observation, the row of `group_table` that holds its actions' groups."""
        if self.group_key is None:
            return torch.zeros(len(observations), dtype=torch.int64)
        return _weighted_sum(observations, self.group_key).round().long().clamp(0, self.group_table.shape[0] - 1)


def _weighted_sum(observations: Tensor, weights: Tensor) -> Tensor:
    return observations[:, : weights.shape[0]].detach() @ weights
