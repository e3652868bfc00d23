"""Monte Carlo tree search for any game.

A node stands for a sequence of moves, not for a state. Each simulation deals the hidden cards and throws the dice
anew, so no plan rests on one lucky throw. Simulations run in waves, as one batch of games.
"""

from typing import Protocol

import numpy as np

from agents.players import tree
from agents.players.batches import play_out
from agents.players.searcher import Advice, Searcher
from general_env.agent import Agent, RandomAgent, best_legal
from general_env.game import Game, State, View, view_of

_WAVE = 32
_POSITIONS_AT_ONCE = 64
_OWN_MOVES_SHARE = 0.3  # Of the prior. The rest is spread over all legal actions.


class Guide(Protocol):
    """A quick player, whose moves the tree tries first."""

    exploration: float  # PUCT's constant, for returns from -1 to 1.
    sure_at: float  # A move with so high a prior is made without a search.

    def priors(self, view: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """(games, actions): how promising each legal action is, as shares of 1."""

    def outcomes(self, state: State, rng: np.random.Generator) -> np.ndarray:
        """(games, players): the returns that come of these games. It may change them."""


class PlayoutGuide(Agent):
    """An agent as a guide: it plays each simulation to the end."""

    exploration, sure_at = 1.0, 1.0

    def priors(self, view: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        priors = mask * (1 - _OWN_MOVES_SHARE) / mask.sum(axis=1, keepdims=True)
        priors[np.arange(len(mask)), self.act(view, mask, rng)] += _OWN_MOVES_SHARE
        return priors

    def outcomes(self, state: State, rng: np.random.Generator) -> np.ndarray:
        self.finish(state, rng)
        return self.game.returns(state)

    def finish(self, state: State, rng: np.random.Generator) -> None:
        play_out(self.game, state, lambda _, view: self.act(view, self.game.mask(view), rng), rng)


class RandomGuide(RandomAgent, PlayoutGuide):
    pass


class Search(Searcher):
    def __init__(self, game: Game, guide: Guide | None = None, simulations: int = 256) -> None:
        """`simulations` is the budget for each decision that has more than one legal action."""
        super().__init__(game)
        self.guide, self.simulations, self._waves = guide or RandomGuide(game), simulations, -(-simulations // _WAVE)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        actions, undecided = mask.argmax(axis=1), np.flatnonzero(mask.sum(axis=1) > 1)
        if self.guide.sure_at < 1:
            priors = self.guide.priors(observation, mask, rng)
            actions, undecided = priors.argmax(axis=1), np.flatnonzero(priors.max(axis=1) < self.guide.sure_at)
        self._warn_if_slow(len(undecided))
        for start in range(0, len(undecided), _POSITIONS_AT_ONCE):
            rows = undecided[start : start + _POSITIONS_AT_ONCE]
            visits, _ = self.explore(view_of(observation, rows), mask[rows], rng)
            actions[rows] = best_legal(visits, mask[rows])
        return actions

    def advice(self, view: View, mask: np.ndarray, rng: np.random.Generator, at_least: int) -> list[Advice]:
        (visits,), (returns,) = self.explore(view, mask, rng, at_least)
        tried = np.argsort(-visits, kind="stable")[: np.count_nonzero(visits)].tolist()
        return [Advice(action, float(returns[action])) for action in tried]

    def outcomes(self, state: State, rng: np.random.Generator) -> np.ndarray:
        return self.guide.outcomes(state, rng)

    def explore(
        self, view: View, mask: np.ndarray, rng: np.random.Generator, at_least: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Two (games, actions) arrays: how many simulations began with each action, and the mover's mean return.

        `at_least` so many of the guide's favourites are all tried, as a ranking needs.
        """
        trees = tree.new_trees(len(mask), self._waves * _WAVE)
        owners = np.arange(len(mask)).repeat(_WAVE)  # Each simulation's tree.
        roots = view_of(view, owners)
        root_mask = mask[owners]
        favourites = self.guide.priors(view, mask, rng)
        if at_least:
            np.put_along_axis(boost := np.zeros(mask.shape), np.argsort(-favourites)[:, :at_least], 1 / at_least, 1)
            favourites = (favourites + boost) / 2
        favourites = favourites[owners]
        for _ in range(self._waves):
            state = self.game.state_from(roots, rng)
            nodes, rows = np.zeros(len(owners), np.int64), np.arange(len(owners))
            games, allowed, priors = state, root_mask, favourites
            while len(rows):
                choice = self.game.seat(games), allowed, priors, self.guide.exploration
                actions, inside = tree.descend(trees, owners, nodes, rows, *choice)
                self.game.step(games, actions, rng)
                if games is not state:
                    state.put(rows, games)
                rows = rows[inside & ~self.game.over(games)]
                games = state.take(rows)
                seen = self.game.view(games, self.game.seat(games))
                allowed = self.game.mask(seen)
                priors = self.guide.priors(seen, allowed, rng) if len(rows) else favourites
            tree.back_up(trees, owners, nodes, self.guide.outcomes(state, rng))
        return tree.first_moves(trees, mask.shape[1])
