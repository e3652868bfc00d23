"""Muon for the trunk's matrices and Adam for the rest, as one optimiser.

Torch's own Muon computes in bfloat16, which is many times slower on a processor without it.
"""

from typing import Any

import torch
from torch.nn.functional import pad

from agents.learning.graph_network import GraphNetwork
from agents.learning.network import Network
from agents.runs.sections import OptimizerConfig

# The quintic Newton-Schulz iteration of Keller Jordan's Muon, as torch.optim.Muon has it.
_A, _B, _C = 3.4445, -4.7750, 2.0315
_ITERATIONS = 5


class MuonAndAdam(torch.optim.Adam):
    def __init__(self, network: Network | GraphNetwork, config: OptimizerConfig) -> None:
        self._config = config
        matrices = network.matrices() if config.muon else []
        rest = [parameter for parameter in network.parameters() if all(parameter is not m for m in matrices)]
        groups = [{"params": rest, "lr": config.learning_rate}, {"params": matrices, "lr": config.muon_learning_rate}]
        super().__init__(groups, fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group, momentum = self.param_groups[1], self._config.muon_momentum
        matrices, directions = [matrix for matrix in group["params"] if matrix.grad is not None], []
        for matrix in matrices:
            # Adam expects a step count in every state that it loads.
            state = self.state[matrix] or {"step": torch.zeros(()), "momentum": torch.zeros_like(matrix)}
            self.state[matrix] = state
            state["momentum"].lerp_(matrix.grad, 1 - momentum)
            directions.append(matrix.grad.lerp_(state["momentum"], momentum))
            matrix.grad = None  # So that Adam passes it by.
        for matrix, direction in zip(matrices, _all_orthogonalised(directions), strict=True):
            matrix.mul_(1 - group["lr"] * self._config.muon_weight_decay)
            matrix.add_(direction, alpha=-group["lr"] * max(1, matrix.shape[0] / matrix.shape[1]) ** 0.5)
        return super().step(closure)


def _all_orthogonalised(matrices: list[torch.Tensor]) -> list[torch.Tensor]:
    """A trunk's matrices have equally many rows. Padded to squares they share each product, which is far quicker."""
    if len({len(matrix) for matrix in matrices}) != 1:
        return [_orthogonalised(matrix[None])[0] for matrix in matrices]
    width, first_inputs = matrices[0].shape
    if first_inputs > width:
        return [_orthogonalised(matrices[0][None])[0], *_all_orthogonalised(matrices[1:])]
    first, *others = _orthogonalised(torch.stack([pad(matrices[0], (0, width - first_inputs)), *matrices[1:]]))
    return [first[:, :first_inputs], *others]


def _orthogonalised(matrices: torch.Tensor) -> torch.Tensor:
    """(matrices, rows, columns), with all of their singular values brought near 1."""
    matrices = matrices / (torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(_ITERATIONS):
        gram = torch.bmm(matrices, matrices.mT)
        matrices = torch.baddbmm(matrices, torch.baddbmm(gram, gram, gram, beta=_B, alpha=_C), matrices, beta=_A)
    return matrices.float()


def scale_learning_rates(optimizer: torch.optim.Optimizer, share: float) -> None:
    """Set every group's rate to a share of the one that it started with."""
    for group in optimizer.param_groups:
        group["lr"] = share * group.setdefault("initial_lr", group["lr"])
