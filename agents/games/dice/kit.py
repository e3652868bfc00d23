"""The dice games' kit."""

from agents.games.dice.baselines import Greedy, Optimal
from agents.games.dice.heuristic import Heuristic
from agents.games.dice.judge import DiceJudge
from agents.games.dice.solver import optimal_values
from agents.games.kit import Kit, Solver
from general_env.errors import UserError
from general_env.games.dice.game import DiceGame


def _solver(game: DiceGame) -> Solver:
    if game.players > 1:
        raise UserError(f"{game.id} can be solved for one player, not for {game.players}")
    return optimal_values(game)


DICE = Kit(
    agents={"greedy": Greedy, "heuristic": Heuristic, "optimal": Optimal},
    baselines=("greedy", "heuristic", "optimal"),
    solver=_solver,
    judge=DiceJudge,
)
