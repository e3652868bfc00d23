"""Muon for the trunk's matrices and Adam for the rest, as one optimiser.

Torch's own Muon computes in bfloat16, which is many times slower on a processor without it.
"""

from typing import Any

import torch

from agents.learning.network import Network
from agents.runs.config import OptimizerConfig

# The quintic Newton-Schulz iteration of Keller Jordan's Muon, as torch.optim.Muon has it.
_A, _B, _C = 3.4445, -4.7750, 2.0315
_ITERATIONS = 5


class MuonAndAdam(torch.optim.Adam):
    def __init__(self, network: Network, config: OptimizerConfig) -> None:
        self._config = config
        matrices = network.matrices() if config.muon else []
        rest = [parameter for parameter in network.parameters() if all(parameter is not m for m in matrices)]
        groups = [{"params": rest, "lr": config.learning_rate}, {"params": matrices, "lr": config.muon_learning_rate}]
        super().__init__(groups, fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group, momentum = self.param_groups[1], self._config.muon_momentum
        for matrix in group["params"]:
            # Adam expects a step count in every state that it loads.
            state = self.state[matrix] or {"step": torch.zeros(()), "momentum": torch.zeros_like(matrix)}
            self.state[matrix] = state
            state["momentum"].lerp_(matrix.grad, 1 - momentum)
            direction = _orthogonalised(matrix.grad.lerp(state["momentum"], momentum))
            matrix.mul_(1 - group["lr"] * self._config.muon_weight_decay)
            matrix.add_(direction, alpha=-group["lr"] * max(1, matrix.shape[0] / matrix.shape[1]) ** 0.5)
            matrix.grad = None  # So that Adam passes it by.
        return super().step(closure)


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """The matrix with all of its singular values brought near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=_B, alpha=_C), matrix, beta=_A)
    return matrix


def scale_learning_rates(optimizer: torch.optim.Optimizer, share: float) -> None:
    """Set every group's rate to a share of the one that it started with."""
    for group in optimizer.param_groups:
        group["lr"] = share * group.setdefault("initial_lr", group["lr"])
