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
def _softmax(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities, and each row's log-normaliser: a logit minus that is a log-probability."""
    probabilities, normalisers = np.empty_like(logits), np.empty(len(logits), np.float32)
    for row in range(len(logits)):
        own, p, most = logits[row], probabilities[row], _ILLEGAL
        for action in range(len(own)):
            most = max(most, own[action])
        for action in range(len(own)):
            p[action] = own[action] - most
        normalisers[row] = most
    all_logits, all_p = logits.reshape(-1), probabilities.reshape(-1)
    for i in range(len(all_p)):  # One long loop is much quicker than a short one for each row.
        all_p[i] = exp(all_p[i]) * F(all_logits[i] > _ILLEGAL)
    for row in range(len(logits)):
        p, total = probabilities[row], F(0)
        for action in range(len(p)):
            total += p[action]
        for action in range(len(p)):
            p[action] /= total
        normalisers[row] += np.log(total)
    return probabilities, normalisers


@compiled_unchecked
def sample(logits: np.ndarray, masks: np.ndarray, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An action for each row and its log-probability, by inverse transform sampling from uniform `draws`."""
    actions, log_probs = np.zeros(len(logits), np.int64), np.empty(len(logits), np.float32)
    probabilities, normalisers = _softmax(logits)
    for row in range(len(logits)):
        left = draws[row]
        for action in range(logits.shape[1]):
            if masks[row, action]:
                actions[row], left = action, left - probabilities[row, action]
                if left <= 0:
                    break
        log_probs[row] = logits[row, actions[row]] - normalisers[row]
    return actions, log_probs


@compiled_unchecked
def _statistics(logits: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, ...]:
    probabilities, normalisers = _softmax(logits)
    log_probs, entropies, mean_log_probs = (
        np.empty_like(normalisers),
        np.empty_like(normalisers),
        np.empty_like(normalisers),
    )
    for row in range(len(logits)):
        own, p, normaliser = logits[row], probabilities[row], normalisers[row]
        entropy, log_sum, legal = F(0), F(0), F(0)
        for action in range(len(p)):
            is_legal = F(own[action] > _ILLEGAL)
            entropy -= p[action] * (own[action] - normaliser)
            log_sum += is_legal * (own[action] - normaliser)
            legal += is_legal
        log_probs[row], entropies[row], mean_log_probs[row] = own[actions[row]] - normaliser, entropy, log_sum / legal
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
