"""The `selfplay` of Conquest-v1 on maps that it never met: python -m experiments.any_map [MAP_FILE ...].

Every other seat is `heuristic`'s. Without files it plays on `world`, and there against `hunter` too.
"""

import argparse

from agents.lookup.resolving import agent_for
from agents.system.console import say
from experiments.map_matches import show_match
from general_env import make_game

# The rival, the players and the games.
_ON_WORLD = (("heuristic", 2, 2000), ("heuristic", 4, 1200), ("heuristic", 6, 1200), ("hunter", 6, 1200))
_ON_FILES = (("heuristic", 2, 400), ("heuristic", 3, 300))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="*")
    parser.add_argument("--agent", default="selfplay")
    parser.add_argument("--games", type=int, help="in place of the usual numbers")
    args = parser.parse_args()
    for name in args.maps or ["world"]:
        for rival, players, games in _ON_FILES if args.maps else _ON_WORLD:
            game = make_game("Conquest-v1", players=players, rules={"map": name})
            say(f"{name}, {game}:")
            show_match(game, args.agent, agent_for(rival, game), rival, args.games or games)


if __name__ == "__main__":
    main()
