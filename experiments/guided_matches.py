"""`guided` against the network that guides it, and its seconds a move."""

import numpy as np
import torch

from agents.lookup.resolving import agent_for
from agents.system.console import say
from experiments.map_matches import seconds_a_move, show_match
from experiments.measuring import show_hardware
from general_env import make_game

_MATCHES = (("Conquest-v0", "isles"), ("Orders-v0", "alpine"), ("Conquest-v1", "isles"))
_GAMES = 400


def main() -> None:
    show_hardware()
    torch.set_num_threads(1)
    for env_id, name in (*_MATCHES, ("Conquest-v1", "world")):
        game = make_game(env_id, rules={"map": name})
        seconds = seconds_a_move(game, "guided")
        say(f"{game}: guided takes {np.mean(seconds):.3f} s a move, and at most {max(seconds):.3f} s")
        if (env_id, name) in _MATCHES:
            show_match(game, "guided", agent_for("selfplay", game), "selfplay", _GAMES)


if __name__ == "__main__":
    main()
