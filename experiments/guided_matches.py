"""`guided` against the network that guides it: python -m experiments.guided_matches [MAP ...].

On Orders it also tries the search through whole turns, which `guided` does not use there. With --seconds it times
`guided` in a few games against itself instead.
"""

import argparse
from collections import defaultdict

import numpy as np

from agents.learning.agent import NetworkAgent
from agents.learning.guide import NetworkGuide
from agents.lookup.resolving import agent_for
from agents.players.turn_search import TurnSearch
from agents.system.console import say
from experiments.map_matches import show_match, timed_moves
from experiments.measuring import show_hardware
from general_env import Game, make_game
from general_env.games.conquest import state as s
from general_env.games.conquest.game import Conquest

_MATCHES = (  # The map, its game, the players, and the number of games.
    ("world", "Conquest-v1", 2, 300),
    ("world", "Conquest-v1", 4, 300),
    ("isles", "Conquest-v0", 2, 400),
    ("alpine", "Orders-v0", 2, 400),
)
_TIMED_GAMES = 3


def show_seconds(game: Game) -> None:
    games = [timed_moves(game, "guided", seed) for seed in range(_TIMED_GAMES)]
    moves = [seconds for own in games for _, seconds in own]
    say(f"  a move takes {np.mean(moves):.3f} s, and at most {max(moves):.3f} s")
    if isinstance(game, Conquest):
        by_turn: dict[tuple[int, int], float] = defaultdict(float)
        for number, own in enumerate(games):
            for position, seconds in own:
                if position["phase"] != s.SETUP:
                    by_turn[number, position["turns_left"]] += seconds
        turns = list(by_turn.values())
        say(f"  a turn takes {np.mean(turns):.2f} s, and at most {max(turns):.2f} s")


def show_shares(game: Game, games: int) -> None:
    network = agent_for("selfplay", game)
    assert isinstance(network, NetworkAgent)
    guided = agent_for("guided", game)
    show_match(game, guided, network, "selfplay", games)
    if not isinstance(guided, TurnSearch):
        by_turns = TurnSearch(game, NetworkGuide(network))
        by_turns.name = "the search through whole turns"
        show_match(game, by_turns, network, "selfplay", games)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="*")
    parser.add_argument("--players", type=int)
    parser.add_argument("--seconds", action="store_true")
    args = parser.parse_args()
    show_hardware()
    for name, env_id, players, games in _MATCHES:
        if name not in (args.maps or [name]) or players != (args.players or players):
            continue
        game = make_game(env_id, players=players, rules={"map": name})
        say(f"{game}:")
        if args.seconds:
            show_seconds(game)
        else:
            show_shares(game, games)


if __name__ == "__main__":
    main()
