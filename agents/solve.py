"""Solve a dice game exactly, under any house rules."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from agents.config.writing import as_yaml
from agents.games.catalogue import KITS
from agents.games.dice.tabular import TabularModel
from agents.lookup.resolving import DEFAULT_GAME, game_for
from agents.system.cli import Parser, print_json, run
from agents.system.console import say
from general_env.agent import checked_view
from general_env.errors import UserError
from general_env.game import Game
from general_env.registry import RulesArgument, make_game

__all__ = ["Solution", "TabularModel", "solve", "tabular_model"]


class Solution:
    """What perfect play is worth: in points alone, and in the share of wins for two."""

    def __init__(self, game: Game) -> None:
        if (solver := KITS[game.id].solver) is None:
            raise UserError(f"{game.id} has no exact solution")
        self.game, self._solver = game, solver(game)
        self.value = self._solver.value

    def action_values(self, observation: Mapping[str, Any]) -> np.ndarray:
        """For one dict observation or a batch: what each action is worth to the mover, -inf if it is illegal."""
        view, single = checked_view(self.game, observation)
        values = self._solver.action_values(view)
        return values[0] if single else values


def solve(env_id: str = DEFAULT_GAME, *, rules: RulesArgument = None, players: int | None = None) -> Solution:
    return Solution(_alone_by_default(make_game(env_id, rules=rules, players=players), players))


def _alone_by_default(game: Game, players: int | None) -> Game:
    return type(game)(game.rules, 1) if players is None and 1 in game.player_counts else game


def tabular_model(env_id: str = DEFAULT_GAME, *, rules: RulesArgument = None) -> TabularModel:
    """A small card's positions, actions, chances and rewards, for one player."""
    game = make_game(env_id, rules=rules)
    if (model := KITS[game.id].model) is None:
        raise UserError(f"{game.id} has too many positions to list")
    return model(game)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("solve", __doc__)
    parser.add_game(players="1")
    parser.add_json()
    args = parser.read(argv)
    solution = Solution(_alone_by_default(game_for([], args.env, args.rules, args.players), args.players))
    if args.json:
        print_json({"value": solution.value})
        return
    game = solution.game
    say(f"{game}, under these rules:\n\n{as_yaml(game.rules.model_dump(mode='json'))}")
    what = (
        "The best possible mean score" if game.players == 1 else "With perfect play, the first player's share of wins"
    )
    say(f"{what} is {solution.value:.6f}.")


if __name__ == "__main__":
    run(main)
