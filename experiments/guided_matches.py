"""`guided` against the network that guides it: python -m experiments.guided_matches [MAP ...].

With --seconds it times each move of a game, on `world` too.
"""

import argparse

import numpy as np
import torch

from agents.lookup.resolving import agent_for
from agents.system.console import say
from experiments.map_matches import seconds_a_move, show_match
from experiments.measuring import show_hardware
from general_env import make_game

_GAME_ON = {"isles": "Conquest-v0", "alpine": "Orders-v0", "world": "Conquest-v1"}
_GAMES = 400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="*")
    parser.add_argument("--seconds", action="store_true")
    args = parser.parse_args()
    show_hardware()
    torch.set_num_threads(1)
    for name in args.maps or (_GAME_ON if args.seconds else ("isles", "alpine")):
        game = make_game(_GAME_ON[name], rules={"map": name})
        say(f"{game}:")
        if args.seconds:
            seconds = seconds_a_move(game, "guided")
            say(f"  guided takes {np.mean(seconds):.3f} s a move, and at most {max(seconds):.3f} s")
        else:
            show_match(game, "guided", agent_for("selfplay", game), "selfplay", _GAMES)


if __name__ == "__main__":
    main()
