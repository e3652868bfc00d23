"""The coach: the exact worth of every move, in winning chances for a duel and otherwise in points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.games.adapter import Data, Played
from agents.games.dice.duel import ROUNDING
from agents.games.dice.duel_waiting import duel_if_ready, is_being_solved
from agents.games.dice.judge import FIRST_EQUAL
from agents.games.dice.solver import optimal_values
from agents.games.dice.table_positions import action_of, move_of, view_of
from agents.games.kit import Solver
from general_env.game import View, row
from general_env.games.dice.actions import N_ACTIONS
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import hand_of

# For each unit: the least cost of a mistake, and of a blunder. A move that costs less is graded "slight".
_GRADES = {"points": (0.5, 3.0), "chances": (0.005, 0.03)}


class _Measure(NamedTuple):
    unit: str
    solver: Solver

    def values(self, view: View) -> np.ndarray:
        """For each action, the mover's winning chances or expected final score."""
        values = self.solver.action_values(view).astype(float)
        return values if self.unit == "chances" else values + view["scorecard"].clip(0).sum(axis=1, keepdims=True)

    def start(self, seat: int) -> float:
        return 1 - self.solver.value if self.unit == "chances" and seat else self.solver.value


class DiceCoach:
    def __init__(self, game: DiceGame) -> None:
        self._game = game
        self._points = _Measure("points", optimal_values(game))

    def rank(self, position: Data) -> Data:
        measure, view = self._measure(), view_of([position])
        values, points = measure.values(view)[0], self._points.values(view)[0]
        distinct = FIRST_EQUAL[hand_of(view["dice"][0])] == np.arange(N_ACTIONS)
        actions = np.flatnonzero(distinct & np.isfinite(values)).tolist()
        best, offers = values.max(), self._game.box_scores(row(view, 0))
        costs = np.where(best - values > ROUNDING, best - values, 0).tolist()
        moves = [
            {"move": move_of(position, action, offers), "value": float(values[action]), "cost": costs[action]}
            for action in sorted(actions, key=lambda action: (costs[action], -points[action]))
        ]
        return {"unit": measure.unit, "solving": self._solving(), "moves": moves}

    def judge(self, position: Data, move: Data) -> Data:
        ranking, action = self.rank(position), action_of(position, move)
        cost = next(ranked["cost"] for ranked in ranking["moves"] if action_of(position, ranked["move"]) == action)
        return ranking | {"cost": cost, "good": _grade(cost, ranking["unit"]) == "slight"}

    def chart(self, history: Sequence[Played]) -> Data:
        measure = self._measure()
        _, _, made = _priced(measure, history)
        series = []
        for seat in range(self._game.players):
            series.append(line := [measure.start(seat)])
            for played, value in zip(history, made.tolist(), strict=True):
                line.append(value if played.seat == seat else 1 - value if measure.unit == "chances" else line[-1])
        return {"unit": measure.unit, "solving": self._solving(), "series": series}

    def review(self, history: Sequence[Played], seat: int) -> Data:
        """Split the change from the starting prospects to the result into luck (the throws) and skill (the moves)."""
        measure, own_moves = self._measure(), [played for played in history if played.seat == seat]
        moves = history if measure.unit == "chances" else own_moves
        best_actions, best, made = _priced(measure, moves)
        own = np.array([played.seat == seat for played in moves])
        before, after = np.where(own, best, 1 - best), np.where(own, made, 1 - made)
        mistakes = [
            self._mistake(moves[index], int(best_actions[index]), float(best[index] - made[index]), measure.unit)
            for index in np.argsort(made - best, kind="stable")
            if own[index] and best[index] - made[index] > ROUNDING
        ]
        return {
            "unit": measure.unit,
            "start": measure.start(seat),
            "luck": float((before - [measure.start(seat), *after[:-1]]).sum()),
            "skill": float((after - before)[own].sum()),
            "opponent": float((after - before)[~own].sum()),
            "result": float(after[-1]),
            "points_lost": self._points_lost(measure, own_moves),
            "mistakes": mistakes,
        }

    def _points_lost(self, measure: _Measure, moves: Sequence[Played]) -> float:
        """Points lost against the coach's first choice, so that points rightly given up to win a duel do not count."""
        view = view_of([played.position for played in moves])
        values, points = measure.values(view), self._points.values(view)
        advised = np.where(values >= values.max(axis=1, keepdims=True) - ROUNDING, points, -np.inf).max(axis=1)
        made = points[np.arange(len(moves)), [action_of(played.position, played.move) for played in moves]]
        return float((advised - made).clip(0).sum())

    def _mistake(self, played: Played, better: int, cost: float, unit: str) -> Data:
        position = played.position
        offers = self._game.box_scores(row(view_of([position]), 0))
        return {
            "number": played.number,
            "position": _situation(position),
            "move": played.move,
            "better": move_of(position, better, offers),
            "cost": cost,
            "grade": _grade(cost, unit),
        }

    def _measure(self) -> _Measure:
        duel = duel_if_ready(self._game) if self._game.players == 2 else None
        return _Measure("chances", duel) if duel else self._points

    def _solving(self) -> bool:
        return self._game.players == 2 and is_being_solved(self._game)


def _situation(position: Data) -> Data:
    """The parts of a position that the review shows beside a move."""
    card = position["cards"][position["seat"]]
    return {"dice": position["dice"], "roll": position["roll"], "round": len(card) + 1}


def _priced(measure: _Measure, history: Sequence[Played]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each move: the best action, its worth to the mover, and the worth of the one that was made."""
    if not history:
        return np.zeros(0), np.zeros(0), np.zeros(0)
    values = measure.values(view_of([played.position for played in history]))
    made = [action_of(played.position, played.move) for played in history]
    return values.argmax(axis=1), values.max(axis=1), values[np.arange(len(made)), made]


def _grade(cost: float, unit: str) -> str:
    mistake, blunder = _GRADES[unit]
    return "blunder" if cost >= blunder else "mistake" if cost >= mistake else "slight"
