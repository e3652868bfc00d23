"""The dice games' `Kit`: their agents, solvers, judge and adapters."""

from agents.games.dice.adapter import DiceAdapter
from agents.games.dice.baselines import Greedy, Optimal, OptimalDuel
from agents.games.dice.beginner import Beginner
from agents.games.dice.columnwise import Columnwise, can_value_columns
from agents.games.dice.duel import solved_duel, why_unsolved
from agents.games.dice.heuristic import Heuristic
from agents.games.dice.judge import judge_for
from agents.games.dice.solver import can_solve, optimal_values
from agents.games.dice.terminal import DiceTerminal
from agents.games.dice.typed_moves import TypedDiceMoves
from agents.games.dice.wire import DiceWire
from agents.games.kit import Kit, Solver
from general_env.errors import UserError
from general_env.games.dice.game import DiceGame


def _solver(game: DiceGame) -> Solver:
    if game.players > 2:
        raise UserError(f"{game.id} can be solved for one or two players, not for {game.players}")
    return solved_duel(game) if game.players == 2 else optimal_values(game)


def _model(game: DiceGame) -> object:
    from agents.games.dice.tabular import TabularModel  # Only now, since SciPy's sparse matrices are slow to import.

    return TabularModel(game)


def _can_seat(game: DiceGame, name: str) -> bool:
    if name == "columnwise":  # On one column, it would only repeat `optimal`.
        return game.columns > 1 and can_value_columns(game)
    return {"optimal": can_solve(game), "optimal-duel": not why_unsolved(game)}.get(name, True)


DICE = Kit(
    agents={
        "beginner": Beginner,
        "greedy": Greedy,
        "heuristic": Heuristic,
        "columnwise": Columnwise,
        "optimal": Optimal,
        "optimal-duel": OptimalDuel,
    },
    baselines=("greedy", "heuristic", "columnwise", "optimal"),
    adapter=DiceAdapter,
    terminal=DiceTerminal,
    wire=DiceWire,
    typed_moves=TypedDiceMoves,
    duelists=("optimal-duel", "selfplay"),
    solver=_solver,
    judge=judge_for,
    model=_model,
    can_seat=_can_seat,
    looks_ahead=True,
)
