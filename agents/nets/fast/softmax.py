"""The masked softmax: sampling from it, and its statistics with their gradient. Illegal logits are `FORBIDDEN`."""

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from agents.nets.fast import Context
from agents.nets.fast.floats import FORBIDDEN, F, exp
from general_env.compiling import compiled_unchecked

_ILLEGAL = F(FORBIDDEN)


class Statistics(torch.autograd.Function):
    """`categorical.statistics_plainly` in one pass over the rows, and its gradient in another."""

    @staticmethod
    def forward(context: Context, logits: Tensor, actions: Tensor) -> tuple[Tensor, ...]:
        given = logits.detach().contiguous().numpy(), actions.contiguous().numpy()
        probabilities, normalisers, log_probs, entropies, mean_log_probs = _statistics(*given)
        context.kept = *given, probabilities, normalisers, entropies
        return torch.from_numpy(log_probs), torch.from_numpy(entropies), torch.from_numpy(mean_log_probs)

    @staticmethod
    @once_differentiable
    def backward(context: Context, *gradients: Tensor) -> tuple[Tensor, None]:
        d_logits = _statistics_backward(*context.kept, *(gradient.contiguous().numpy() for gradient in gradients))
        return torch.from_numpy(d_logits), None


@compiled_unchecked
def _softmax(logits: np.ndarray, probabilities: np.ndarray) -> float:
    """Fill in one row's probabilities, and return its log-normaliser: a logit minus that is a log-probability."""
    most, total = _ILLEGAL, F(0)
    for action in range(len(logits)):
        most = max(most, logits[action])
    for action in range(len(logits)):
        probabilities[action] = exp(logits[action] - most) * F(logits[action] > _ILLEGAL)
        total += probabilities[action]
    for action in range(len(logits)):
        probabilities[action] /= total
    return most + np.log(total)


@compiled_unchecked
def sample(logits: np.ndarray, masks: np.ndarray, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An action for each row and its log-probability, by inverse transform sampling from uniform `draws`."""
    actions, log_probs = np.zeros(len(logits), np.int64), np.empty(len(logits), np.float32)
    probabilities = np.empty(logits.shape[1], np.float32)
    for row in range(len(logits)):
        normaliser, left = _softmax(logits[row], probabilities), draws[row]
        for action in range(len(probabilities)):
            if masks[row, action]:
                actions[row], left = action, left - probabilities[action]
                if left <= 0:
                    break
        log_probs[row] = logits[row, actions[row]] - normaliser
    return actions, log_probs


@compiled_unchecked
def _statistics(logits: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, ...]:
    probabilities = np.empty_like(logits)
    normalisers, log_probs = np.empty(len(logits), np.float32), np.empty(len(logits), np.float32)
    entropies, mean_log_probs = np.empty(len(logits), np.float32), np.empty(len(logits), np.float32)
    for row in range(len(logits)):
        own, p = logits[row], probabilities[row]
        normaliser, entropy, log_sum, legal = _softmax(own, p), F(0), F(0), F(0)
        for action in range(len(p)):
            is_legal = F(own[action] > _ILLEGAL)
            entropy -= p[action] * (own[action] - normaliser)
            log_sum += is_legal * (own[action] - normaliser)
            legal += is_legal
        normalisers[row], log_probs[row] = normaliser, own[actions[row]] - normaliser
        entropies[row], mean_log_probs[row] = entropy, log_sum / legal
    return probabilities, normalisers, log_probs, entropies, mean_log_probs


@compiled_unchecked
def _statistics_backward(
    logits: np.ndarray,
    actions: np.ndarray,
    probabilities: np.ndarray,
    normalisers: np.ndarray,
    entropies: np.ndarray,
    d_log_probs: np.ndarray,
    d_entropies: np.ndarray,
    d_mean_log_probs: np.ndarray,
) -> np.ndarray:
    d_logits = np.empty_like(logits)
    for row in range(len(logits)):
        own, p, d_own, legal = logits[row], probabilities[row], d_logits[row], F(0)
        for action in range(len(p)):
            legal += F(own[action] > _ILLEGAL)
        d_each_legal, d_normaliser = d_mean_log_probs[row] / legal, -d_log_probs[row] - d_mean_log_probs[row]
        d_entropy, offset = d_entropies[row], normalisers[row] - entropies[row]
        for action in range(len(p)):
            through_softmax = p[action] * (d_normaliser - d_entropy * (own[action] - offset))
            d_own[action] = F(own[action] > _ILLEGAL) * d_each_legal + through_softmax
        d_own[actions[row]] += d_log_probs[row]
    return d_logits
