"""A stored MLP as an agent that plays by its arrays alone, since importing torch takes longer than most scoring."""

import itertools
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from agents.config.encoding import encoder_of, input_size
from agents.config.parts import NO_PARTS
from agents.config.schema import Config
from agents.learning.agent import NetworkAgent
from agents.nets.fast.mlp_pass import Weights, action_groups_of, forward_pass, job_for
from general_env.game import Game


class StoredAgent(NetworkAgent):
    """Whatever needs the network itself loads that, and from then on the agent plays by it."""

    is_thread_safe = True

    def __init__(self, game: Game, config: Config, weights: Weights, load: Callable[[], Any]) -> None:
        self._describe(game, encoder_of(config, NO_PARTS, game), config.algo == "dqn", game.reward_scale)
        self.sweepable = config.sweepable_in(game)
        self._weights, self._groups, self._load = weights, action_groups_of(game, config.network), load

    @cached_property
    def algorithm(self) -> Any:
        return self._load().algorithm

    @cached_property
    def network(self) -> Any:  # type: ignore[override]
        return self.algorithm.base_network

    def _outputs(self, observations: np.ndarray, mask: np.ndarray | None) -> np.ndarray:
        if "algorithm" in vars(self) or "network" in vars(self) or (self.has_q_values and mask is None):
            return super()._outputs(observations, mask)
        return forward_pass(job_for(self._weights, observations, mask, *self._groups), needs_gradient=False)[0]


def mlp_weights(stored: Mapping[str, np.ndarray], config: Config, game: Game) -> Weights | None:
    """The weights of one of our algorithms' MLPs for that game, if the stored ones are exactly those."""
    network, prefix = config.network, {"ppo": "network", "dqn": "q_net"}[config.algo]
    widths = [input_size(encoder_of(config, NO_PARTS, game)), *[network.width] * network.depth]
    shapes: dict[str, tuple[int, ...]] = {}
    for layer, (inputs, width) in enumerate(itertools.pairwise(widths)):
        shapes |= {f"trunk.{3 * layer}.weight": (width, inputs), f"trunk.{3 * layer}.bias": (width,)}
        shapes |= {f"trunk.{3 * layer + 1}.{name}": (width,) for name in ("weight", "bias") if network.layer_norm}
    for head, size in (("actions", int(action_groups_of(game, network)[1].max()) + 1), ("value", config.valued_seats)):
        shapes |= {f"{head}.weight": (size, network.width), f"{head}.bias": (size,)}
    if {name: values.shape for name, values in stored.items()} != {f"{prefix}.{name}": shapes[name] for name in shapes}:
        return None
    return Weights([np.array(stored[f"{prefix}.{name}"], np.float32) for name in shapes], network.layer_norm)
