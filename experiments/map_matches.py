"""The agents of Conquest and Orders against each other: python -m experiments.map_matches [MAP ...]."""

import sys
import time

import numpy as np

from agents.games.conquest.heuristic import Heuristic
from agents.lookup.names import shipped_folder
from agents.lookup.resolving import agent_for
from agents.players.batches import generators
from agents.scoring.measuring import measure
from agents.system.console import say
from agents.system.threads import scoring_on
from experiments.measuring import show_hardware
from general_env import Agent, Game, make_game
from general_env.games.maps.game import MapGame
from general_env.registry import GAMES

_MATCHES = (
    ("heuristic", "random", 2000),
    ("search", "heuristic", 400),
    ("selfplay", "random", 2000),
    ("selfplay", "heuristic", 2000),
    ("selfplay", "search", 200),
)


def timed_moves(game: Game, name: str, seed: int = 0) -> list[tuple[np.void, float]]:
    """Each position of an agent's game against itself, and the seconds that its move there took."""
    agent, (chance, choices), moves = agent_for(name, game), generators(seed), []
    state = game.start(1, chance)
    with scoring_on(1):
        while not game.over(state)[0]:
            view = game.view(state, game.seat(state))
            started = time.perf_counter()
            actions = agent.act(view, game.mask(view), choices)
            moves.append((state[0].copy(), time.perf_counter() - started))
            game.step(state, actions, chance)
    return moves[1:]  # The first move also loads the compiled code.


def show_heuristic_of_v1() -> None:
    """Against the one that `Conquest-v0` keeps, and among random players."""
    for name in ("isles", "world"):
        game = make_game("Conquest-v1", rules={"map": name})
        assert isinstance(game, MapGame)
        say(f"{game}:")
        show_match(game, "heuristic", Heuristic(game), "that of Conquest-v0", 2000)
    for game in (make_game("Conquest-v1", players=players) for players in (3, 6)):
        say(f"{game}:")
        show_match(game, "heuristic", agent_for("random", game), "random", 600)


def show_match(game: Game, player: str | Agent, rival: Agent, rivals_name: str, games: int) -> None:
    agent = agent_for(player, game) if isinstance(player, str) else player
    with scoring_on(1):
        result = measure(game, agent, rival, games=games)
    low, high = result.share_ci95 or (0, 1)
    say(f"  {agent.name} against {rivals_name}, {games} games: {result.share:.1%} ({low:.1%} to {high:.1%})")


def main() -> None:
    show_hardware()
    show_heuristic_of_v1()
    for game in (make_game(env_id, rules=rules) for env_id, kind in GAMES.items() for rules in kind.bundled_rules()):
        if not game.variant or game.variant not in (sys.argv[1:] or [game.variant]):
            continue
        seconds = [own for _, own in timed_moves(game, "search")]
        say(f"{game}: search takes {np.median(seconds):.3f} s a move, and at most {max(seconds):.3f} s")
        has_specialist = shipped_folder(game, "selfplay").parent.name == game.variant
        for name, rival, games in _MATCHES if has_specialist else _MATCHES[:1]:
            show_match(game, name, agent_for(rival, game), rival, games)


if __name__ == "__main__":
    main()
