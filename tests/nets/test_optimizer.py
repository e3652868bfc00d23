import torch

from agents.config.sections import OptimizerConfig
from agents.nets.optimizer import MuonAndAdam


def test_muon_steps_as_torchs_own_does_for_matrices_of_any_shape():
    torch.manual_seed(0)
    shapes = [(16, 16), (16, 14), (16, 6), (16, 40), (16, 16)]
    ours, theirs = ([torch.zeros(shape, requires_grad=True) for shape in shapes] for _ in range(2))
    optimizers = (
        MuonAndAdam(ours, ours, OptimizerConfig(muon_weight_decay=0.1), torch.float32),
        torch.optim.Muon(theirs, lr=0.02, momentum=0.9, weight_decay=0.1),
    )
    for _ in range(3):
        for one, other in zip(ours, theirs, strict=True):
            other.grad = torch.randn_like(other)
            one.grad = other.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    for one, other in zip(ours, theirs, strict=True):
        assert (one - other).norm() < 0.05 * other.norm()  # Torch's computes in bfloat16.
