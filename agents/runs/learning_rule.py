"""What a researcher writes in order to bring an algorithm. `learning/own_rules.py` runs it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from agents.runs.sections import RuleConfig


@dataclass(frozen=True)
class Rollout:
    """A few steps of every game, as torch tensors with a row for each decision: all games' first step, and so on."""

    observations: Any
    masks: Any
    actions: Any
    log_probs: Any  # Of the actions, under the softmax of the outputs when they were chosen.
    values: Any
    rewards: Any  # In the learners' unit.
    next_observations: Any
    next_masks: Any
    follows: (
        Any  # What the next position's value counts for: 1, or -1 where the turn passed to a rival, or 0 at the end.
    )
    _last_values: Any

    def advantages(self, gamma: float = 1.0, gae_lambda: float = 0.0) -> Any:
        """Generalised advantage estimates, which are right in self-play too. With `values` added they are returns."""
        games = len(self._last_values)
        result, later, next_values = self.values.clone(), 0, self._last_values
        for start in reversed(range(0, len(result), games)):
            step = slice(start, start + games)
            result[step] = self.rewards[step] + gamma * self.follows[step] * (next_values + gae_lambda * later)
            result[step] -= self.values[step]
            later, next_values = result[step], self.values[step]
        return result


class LearningRule(ABC):
    """An algorithm. The trainer plays the games, and hands each rollout to `update`."""

    Settings: ClassVar[type[RuleConfig]] = RuleConfig  # Subclass it, with a default for each key of your section.

    settings: Any
    network: Any  # A torch module. From observations and masks it gives each action's output, and the value.
    descend: Callable[[Any], None]  # Takes one step of the optimiser down a loss.
    record: Callable[[str, float], None]  # Adds a point to a curve, such as "train/entropy".
    progress: float  # Runs from 0 to 1 as the learning rates fall to 0.

    def setup(self) -> None:  # noqa: B027
        """Called once before training. Any module, optimiser, tensor or number kept on `self` is checkpointed."""

    def choose(self, outputs: Any, masks: Any) -> Any:
        """The actions to explore with. By default they are drawn from the softmax of the outputs."""
        return outputs.softmax(1).multinomial(1).squeeze(1)

    @abstractmethod
    def update(self, rollout: Rollout) -> None:
        """Learn from one rollout."""
