"""The positions in which an algorithm is asked to act."""

from dataclasses import dataclass

import torch
from torch import Tensor

from agents.learning.envs import BatchEnv, Env
from general_env.errors import UserError
from general_env.game import Game, State, View


@dataclass(frozen=True)
class Positions:
    """One position of each game in training. It is valid only during the call of `act` that gets it."""

    observations: Tensor  # (games, inputs), as the network reads them.
    masks: Tensor  # (games, actions): True for each legal action.
    _env: Env

    @property
    def game(self) -> Game:
        return self._only_env().game

    @property
    def states(self) -> State:
        """A copy of the games' states, for `game.step` to play on. It holds what is hidden from the movers too."""
        return self._only_env().states()

    @property
    def view(self) -> View:
        """What each game's mover sees."""
        return self._only_env().view()

    def encode(self, view: View) -> Tensor:
        """A view of `game` as observations for the network."""
        return torch.as_tensor(self._only_env().encoder.encode(view), device=self.observations.device)

    def by_game(self) -> list["Positions"]:
        """The same positions in order, split into batches of one `Game` each. Only `env.mix` has several."""
        return [Positions(self.observations[rows], self.masks[rows], env) for env, rows in self._env.by_game()]

    def _only_env(self) -> BatchEnv:
        (env, _), *others = self._env.by_game()
        if others:
            raise UserError("env.mix plays several games at once, so take each of positions.by_game() in turn")
        return env
