"""An MLP's passes as one `autograd.Function`, so that any loss on top of it is fast."""

from collections.abc import Callable

import torch
from torch import Tensor

from agents.nets.fast import Context
from agents.nets.fast.mlp_pass import Job, forward_pass
from agents.system.threads import in_parallel


class Passes(torch.autograd.Function):
    """`forward_pass` with the gradients of the parameters, given in their order. `plainly` is the same in torch."""

    @staticmethod
    def forward(
        context: Context, job: Job, plainly: Callable[[], tuple[Tensor, Tensor]], seen: Tensor, *parameters: Tensor
    ) -> tuple[Tensor, Tensor]:
        outputs, values, shares = forward_pass(job, needs_gradient=True)
        context.save_for_backward(seen, *parameters)  # So that torch notices a change in place.
        context.set_materialize_grads(False)
        context.plainly, context.shares, context.shapes = plainly, shares, (outputs.shape, values.shape)
        return torch.from_numpy(outputs), torch.from_numpy(values)

    @staticmethod
    def backward(context: Context, d_outputs: Tensor | None, d_values: Tensor | None) -> tuple[Tensor | None, ...]:
        """A head that the loss does not use gets no gradient, as in plain torch, so that the optimiser passes it by."""
        _, *parameters = context.saved_tensors
        given = [
            torch.zeros(shape) if gradient is None else gradient.contiguous()
            for gradient, shape in zip((d_outputs, d_values), context.shapes, strict=True)
        ]
        gradients: list[Tensor | None]
        if torch.is_grad_enabled():  # A gradient that is itself differentiated, as in TRPO, needs plain torch.
            trained = [parameter for parameter in parameters if parameter.requires_grad]
            found = iter(torch.autograd.grad(context.plainly(), trained, given, create_graph=True))
            gradients = [next(found) if parameter.requires_grad else None for parameter in parameters]
        else:
            arrays = [gradient.numpy() for gradient in given]
            by_share = in_parallel(lambda share: share.backward(*arrays), context.shares)
            gradients = [torch.from_numpy(sum(rest, first)) for first, *rest in zip(*by_share, strict=True)]
        if d_outputs is None:
            gradients[-4:-2] = None, None
        if d_values is None:
            gradients[-2:] = None, None
        return None, None, None, *gradients
