"""A trained network as the search's guide. It suggests the moves, plays each simulation on a little, and values it."""

import numpy as np
from scipy import special

from agents.learning.agent import NetworkAgent
from agents.players.search import Search
from general_env.agent import best_legal
from general_env.game import State, View

_TEMPERATURE = 1.5  # Training leaves a policy surer than it should be.
_PLACES_SIMULATED = 4500  # For each decision. A larger map gets fewer simulations, and so about the same time.
_FEWEST, _MOST = 32, 192


class NetworkGuide:
    exploration, sure_at = 0.5, 0.97
    horizon = 8  # A value is far better once the move under way and its dice are behind it.

    def __init__(self, network: NetworkAgent) -> None:
        self.network, self._game = network, network.game

    def priors(self, view: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        logits = np.where(mask, self.network.preferences(view), -np.inf)
        return special.softmax(logits.astype(float) / _TEMPERATURE, axis=1)

    def outcomes(self, state: State, rng: np.random.Generator) -> np.ndarray:
        game = self._game
        for _ in range(self.horizon):
            view = game.view(state, game.seat(state))
            game.step(state, best_legal(self.network.preferences(view), game.mask(view)), rng)
        return self.estimates(state)

    def at_the_turns_end(self, state: State, rng: np.random.Generator) -> np.ndarray:
        """The `estimates` once the network has played on until another seat is to move. It plays in `state` itself."""
        game, movers = self._game, self._game.seat(state)
        while (rows := np.flatnonzero((game.seat(state) == movers) & ~game.over(state))).size:
            view = game.view(own := state[rows], movers[rows])
            game.step(own, best_legal(self.network.preferences(view), game.mask(view)), rng)
            state[rows] = own
        return self.estimates(state)

    def estimates(self, state: State) -> np.ndarray:
        """(games, players): each seat's return where it is settled, and else what the mover's network expects."""
        game = self._game
        settled, expected = game.returns(state), self.network.expected_returns(game.view(state, game.seat(state)))
        chances = np.where(settled != 0, 0, expected + 1).clip(min=1e-9)  # One seat wins, so they are scaled to add up.
        expected = 2 * chances / chances.sum(axis=1, keepdims=True) - 1
        return np.where(game.over(state)[:, np.newaxis] | (settled != 0), settled, expected)


def guided_by(network: NetworkAgent) -> Search:
    """The tree search that this network guides."""
    graph = network.game.graph()
    assert graph is not None
    simulations = min(max(_PLACES_SIMULATED // len(graph.borders), _FEWEST), _MOST)
    return Search(network.game, NetworkGuide(network), simulations)
