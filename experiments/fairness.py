"""Whether a map of Orders is fair, and uses every order: python -m experiments.fairness [MAP or FILE ...]."""

import sys
from collections import Counter

import numpy as np

from agents.games.orders.heuristic import Heuristic
from agents.players.batches import generators, play_out
from agents.players.search import Search
from agents.scoring.intervals import share_interval
from agents.system.console import say
from general_env import make_game
from general_env.game import View, row
from general_env.games.orders.game import Orders
from general_env.games.orders.rules import OrdersRules

_GAMES, _SIMULATIONS = 400, 64


def measure(game: Orders) -> None:
    agent, (chance, choices), moves = Search(game, Heuristic(game), _SIMULATIONS), generators(0), Counter[str]()

    def choose(seat: int, view: View) -> np.ndarray:
        actions = agent.act(view, game.mask(view), choices)
        for index, action in enumerate(actions.tolist()):
            move = game.move(row(view, index), action)
            moves[move["card"] if move["action"] == "play" else move["action"]] += "withdraw" not in move
        return actions

    state = game.start(_GAMES, chance)
    play_out(game, state, choose, chance)
    share = float((game.returns(state)[:, 0] > 0).mean())
    low, high = share_interval(share, _GAMES)
    say(f"{game}: yellow wins {share:.1%} ({low:.1%} to {high:.1%}) of {_GAMES} games")
    say(f"  A headquarters falls in {(state['rounds_left'] > 0).mean():.1%}. In a game, both together make:")
    say("  " + ", ".join(f"{name} {count / _GAMES:.2f}" for name, count in moves.most_common()))


def main() -> None:
    for name in sys.argv[1:] or OrdersRules.map_names():
        game = make_game("Orders-v0", rules={"map": name})
        assert isinstance(game, Orders)
        measure(game)


if __name__ == "__main__":
    main()
