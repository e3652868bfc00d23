"""A trained network as a search's guide. It suggests the moves, plays each simulation on, and values it."""

import numpy as np
from scipy import special

from agents.learning.agent import NetworkAgent
from agents.players.search import Search
from agents.players.searcher import Searcher
from agents.players.turn_search import Planner, TurnSearch
from general_env.agent import best_legal
from general_env.game import State, View, view_of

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
        for _ in range(self.horizon):
            self._game.step(state, self.favourites(state), rng)
        return self.estimates(state)

    def favourites(self, state: State) -> np.ndarray:
        view, copies = self._distinct_views(state)
        mask = self._game.mask(view)
        return best_legal(self.network.preferences(view, mask), mask)[copies]

    def estimates(self, state: State) -> np.ndarray:
        """(games, players): each seat's return where it is settled, and else what the mover's network expects."""
        game = self._game
        view, copies = self._distinct_views(state)
        settled, expected = game.returns(state), self.network.expected_returns(view)[copies]
        chances = np.where(settled != 0, 0, expected + 1).clip(min=1e-9)  # One seat wins, so they are scaled to add up.
        expected = 2 * chances / chances.sum(axis=1, keepdims=True) - 1
        return np.where(game.over(state)[:, np.newaxis] | (settled != 0), settled, expected)

    def _distinct_views(self, state: State) -> tuple[View, np.ndarray]:
        """The movers' views without repeats, which many tries of one turn are, and which of them each game has."""
        view = self._game.view(state, self._game.seat(state))
        rows = np.concatenate([values.reshape(len(state), -1) for values in view.values()], axis=1)
        _, firsts, copies = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_index=True, return_inverse=True)
        return view_of(view, firsts), copies


def guided_by(network: NetworkAgent, planner: Planner | None) -> Searcher:
    """The search that this network guides: through whole turns where a planner can suggest some, and else by a tree."""
    if planner:
        return TurnSearch(network.game, NetworkGuide(network), planner)
    graph = network.game.graph()
    assert graph is not None
    simulations = min(max(_PLACES_SIMULATED // len(graph.borders), _FEWEST), _MOST)
    return Search(network.game, NetworkGuide(network), simulations)
