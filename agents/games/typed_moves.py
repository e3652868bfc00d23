"""A game in plain English, as a language model reads it: its rules, a position, and the move that some words mean."""

from collections.abc import Sequence

import numpy as np

from agents.games.adapter import TerminalAdapter
from agents.games.typos import folded
from general_env.game import Game, Position, batch_of_one


class TypedMoves:
    def __init__(self, game: Game, terminal: TerminalAdapter) -> None:
        self.game, self._terminal = game, terminal

    def rules_lines(self) -> Sequence[str]:
        return [line.strip() for line in self._terminal.rules_text().splitlines()]

    def name(self, position: Position, action: int) -> str:
        return self.game.action_name(position, action)

    def legal_names(self, position: Position) -> dict[str, int]:
        """Each legal move once, with the first action that makes it."""
        names: dict[str, int] = {}
        for action in np.flatnonzero(self.game.mask(batch_of_one(position))[0]).tolist():
            names.setdefault(self.name(position, action), action)
        return names

    def meant(self, position: Position, typed: str) -> int | None:
        """The action that the `folded` words stand for, which may be illegal."""
        actions = (*self.legal_names(position).values(), *range(self.game.n_actions))
        return next((action for action in actions if folded(self.name(position, action)) == typed), None)
