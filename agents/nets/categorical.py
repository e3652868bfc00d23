"""The categorical distribution over the legal actions. On the CPU, the kernels of fast/softmax.py do the same."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from agents.nets.fast import softmax
from agents.nets.fast.floats import FORBIDDEN


class Statistics(NamedTuple):
    """What a policy-gradient loss needs of the distribution. Each has the shape (games,)."""

    log_probs: Tensor  # Of the given actions.
    entropies: Tensor
    mean_log_probs: Tensor  # Over the legal actions.


def masked(outputs: Tensor, masks: Tensor | np.ndarray | None) -> Tensor:
    """The outputs, with `FORBIDDEN` for each action that the masks forbid."""
    if masks is None:
        return outputs
    legal = torch.as_tensor(masks, dtype=torch.bool, device=outputs.device).reshape(outputs.shape)
    return torch.where(legal, outputs, FORBIDDEN)


def sample(logits: Tensor, masks: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Draw an action for each row of masked logits. Returns the actions and their log-probabilities."""
    draws = 1 - rng.random(len(logits), np.float32)  # Above 0, so that no action of probability 0 is drawn.
    if not logits.is_cpu:
        return sample_plainly(logits, torch.as_tensor(draws, device=logits.device))
    actions, log_probs = softmax.sample(logits.detach().contiguous().numpy(), masks.contiguous().numpy(), draws)
    return torch.from_numpy(actions), torch.from_numpy(log_probs)


def sample_plainly(logits: Tensor, draws: Tensor) -> tuple[Tensor, Tensor]:
    cumulative = logits.softmax(1).cumsum(1)
    actions = (cumulative < draws[:, None] * cumulative[:, -1:]).sum(1, keepdim=True)
    return actions[:, 0], logits.log_softmax(1).gather(1, actions)[:, 0]


def statistics(logits: Tensor, actions: Tensor) -> Statistics:
    """From masked logits, with their gradients."""
    if logits.is_cpu:
        return Statistics(*softmax.Statistics.apply(logits, actions))
    return statistics_plainly(logits, actions)


def statistics_plainly(logits: Tensor, actions: Tensor) -> Statistics:
    log_probs, legal = logits.log_softmax(1), logits > FORBIDDEN
    return Statistics(
        log_probs.gather(1, actions[:, None])[:, 0],
        -(logits.softmax(1) * log_probs).sum(1),
        (log_probs * legal).sum(1) / legal.sum(1),
    )
