"""Earlier copies of the network that is being trained, as its opponents."""

from agents.config.parts import Parts
from agents.config.schema import Config
from agents.learning.algorithm import Algorithm
from agents.learning.packing import Saved
from agents.learning.playing import agent_of, load_weights, make_player, weights_of
from agents.nets.network import share_weights
from agents.runs.folder import playing_weights
from general_env.agent import Agent
from general_env.game import Game


class PastSelves:
    """At first all are the starting network. Every `env.past_steps`, the oldest becomes a copy of the newest."""

    def __init__(self, config: Config, parts: Parts, learner: Algorithm) -> None:
        self._config, self._parts, self._learner = config, parts, learner
        self.copies = [make_player(config, parts, learner.game).weights() for _ in range(config.env.past_selves)]
        for copy in self.copies:
            copy.load_state_dict(learner.weights().state_dict())

    def agents_for(self, game: Game) -> list[Agent]:
        """An agent for each copy, which follows it when it is replaced. A mix needs them for each map."""
        players = [make_player(self._config, self._parts, game) for _ in self.copies]
        for copy, player in zip(self.copies, players, strict=True):
            share_weights(copy, player.weights())
        return [agent_of(player) for player in players]

    def follow(self, steps: int) -> None:
        """Replace the oldest copy, if that fell due in the update that ended at `steps`."""
        every, an_update = self._config.env.past_steps, self._config.steps_per_update
        if steps // every > (steps - an_update) // every:
            oldest = steps // max(every, an_update) % len(self.copies)
            self.copies[oldest].load_state_dict(self._learner.weights().state_dict())

    def snapshot(self) -> Saved:
        return {str(place): playing_weights(weights_of(copy)) for place, copy in enumerate(self.copies)}

    def restore(self, saved: Saved) -> None:
        for place, copy in enumerate(self.copies):
            load_weights(copy, saved[str(place)], "this run")
