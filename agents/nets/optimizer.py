"""Muon for the hidden matrices and Adam for the rest, as one optimiser.

Torch's own Muon always computes in bfloat16, which is many times slower on a processor without it.
"""

import inspect
from collections import defaultdict
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import pad

from agents.config.sections import OptimizerConfig

# The quintic Newton-Schulz iteration of Keller Jordan's Muon, as torch.optim.Muon has it.
_A, _B, _C = 3.4445, -4.7750, 2.0315
_TALL = 1.25  # Rows for each column, beyond which a matrix's transpose gives the same result for less work.


class MuonAndAdam(torch.optim.Adam):
    """Adam, except that each of `matrices` steps along its orthogonalised Nesterov momentum, computed in `dtype`."""

    # Torch wraps these for its compiler, whose import would take longer than a short run.
    add_param_group = inspect.unwrap(torch.optim.Adam.add_param_group)
    state_dict = inspect.unwrap(torch.optim.Adam.state_dict)
    load_state_dict = inspect.unwrap(torch.optim.Adam.load_state_dict)
    _adams_step = inspect.unwrap(torch.optim.Adam.step)

    def __init__(
        self, parameters: list[Tensor], matrices: list[Tensor], config: OptimizerConfig, dtype: torch.dtype
    ) -> None:
        self._config, self._dtype = config, dtype
        matrices = matrices if config.muon else []
        rest = [parameter for parameter in parameters if all(parameter is not matrix for matrix in matrices)]
        groups = [{"params": rest, "lr": config.learning_rate}, {"params": matrices, "lr": config.muon_learning_rate}]
        super().__init__(groups, betas=(config.adam_momentum, 0.999), fused=True)

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> float | None:  # type: ignore[override]
        group, momentum = self.param_groups[1], self._config.muon_momentum
        matrices, directions = [matrix for matrix in group["params"] if matrix.grad is not None], []
        for matrix in matrices:
            # Adam expects a step count in every state that it loads.
            state = self.state[matrix] or {"step": torch.zeros(()), "momentum": torch.zeros_like(matrix)}
            self.state[matrix] = state
            state["momentum"].lerp_(matrix.grad, 1 - momentum)
            directions.append(matrix.grad.lerp_(state["momentum"], momentum))
            matrix.grad = None  # So that Adam passes it by.
        for matrix, direction in zip(
            matrices, _all_orthogonalised(directions, self._dtype, self._config.muon_steps), strict=True
        ):
            matrix.mul_(1 - group["lr"] * self._config.muon_weight_decay)
            matrix.add_(direction, alpha=-group["lr"] * max(1, matrix.shape[0] / matrix.shape[1]) ** 0.5)
        return self._adams_step(closure)


def parameters_of(optimizer: torch.optim.Optimizer) -> list[Tensor]:
    return [parameter for group in optimizer.param_groups for parameter in group["params"]]


def gradient_step(
    optimizer: torch.optim.Optimizer, loss: Tensor, max_norm: float, average: Callable[[Tensor], None] | None = None
) -> None:
    """Backpropagate the loss, clip the gradient's norm, and step. Every algorithm's steps are taken here.

    `average` replaces the flat gradient by its mean over a run's processes.
    """
    parameters = parameters_of(optimizer)
    for parameter in parameters:
        parameter.grad = None
    loss.backward()
    gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
    if gradients:  # As `clip_grad_norm_`, whose bookkeeping would be 2% of an update.
        flat = torch.cat([gradient.reshape(-1) for gradient in gradients])
        if average:
            average(flat)
            parts = flat.split([gradient.numel() for gradient in gradients])
            torch._foreach_copy_(gradients, [part.view_as(own) for part, own in zip(parts, gradients, strict=True)])
        norm = torch.linalg.vector_norm(flat).item()
        if norm > max_norm:
            torch._foreach_mul_(gradients, max_norm / (norm + 1e-6))
    optimizer.step()


def _all_orthogonalised(matrices: list[Tensor], dtype: torch.dtype, steps: int) -> list[Tensor]:
    """Orthogonalise each matrix. Those that have one shape once padded to squares share each product."""
    is_tall = [len(matrix) > _TALL * matrix.shape[1] for matrix in matrices]
    results = [matrix.T if tall else matrix for matrix, tall in zip(matrices, is_tall, strict=True)]
    places_by_shape = defaultdict(list)
    for place, matrix in enumerate(results):
        places_by_shape[len(matrix), max(matrix.shape)].append(place)
    for (_, columns), places in places_by_shape.items():
        batch = torch.stack([pad(results[place], (0, columns - results[place].shape[1])) for place in places])
        for place, result in zip(places, _orthogonalised(batch, dtype, steps), strict=True):
            results[place] = result[:, : results[place].shape[1]]
    return [result.T if tall else result for result, tall in zip(results, is_tall, strict=True)]


def _orthogonalised(matrices: Tensor, dtype: torch.dtype, steps: int) -> Tensor:
    """(matrices, rows, columns), with all of their singular values brought near 1."""
    matrices = (matrices / (torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True) + 1e-7)).to(dtype)
    for _ in range(steps):
        gram = torch.bmm(matrices, matrices.mT)
        matrices = torch.baddbmm(matrices, torch.baddbmm(gram, gram, gram, beta=_B, alpha=_C), matrices, beta=_A)
    return matrices.float()
