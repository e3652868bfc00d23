"""Scoring an agent on a seeded set of single positions, where whole games would cost too much."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from agents.games.catalogue import KITS
from agents.games.kit import Judge, Slip, costs_of
from agents.lookup.resolving import agent_for
from agents.players.batches import generators, global_generators, lineup, play_out
from agents.players.seats import seat_of
from agents.scoring.decision_log import DecisionLog
from agents.scoring.intervals import Interval, Tally
from agents.scoring.match import Match, Offence
from general_env.agent import Agent
from general_env.errors import UserError, whole_number
from general_env.game import Game, State, View

_MOST_POSITIONS = 100_000
_JSON_KEYS = ("agent", "positions", "points_lost", "points_lost_ci95", "best_moves", "illegal")


@dataclass(frozen=True, kw_only=True)
class QuizResult:
    agent: str
    positions: int
    points_lost: float  # In one decision.
    points_lost_ci95: Interval | None
    best_moves: float  # The share of its moves that were as good as any.
    illegal: int
    offences: tuple[Offence, ...] = field(repr=False)
    slips: tuple[Slip, ...] = field(repr=False)

    @property
    def merit(self) -> float:
        return -self.points_lost

    def as_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _JSON_KEYS}


class Quiz:
    """Each position is from another game of perfect play, drawn from its decisions in which the move matters."""

    def __init__(self, game: Game, positions: int, seed: int) -> None:
        self._game, self._seed = game, seed
        self._state = self._drawn(whole_number("--positions", positions, 1, _MOST_POSITIONS))

    def score(self, agent: Agent, log: DecisionLog | None = None) -> QuizResult:
        """An illegal move counts as the worst legal one."""
        judge, costs, seat = self._judge(), np.zeros(len(self._state)), seat_of(agent, 0, len(self._state))
        seat = log.around(seat, 0, len(costs), judge) if log else seat

        def seen(_: int, rows: np.ndarray, view: View, actions: np.ndarray) -> None:
            costs[rows] = np.where(actions < 0, _most_to_lose(judge.points(view)), judge.see_moves(view, actions))

        match = Match(self._game, self._state.copy(), [seat], [agent.name])
        with global_generators(self._seed):
            match.play(*generators(self._seed), seen, one_move=True)
        return QuizResult(
            agent=agent.name,
            positions=len(costs),
            points_lost=float(costs.mean()),
            points_lost_ci95=Tally.of(costs).mean_interval(),
            best_moves=float((costs == 0).mean()),
            illegal=int(match.offended.sum()) + seat.retried,
            offences=tuple(match.offences[0]),
            slips=judge.slips(),
        )

    def _judge(self) -> Judge:
        make = KITS[self._game.id].judge
        if self._game.players > 1 or not (judge := make and make(self._game, False)):
            raise UserError(f"--positions needs a dice card that can be solved, played alone, unlike {self._game}")
        return judge

    def _drawn(self, positions: int) -> State:
        game, judge, (chance, choices) = self._game, self._judge(), generators(self._seed)
        drawn, met = game.start(positions, chance), np.zeros(positions)

        def seen(_: int, rows: np.ndarray, view: View, actions: np.ndarray) -> None:  # Reservoir sampling.
            matters = _most_to_lose(judge.points(view)) > 0
            met[rows] += matters
            taken = matters & (choices.random(len(rows)) * met[rows] < 1)
            drawn[rows[taken]] = game.state_from(view, choices)[taken]

        play_out(game, drawn.copy(), lineup(game, [agent_for("optimal", game)], choices), chance, seen=seen)
        return drawn


def _most_to_lose(points: np.ndarray) -> np.ndarray:
    return costs_of(points, np.where(np.isfinite(points), points, np.inf).argmin(axis=1))[1]
