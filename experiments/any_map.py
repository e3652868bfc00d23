"""The `selfplay` of Conquest-v1 on maps that it never met: python -m experiments.any_map [MAP_FILE ...].

Without files it plays on `world`. Every other seat is `heuristic`'s.
"""

import argparse

from agents.lookup.resolving import agent_for
from agents.system.console import say
from experiments.map_matches import show_match
from general_env import make_game

_ON_WORLD, _ON_FILES = ((2, 2000), (4, 600)), ((2, 400), (3, 300))  # Players, and games.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="*")
    parser.add_argument("--agent", default="selfplay")
    parser.add_argument("--games", type=int, help="in place of the usual numbers")
    args = parser.parse_args()
    for name in args.maps or ["world"]:
        for players, games in _ON_FILES if args.maps else _ON_WORLD:
            game = make_game("Conquest-v1", players=players, rules={"map": name})
            say(f"{name}, {game}:")
            show_match(game, args.agent, agent_for("heuristic", game), "heuristic", args.games or games)


if __name__ == "__main__":
    main()
