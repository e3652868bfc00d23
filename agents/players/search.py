"""Monte Carlo tree search for any game.

A node stands for a sequence of moves, not for a state. Each simulation deals the hidden cards and throws the dice
anew, so no plan rests on one lucky throw. Simulations run in waves, as one batch of games.
"""

from typing import Protocol

import numpy as np

from agents.players import tree
from agents.players.batches import play_out
from agents.system.console import notice_once
from general_env.agent import Agent, RandomAgent, best_legal
from general_env.game import Game, State, View

_WAVE = 32
_POSITIONS_AT_ONCE = 64
_SLOW_BATCH = 500


class Guide(Protocol):
    """A quick player. The tree tries its moves first, and it plays each simulation to the end."""

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray: ...
    def finish(self, state: State, rng: np.random.Generator) -> None: ...


class RandomGuide(RandomAgent):
    def finish(self, state: State, rng: np.random.Generator) -> None:
        play_out(self.game, state, lambda _, view: self.act(view, self.game.mask(view), rng), rng)


class Search(Agent):
    def __init__(self, game: Game, guide: Guide | None = None, simulations: int = 256) -> None:
        """`simulations` is the budget for each decision that has more than one legal action."""
        super().__init__(game)
        self._guide, self._waves = guide or RandomGuide(game), -(-simulations // _WAVE)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        actions, undecided = mask.argmax(axis=1), np.flatnonzero(mask.sum(axis=1) > 1)
        if len(undecided) > _SLOW_BATCH:
            notice_once("The search takes up to a second for each game, so this will be slow. --games 100 is quicker.")
        for start in range(0, len(undecided), _POSITIONS_AT_ONCE):
            rows = undecided[start : start + _POSITIONS_AT_ONCE]
            visits, _ = self.explore({key: values[rows] for key, values in observation.items()}, mask[rows], rng)
            actions[rows] = best_legal(visits, mask[rows])
        return actions

    def explore(self, view: View, mask: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Two (games, actions) arrays: how many simulations began with each action, and the mover's mean return."""
        trees = tree.new_trees(len(mask), self._waves * _WAVE)
        owners = np.arange(len(mask)).repeat(_WAVE)  # Each simulation's tree.
        roots = {key: values[owners] for key, values in view.items()}
        root_mask = mask[owners]
        favourites = self._guide.act(roots, root_mask, rng)
        for _ in range(self._waves):
            state = self.game.state_from(roots, rng)
            nodes, rows = np.zeros(len(owners), np.int64), np.arange(len(owners))
            games, allowed, guided = state, root_mask, favourites
            while len(rows):
                actions, inside = tree.descend(trees, owners, nodes, rows, self.game.seat(games), allowed, guided)
                self.game.step(games, actions, rng)
                if games is not state:
                    state.put(rows, games)
                rows = rows[inside & ~self.game.over(games)]
                games = state.take(rows)
                seen = self.game.view(games, self.game.seat(games))
                allowed = self.game.mask(seen)
                guided = self._guide.act(seen, allowed, rng) if len(rows) else favourites
            self._guide.finish(state, rng)
            tree.back_up(trees, owners, nodes, self.game.returns(state))
        return tree.first_moves(trees, mask.shape[1])
