"""A `Kit` is all that a game offers beyond its rules: agents, a solver, a judge, and adapters for the table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from agents.games.adapter import Adapter, TerminalAdapter
from agents.games.texts import Texts
from general_env.agent import Agent
from general_env.game import State, View

GUIDED, GUIDE, UNGUIDED = "guided", "selfplay", "search"
LOOKAHEAD = "lookahead"
RIVALS = ("heuristic", "random")


@dataclass(frozen=True)
class Box:
    mean: float  # The mean of the points written in the box.
    rate: float  # The share of games in which the box scored at all.


@dataclass(frozen=True)
class Verdict:
    """What only a solver can say about an agent's play."""

    exact: float | None = None
    points_lost: float | None = None
    optimum: float | None = None
    share_lost: float | None = None
    boxes: Mapping[str, Box] | None = None
    mistakes: tuple[str, ...] = ()


class Judge(Protocol):
    """Watches one agent's games, and then gives a verdict on its play."""

    def see_moves(self, view: View, actions: np.ndarray) -> np.ndarray:
        """Returns the points that each move gives away."""

    def see_endings(self, state: State, seat: int) -> None: ...
    def verdict(self, sweepable: Agent | None) -> Verdict: ...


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
    duelists: tuple[str, ...] = ()  # Naming one of these agents implies two players.
    solver: Callable[[Any], Solver] | None = None
    judge: Callable[[Any, bool], Judge | None] | None = None  # Takes the game, and whether to cost in winning chances.
    exploitability: Callable[[Any, Agent], float] | None = None  # It may raise a `UserError` that says why not.
    model: Callable[[Any], Any] | None = None  # Lists the game as a Markov decision process.
    can_seat: Callable[[Any, str], bool] = lambda game, name: True  # Whether that one of `agents` can play the game.
    looks_ahead: bool = False  # Whether it offers `lookahead`. Its adapter then also takes a `Workshop` of those.
    guided: bool = False  # Whether it offers the search that its shipped `selfplay` guides.

    @property
    def rival(self) -> str:
        """The agent against which a share of wins is given, unless another is named."""
        return next(name for name in RIVALS if name in ("random", *self.agents))
