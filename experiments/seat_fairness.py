"""Each seat's share of wins at Conquest-v1 between equal agents: python -m experiments.seat_fairness [AGENT].

With --grid it tries settings of the two rules that even out the seats, and gives each one's largest gap from the
fair share.
"""

import argparse
import itertools
from typing import Any

import numpy as np

from agents.lookup.resolving import agent_for
from agents.players.batches import generators, lineup, play_out
from agents.scoring.measuring import shares_of_the_win
from agents.system.console import say, show_table
from general_env import make_game

_FIRST_TURN_ARMIES, _LATER_SEAT_ARMIES = (0, 0.5, 1), range(5)


def seat_shares(name: str, players: int, games: int, seed: int, **rules: Any) -> tuple[np.ndarray, float]:
    """Also returns the share of games that end before the limit of turns."""
    game, (chance, choices) = make_game("Conquest-v1", players=players, rules=rules), generators(seed)
    state = game.start(games, chance)
    play_out(game, state, lineup(game, [agent_for(name, game)] * players, choices), chance)
    return shares_of_the_win(game.returns(state)).mean(axis=0), float((state["turns_left"] > 0).mean())


def largest_gap(shares: np.ndarray) -> str:
    gaps = 100 * (shares - 1 / len(shares))
    return f"{gaps[np.abs(gaps).argmax()]:+.1f}"


def show_defaults(name: str, maps: list[str], counts: list[int], games: int, **rules: Any) -> None:
    rows = []
    for map_name, players in itertools.product(maps, counts):
        shares, ended = seat_shares(name, players, games, seed=0, map=map_name, **rules)
        each = " ".join(f"{100 * share:.1f}" for share in shares)
        rows.append([map_name, players, each, largest_gap(shares), f"{ended:.1%}"])
    show_table(["map", "players", "each seat's wins, %", "largest gap", "end before the limit"], rows)


def show_grid(name: str, maps: list[str], counts: list[int], games: int, **rules: Any) -> None:
    for players, first, later in itertools.product(counts, _FIRST_TURN_ARMIES, _LATER_SEAT_ARMIES):
        tried = {"first_turn_armies": first, "later_seat_armies": later}
        shares = {own: seat_shares(name, players, games, 1, map=own, **rules, **tried)[0] for own in maps}
        say(f"{players} players, {tried}: {', '.join(f'{own} {largest_gap(shares[own])}' for own in maps)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="heuristic")
    parser.add_argument("--maps", nargs="+", default=["isles", "world"])
    parser.add_argument("--players", type=int, nargs="+", default=[2, 3, 4, 5, 6])
    parser.add_argument("--games", type=int, default=4000)
    parser.add_argument("--max-turns", type=int)
    parser.add_argument("--grid", action="store_true")
    args = parser.parse_args()
    show = show_grid if args.grid else show_defaults
    show(args.agent, args.maps, args.players, args.games, max_turns=args.max_turns or "auto")


if __name__ == "__main__":
    main()
