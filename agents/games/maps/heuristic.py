"""A compiled rule of thumb as an agent, and as the search's guide."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from agents.players.search import PlayoutGuide
from general_env.agent import CompiledMoves
from general_env.game import State, View
from general_env.games.maps.chance import new_chance
from general_env.games.maps.game import MapGame


class CompiledHeuristic(PlayoutGuide):
    choose_all: ClassVar[Callable[..., np.ndarray]]  # As `CompiledMoves.choose`.
    finish_all: ClassVar[Callable[..., None]]  # Takes state, board, chance, and the `settings`.
    settings: np.ndarray | int = 0
    simulations: int  # The search's budget for each decision.

    game: MapGame

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        known = self.game.layout.known(observation)
        return type(self).choose_all(known, self.game.board, mask, self.settings, 0)

    def compiled_moves(self) -> CompiledMoves:
        return CompiledMoves(type(self).choose_all, self.settings)

    def finish(self, state: State, rng: np.random.Generator) -> None:
        """Play all seats to the end, without leaving compiled code."""
        type(self).finish_all(state, self.game.board, new_chance(rng), self.settings)
