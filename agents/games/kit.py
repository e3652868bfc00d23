"""A `Kit` is all that a game offers beyond its rules: agents, a solver, a judge, and adapters for the table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from agents.games.adapter import Adapter, TerminalAdapter
from agents.games.texts import Texts
from agents.games.typed_moves import TypedMoves
from agents.games.wire import Wire
from agents.players.turn_search import Planner
from general_env.agent import Agent
from general_env.game import State, View

GUIDED, GUIDE, UNGUIDED = "guided", "selfplay", "search"
LOOKAHEAD = "lookahead"
ROUNDING = 1e-6  # The solvers' tables are float32, so smaller differences between moves mean nothing.
RIVALS = ("heuristic", "random")


@dataclass(frozen=True)
class Box:
    mean: float  # The mean of the points written in the box.
    rate: float  # The share of games in which the box scored at all.


class Slip(NamedTuple):
    """One decision that was not the best, in words."""

    position: str
    move: str
    best: str
    cost: float  # In winning chances if the verdict has a `share_lost`, and else in points.


@dataclass(frozen=True)
class Verdict:
    """What only a solver can say about an agent's play."""

    exact: float | None = None
    points_lost: float | None = None
    optimum: float | None = None
    share_lost: float | None = None
    boxes: Mapping[str, Box] | None = None
    mistakes: tuple[str, ...] = ()  # The habits that cost most over all games.
    slips: tuple[Slip, ...] = field(default=(), repr=False, compare=False)  # The costliest single decisions.


class Judge(Protocol):
    """Watches one agent's games, and then gives a verdict on its play."""

    def see_moves(self, view: View, actions: np.ndarray) -> np.ndarray:
        """Returns the points that each move gives away. An action of -1 gives up all that were still to come."""

    def points(self, view: View) -> np.ndarray:
        """(games, actions): the points still to come after each action, and minus infinity for an illegal one."""

    def see_endings(self, state: State, seat: int) -> None: ...
    def slips(self) -> tuple[Slip, ...]: ...
    def verdict(self, sweepable: Agent | None) -> Verdict: ...


def costs_of(values: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best actions, and how much less the given ones are worth, where -1 is worth nothing."""
    best, rows = values.argmax(axis=1), np.arange(len(actions))
    costs = (values[rows, best] - np.where(actions < 0, 0, values[rows, actions])).astype(float)
    return best, np.where(costs > ROUNDING, costs, 0)


class Solver(Protocol):
    @property
    def value(self) -> float: ...
    def action_values(self, view: View) -> np.ndarray: ...


@dataclass(frozen=True)
class Kit:
    agents: Mapping[str, Callable[[Any], Agent]]  # Each is made with the game.
    baselines: tuple[str, ...]  # The agents that a trained one is compared with, beside "random".
    games: int = 10_000  # How many games an evaluation plays by default.
    runs_in_python: bool = False  # Whether each move of each game is a call of Python code, which is slow.
    adapter: Callable[..., Adapter] | None = None  # How the table plays and shows the game.
    terminal: Callable[[Any, Texts, Sequence[str]], TerminalAdapter] | None = None  # Takes the seats' names too.
    wire: Callable[[Any], Wire] | None = None  # How the line protocol tells the game.
    typed_moves: Callable[[Any, TerminalAdapter], TypedMoves] = TypedMoves
    duelists: tuple[str, ...] = ()  # Naming one of these agents implies two players.
    solver: Callable[[Any], Solver] | None = None
    judge: Callable[[Any, bool], Judge | None] | None = None  # Takes the game, and whether to cost in winning chances.
    exploitability: Callable[[Any, Agent], float] | None = None  # It may raise a `UserError` that says why not.
    model: Callable[[Any], Any] | None = None  # Lists the game as a Markov decision process.
    can_seat: Callable[[Any, str], bool] = lambda game, name: True  # Whether that one of `agents` can play the game.
    looks_ahead: bool = False  # Whether it offers `lookahead`. Its adapter then also takes a `Workshop` of those.
    guided: bool = False  # Whether it offers the search that its shipped `selfplay` guides.
    planner: Callable[[Any], Planner] | None = None  # It suggests whole turns to that search.

    @property
    def rival(self) -> str:
        """The agent against which a share of wins is given, unless another is named."""
        return next(name for name in RIVALS if name in ("random", *self.agents))
