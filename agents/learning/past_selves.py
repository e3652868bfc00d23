"""Earlier copies of the network that is being trained, as its opponents."""

from typing import Any

import numpy as np

from agents.learning.models import build_player, load_weights
from agents.learning.network_agent import NetworkAgent
from agents.runs.config import Config
from agents.runs.custom_code import CustomCode
from agents.runs.folder import playing_weights
from general_env.game import Game


class PastSelves:
    """At first all are the starting network. Every `env.past_steps`, the oldest becomes a copy of the newest."""

    def __init__(self, config: Config, game: Game, custom: CustomCode) -> None:
        self._config, encoder = config, custom.encoder(config, game)
        models = (build_player(config, game, custom.for_playing()) for _ in range(config.env.past_selves))
        self.agents = [NetworkAgent(game, game, model, encoder) for model in models]

    def follow(self, model: Any) -> None:
        """Call it before each update."""
        steps, every = model.num_timesteps, self._config.env.past_steps
        if steps // every > (steps - self._config.steps_per_update) // every:
            replaced = steps // max(every, self._config.steps_per_update)
            for agent in [self.agents[replaced % len(self.agents)]] if steps else self.agents:
                load_weights(agent.model, _weights(model), "this run")

    def snapshot(self) -> dict[str, Any]:
        return {str(place): _weights(agent.model) for place, agent in enumerate(self.agents)}

    def restore(self, saved: dict[str, Any]) -> None:
        for place, agent in enumerate(self.agents):
            load_weights(agent.model, saved[str(place)], "this run")


def _weights(model: Any) -> dict[str, np.ndarray]:
    return {name: weight.numpy(force=True) for name, weight in playing_weights(model.policy.state_dict()).items()}
