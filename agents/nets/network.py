"""What every network offers to the algorithms: its outputs and values, and the policy that they define."""

import contextlib
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from agents.config.sections import OptimizerConfig
from agents.nets import categorical
from agents.nets.categorical import masked
from agents.nets.optimizer import MuonAndAdam


class Compute(NamedTuple):
    """How a network works out its passes. The default is for playing, and the trainer sets its own."""

    dtype: torch.dtype = torch.float32  # Of the hidden layers' matrix products. Weights and results stay float32.
    fast: bool = True  # Whether it takes the kernels in fast/ where it can.
    threads: int = 1  # How many threads an MLP's kernels split the rows among.

    def autocast(self, device: torch.device) -> contextlib.AbstractContextManager[object]:
        """Turns off autocast's weight cache, which would serve stale copies after an optimiser step."""
        if self.dtype == torch.float32 and not torch.is_autocast_enabled(device.type):
            return contextlib.nullcontext()  # It is much quicker to enter.
        return torch.autocast(device.type, torch.bfloat16, self.dtype == torch.bfloat16, cache_enabled=False)


class Choice(NamedTuple):
    """An action for each game, and what the network made of the position, if the algorithm needs that later."""

    actions: Tensor  # (games,)
    log_probs: Tensor | None = None  # (games,), of these actions.
    values: Tensor | None = None  # (games, valued seats)


class Network(nn.Module):
    """A module from observations to an output for each action and a value for each seat."""

    compute = Compute()
    has_modes = False  # Whether it may hold layers such as Dropout.

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Returns (games, actions) outputs and (games, valued seats) values, the mover's first.

        An action that the boolean `masks` forbid gets the output `FORBIDDEN`.
        """
        raise NotImplementedError

    @torch.no_grad()
    def logits(self, observations: np.ndarray, masks: np.ndarray | None) -> np.ndarray:
        """The outputs alone, for an encoder's batch. Our networks have a quicker way to them than through torch."""
        return self(self.as_input(observations), None if masks is None else torch.tensor(masks))[0].numpy(force=True)

    @torch.no_grad()
    def on_arrays(self, run: Callable[[Tensor], tuple[Tensor, Tensor]], observations: np.ndarray) -> list[np.ndarray]:
        """The results of one of its passes, such as `q_values`, for an encoder's batch."""
        return [result.numpy(force=True) for result in run(self.as_input(observations))]

    def sample(self, observations: Tensor, masks: Tensor, rng: np.random.Generator) -> Choice:
        """Draw a legal action for each game from the softmax of the outputs."""
        logits, values = self(observations, masks)
        return Choice(*categorical.sample(logits, masks, rng), values)

    def evaluate(self, observations: Tensor, masks: Tensor, actions: Tensor) -> tuple[categorical.Statistics, Tensor]:
        """Returns the actions' log-probabilities with the policy's entropy, and the values."""
        logits, values = self(observations, masks)
        return categorical.statistics(logits, actions), values

    def q_values(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """As `forward`, with an uncentred dueling head: an action's Q-value is its output plus the mover's value."""
        advantages, values = self(observations, masks)
        return advantages + values[:, :1], values

    def train(self, mode: bool = True) -> Self:
        """Our own layers act alike in both modes, so switching need not visit them. That shows in DQN's speed."""
        self.training = mode
        return super().train(mode) if self.has_modes else self

    def may_use_kernels(self, observations: Tensor) -> bool:
        """They take rows on the CPU, give no gradient of the observations, and are opaque to tracers."""
        if not (self.compute.fast and observations.is_cpu and observations.ndim == 2):
            return False
        traced = torch.jit.is_tracing() or torch.compiler.is_compiling() or torch._C._are_functorch_transforms_active()
        return not (traced or observations.requires_grad or torch.is_autocast_enabled("cpu")) and len(observations) > 0

    def may_take_arrays(self) -> bool:
        """Whether `logits` may go to the kernels at once."""
        is_watched = self._forward_hooks or self._forward_pre_hooks
        return self.compute.fast and not is_watched and self.value.weight.is_cpu  # type: ignore[union-attr,return-value]

    def as_input(self, observations: np.ndarray) -> Tensor:
        """An encoder's batch as a tensor on the network's device."""
        weights = next(self.parameters(), None)
        return torch.as_tensor(observations, device=next(self.buffers()).device if weights is None else weights.device)

    def hidden_matrices(self) -> list[Tensor]:
        """The weights that Muon trains."""
        raise NotImplementedError

    def make_optimizer(self, config: OptimizerConfig) -> torch.optim.Optimizer:
        return MuonAndAdam(list(self.parameters()), self.hidden_matrices(), config, self.compute.dtype)

    def saved_as(self, name: str) -> nn.Module:
        """A module whose `state_dict` has the weights under the names that a run folder stores."""
        return nn.ModuleDict({name: self})


class OwnNetwork(Network):
    """A user's module as a `Network`. From observations it gives the outputs, or the outputs and the values."""

    has_modes = True

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        result = self.module(observations)
        outputs, values = result if isinstance(result, tuple) else (result, result.new_zeros(result.shape[0]))
        return masked(outputs, masks), values.reshape(outputs.shape[0], -1)

    def hidden_matrices(self) -> list[Tensor]:
        return [layer.weight for layer in self.modules() if isinstance(layer, nn.Linear)][:-1]

    def saved_as(self, name: str) -> nn.Module:
        return nn.ModuleDict({name: self.module})


@torch.no_grad()
def start_near_zero(*heads: nn.Module) -> None:
    """Shrink the first weights of output layers, so that every action starts about as likely as the next."""
    for head in heads:
        for parameter in head.parameters():
            parameter.mul_(0.01)


def share_weights(source: nn.Module, target: nn.Module) -> None:
    """Give `target` the very tensors of `source`, so that it follows any training of that."""
    for name, parameter in source.named_parameters():
        target.get_parameter(name).requires_grad_(parameter.requires_grad)  # Loading copies this flag back.
    target.load_state_dict(source.state_dict(keep_vars=True), assign=True)
