"""PPO's masked softmax, for sampling and for the whole loss's gradient. Illegal actions come as `FORBIDDEN` logits."""

import numpy as np

from agents.learning.fast.floats import F, exp
from agents.learning.network import FORBIDDEN
from general_env.compiling import compiled_unchecked

_ILLEGAL = F(FORBIDDEN)


@compiled_unchecked
def _softmax(logits: np.ndarray, probabilities: np.ndarray) -> float:
    """Fill in one row's probabilities, and return what to subtract from a logit for its log-probability."""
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
    """An action for each row and its log-probability, from one number a row that lies between 0 and 1."""
    actions, log_probs = np.zeros(len(logits), np.int64), np.empty(len(logits), np.float32)
    probabilities = np.empty(logits.shape[1], np.float32)
    for row in range(len(logits)):
        offset, left = _softmax(logits[row], probabilities), F(1) - draws[row]
        for action in range(len(probabilities)):
            if masks[row, action]:
                actions[row], left = action, left - probabilities[action]
                if left <= 0:
                    break
        log_probs[row] = logits[row, actions[row]] - offset
    return actions, log_probs


@compiled_unchecked
def policy_gradient(
    logits: np.ndarray,
    actions: np.ndarray,
    old_log_probs: np.ndarray,
    advantages: np.ndarray,
    clip: float,
    entropy_weight: float,
    barrier: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Turn `logits` into the gradient of the policy's loss. Returns each row's log-ratio and entropy."""
    log_ratios, entropies = np.empty(len(logits), np.float32), np.empty(len(logits), np.float32)
    p, bonus, pull = np.empty(logits.shape[1], np.float32), F(entropy_weight / len(logits)), F(barrier)
    for row in range(len(logits)):
        own = logits[row]
        offset, entropy, log_sum, legal = _softmax(own, p), F(0), F(0), F(0)
        log_ratios[row] = own[actions[row]] - offset - old_log_probs[row]
        for action in range(len(p)):
            is_legal = F(own[action] > _ILLEGAL)
            entropy -= p[action] * (own[action] - offset)
            log_sum += is_legal * (own[action] - offset)
            legal += is_legal
        entropies[row] = entropy + pull * log_sum / legal
        ratio, advantage = exp(log_ratios[row]), advantages[row]
        clipped = ratio > 1 + clip if advantage > 0 else ratio < 1 - clip
        push = F(0) if clipped else advantage * ratio / F(len(logits))
        for action in range(len(p)):
            d_entropy = pull * (F(own[action] > _ILLEGAL) / legal - p[action]) - p[action] * (
                own[action] - offset + entropy
            )
            own[action] = push * p[action] - bonus * d_entropy
        own[actions[row]] -= push
    return log_ratios, entropies
