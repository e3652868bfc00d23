"""`LearningRule`, the short form of an algorithm: a loss on the run's own network, with one value."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from agents.config.sections import OwnConfig
from agents.learning.algorithm import Algorithm, blaming_the_user, require_legal
from agents.learning.envs import Env
from agents.learning.positions import Positions
from agents.learning.rollout import Rollout
from agents.learning.states import WholeState
from agents.nets.network import Choice, Network
from general_env.game import Game

_SEATS_LAMBDA = 0.5  # GAE's, for the seats' values in self-play for more than two.


class LearningRule(ABC):
    """An algorithm that changes only the loss. The trainer plays the games, and hands each rollout to `update`."""

    Settings: ClassVar[type[OwnConfig]] = OwnConfig  # Subclass it, with a default for each key of your section.

    settings: Any
    game: Game
    device: torch.device
    network: nn.Module  # From observations and masks it gives each action's output, and the mover's value.
    descend: Callable[[Tensor], None]  # Takes one step of the optimiser down a loss.
    record: Callable[[str, float | Tensor], None]  # Adds a point to a curve, such as "train/entropy".
    progress: float  # Runs from 0 to 1 as the learning rates fall to 0.

    def setup(self) -> None:  # noqa: B027
        """Called once before training. All that is kept on `self` is checkpointed."""

    def choose(self, outputs: Tensor, masks: Tensor) -> Tensor:
        """The actions to explore with. By default they are drawn from the softmax of the outputs."""
        return outputs.softmax(1).multinomial(1).squeeze(1)

    @abstractmethod
    def update(self, rollout: Rollout) -> None:
        """Learn from one rollout."""


def algorithm_of(rule_type: type[LearningRule]) -> type[Algorithm]:
    return type(rule_type.__name__, (_RuleAlgorithm,), {"rule_type": rule_type, "Settings": rule_type.Settings})


class _RuleAlgorithm(Algorithm):
    """Runs a rule. That is an object of its own, so that its attributes can have any names."""

    rule_type: ClassVar[type[LearningRule]]

    @property
    def learns_policy(self) -> bool:
        return self.rule_type.choose is LearningRule.choose

    def start(self, env: Env) -> WholeState:
        with blaming_the_user("the algorithm failed"):
            self.rule = rule = self.rule_type()
            given = {"settings": self.settings, "network": _OneValue(self.base_network), "progress": self.progress}
            given |= {"descend": self.descend, "record": self.record}
            given |= {name: getattr(self, name) for name in ("game", "device") if not hasattr(rule, name)}
            vars(rule).update(given)
            rule.setup()
        return WholeState(rule, self.device, skip={name for name in given if getattr(rule, name) is given[name]})

    def act(self, positions: Positions) -> Choice:
        self.rule.progress = self.progress
        if self.learns_policy:
            return self.base_network.sample(positions.observations, positions.masks, self.rng)
        outputs, values = self.base_network(positions.observations, positions.masks)
        with self.device:  # Tensors that `choose` makes, such as by `torch.rand`, then lie beside the outputs.
            actions = torch.as_tensor(self.rule.choose(outputs.clone(), positions.masks.clone()), device=self.device)
        require_legal(actions, positions.masks, self.rule.choose)
        return Choice(actions, outputs.log_softmax(1).gather(1, actions.long()[:, None])[:, 0], values)

    def update(self, rollout: Rollout) -> None:
        self.rule.progress = self.progress
        trains_seats = rollout.seat_values is not None and rollout.seat_values.shape[1] > 1
        before = self._flat_weights() if trains_seats and not self.optimizer.state else None
        # These two would share their memory with the positions, which a rule may change in place.
        copies = {name: getattr(rollout, name).clone() for name in ("next_observations", "next_masks")}
        self.rule.update(dataclasses.replace(rollout, **copies))
        # The rule knows one value, but its advantages and rewards rest on those of all seats. So once it has begun to
        # train the network, those are trained for it.
        if trains_seats and (before is None or not torch.equal(before, self._flat_weights())):
            returns = rollout.seat_advantages(1, _SEATS_LAMBDA) + rollout.seat_values  # type: ignore[operator]
            loss = nn.functional.mse_loss(self.state_values(rollout.observations), returns)
            self._gradient_step(loss)

    def _flat_weights(self) -> Tensor:
        return nn.utils.parameters_to_vector(self.network.parameters()).detach()


class _OneValue(nn.Module):
    """A network that gives the mover's value alone, with the shape (rows,)."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        outputs, values = self.network(observations, masks)
        return outputs, values[:, 0]
