"""The largest share of wins that any player can have against `optimal`, worked out exactly.

`optimal` looks at its own card alone, so each of its turns is a known lottery over the boxes and their points. Against
that, the best play follows as in the two-player solver, from the last turn back to the first.
"""

import argparse

import numpy as np

from agents.games.dice.baselines import Optimal
from agents.games.dice.duel import Table, fill_outcomes, in_stages, leads_of, new_table, solve_pairs, why_unsolved
from agents.games.dice.small_cards import ends_of_turns, every_scorecard, with_every_hand
from agents.system.console import say
from general_env.agent import Agent, ask_for_legal
from general_env.compiling import compiled
from general_env.games.dice.actions import OPEN
from general_env.games.dice.card import summaries_of
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import N_HOLDS
from general_env.games.dice.turn import Turn, new_turn, outcome_tables
from general_env.lanes import LANES
from general_env.registry import make_game


def main() -> None:
    parser = argparse.ArgumentParser("python -m experiments.best_response", description=__doc__)
    parser.add_argument("--env", default="General-v0")
    parser.add_argument("--rules", help="a bundled card, or a file")
    args = parser.parse_args()
    game = make_game(args.env, rules=args.rules)
    if not isinstance(game, DiceGame) or why_unsolved(game):
        raise SystemExit(f"{game.heading} has no two-player solution")
    first, second = best_shares(game, Optimal(game))
    say(f"The best response to optimal wins {(first + second) / 2:.4%} at {game.heading}.")
    say(f"That is {first:.4%} from the first seat, and {second:.4%} from the second.")


def best_shares(game: DiceGame, rival: Agent) -> tuple[float, float]:
    """The best response's share of wins from each seat, against a sweepable agent of the one-player `game`."""
    lotteries, own, of_the_rival = _lotteries(game, rival), new_table(game), new_table(game)

    def solve(pairs: np.ndarray) -> None:
        turn = new_turn(game, np.float32)
        solve_pairs(own, of_the_rival, turn, pairs)
        _draw_lotteries(of_the_rival, own, turn, lotteries, pairs)

    in_stages("Solving", game, solve)
    return float(own.chances[own.starts[-1, -1]]), 1 - float(of_the_rival.chances[own.starts[-1, -1]])


def _lotteries(game: DiceGame, agent: Agent) -> np.ndarray:
    """(cards, outcomes): how likely the agent's turn on each card is to end in each outcome."""
    scorecards, rng = every_scorecard(game), np.random.default_rng(0)
    scorecards = scorecards[(scorecards == OPEN).any(axis=1)]
    nothing_held = np.tile(np.arange(N_HOLDS) == 0, (len(scorecards), 1))

    def moves_at(roll: int, served: bool) -> np.ndarray:
        return ask_for_legal(game, agent, with_every_hand(game, scorecards, roll, served), rng)

    points, _, outcome_of, *_ = outcome_tables(game)
    lotteries, ends = np.zeros((game.summaries, len(points))), ends_of_turns(game, nothing_held, 1, moves_at)
    for summary, own in zip(summaries_of(game.cards, scorecards)[:, 0], ends, strict=True):
        lotteries[summary] = np.bincount(outcome_of.ravel(), own.ravel(), len(points))
    return lotteries


@compiled
def _draw_lotteries(table: Table, of_the_rival: Table, turn: Turn, lotteries: np.ndarray, pairs: np.ndarray) -> None:
    """As `solve_pairs`, for a mover whose turns are these lotteries."""
    for mine, theirs in pairs:
        lowest, highest = leads_of(table.most, mine, theirs)
        possible = np.flatnonzero(lotteries[mine])
        for lead in range(lowest, highest + 1, LANES):
            fill_outcomes(of_the_rival, turn, mine, theirs, lead, 0, LANES)
            for lane in range(min(LANES, highest + 1 - lead)):
                chance = 0.0
                for outcome in possible:
                    chance += lotteries[mine, outcome] * turn.outcomes[outcome, lane]
                table.chances[table.starts[mine, theirs] + lead - lowest + lane] = chance


if __name__ == "__main__":
    main()
