"""Shares of wins without luck, beside those of a million plain games."""

import argparse

import numpy as np
from loky import cpu_count

from agents.arena import arena
from agents.lookup.resolving import agent_for
from agents.players.batches import deals, generators, lineup, play_out
from agents.scoring.intervals import Tally
from agents.scoring.measuring import shares_of_the_win
from agents.system.console import show_table
from agents.system.threads import scoring_on
from general_env.registry import make_game

_PAIRS = (
    ("General-v0", "optimal-duel", "optimal"),
    ("Yahtzee-v0", "optimal", "heuristic"),
    ("Generala-v0", "beginner", "heuristic"),
)
_Z = 1.96


def plain_share(env_id: str, names: tuple[str, str], games: int) -> Tally:
    """The first agent's results, over deals that are each played from both seats."""
    game, (chance, choices), wins = make_game(env_id, players=2), generators(1), Tally()
    agents = [agent_for(name, game) for name in names]
    for size, seatings in deals(games, 2, chance):
        by_seat = []
        for seat, dice in enumerate(seatings):
            play_out(game, state := game.start(size, dice), lineup(game, agents[:: 1 - 2 * seat], choices), dice)
            by_seat.append(shares_of_the_win(game.returns(state))[:, seat])
        wins += Tally.of(np.column_stack(by_seat))
    return wins


def main() -> None:
    parser = argparse.ArgumentParser("python -m experiments.luck_free", description=__doc__)
    parser.add_argument("--plain", type=int, default=1_000_000, help="how many plain games")
    parser.add_argument("--games", type=int, default=20_000, help="how many without luck")
    args, rows = parser.parse_args(), []
    for env_id, *names in _PAIRS:
        with scoring_on(cpu_count()):
            plain, (pair,) = (
                plain_share(env_id, (names[0], names[1]), args.plain),
                arena(names, env_id, games=args.games).pairs,
            )
        tallies = plain, pair.luck_free
        errors = [np.diff(tally.mean_interval() or ())[0] / 2 / _Z for tally in tallies]
        shares = [f"{tally.mean:.2%} ± {100 * _Z * error:.2f}" for tally, error in zip(tallies, errors, strict=True)]
        apart = abs(plain.mean - pair.luck_free.mean) / np.hypot(*errors)
        fewer = plain.mean * (1 - plain.mean) / errors[1] ** 2 / args.games
        rows.append([f"{env_id}, {' against '.join(names)}", *shares, f"{apart:.1f}", f"{fewer:.0f}"])
    show_table(["", "plain", "without luck", "standard errors apart", "times fewer games than independent ones"], rows)


if __name__ == "__main__":
    main()
