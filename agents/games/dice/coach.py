"""The coach: the exact worth of every move, in winning chances for a duel and otherwise in points."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from agents.games.adapter import Data, Played
from agents.games.dice.duel import ROUNDING
from agents.games.dice.duel_waiting import duel_if_ready, is_being_solved
from agents.games.dice.judge import FIRST_EQUAL, declines_a_win, points_of
from agents.games.dice.solver import optimal_values
from agents.games.dice.table_positions import action_of, move_of, totals, totals_in, view_of
from general_env.game import View, row
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import hand_of

# For each unit: the least cost of a mistake, and of a blunder. A move that costs less is graded "slight".
_GRADES = {"points": (0.5, 3.0), "chances": (0.005, 0.03)}
_DECIDED = 0.0005  # Chances this close to 0 or 1 all read the same, so the coach then counts in points.


class _Measure(NamedTuple):
    unit: str
    values: Callable[[View], np.ndarray]  # For each action, the mover's winning chances or expected final score.
    first_value: float

    def start(self, seat: int) -> float:
        return 1 - self.first_value if self.unit == "chances" and seat else self.first_value


class DiceCoach:
    def __init__(self, game: DiceGame, *, duels: bool = True) -> None:
        self._game, self._duels = game, duels and game.players == 2

    @property
    def unit(self) -> str:
        return self._measure().unit

    @property
    def is_ready(self) -> bool:
        return "_points" in vars(self)

    def in_points(self) -> "DiceCoach":
        return DiceCoach(self._game, duels=False) if self._duels else self

    @functools.cached_property
    def _points(self) -> _Measure:
        """The card is solved when the coach is first asked."""
        game, solved = self._game, optimal_values(self._game)
        return _Measure("points", lambda view: points_of(solved, game, view) + totals_in(view)[:, :1], solved.value)

    def rank(self, position: Data) -> Data:
        measure, view = self._measure(), view_of(self._game, [position])
        values, points, solving = measure.values(view)[0], self._points.values(view)[0], self._solving(measure)
        if decided := measure.unit == "chances" and bool(_are_decided(values[np.newaxis])[0]):
            measure, values = self._points, points
        numbers = np.arange(len(values))
        distinct = FIRST_EQUAL[hand_of(view["dice"][0]), numbers] == numbers
        actions = np.flatnonzero(distinct & np.isfinite(values)).tolist()
        declines = declines_a_win(self._game, view, numbers).tolist()
        best, offers = values.max(), self._game.box_scores(row(view, 0))
        costs = np.where(best - values > ROUNDING, best - values, 0).tolist()
        moves = [
            {
                "move": move_of(self._game, position, action, offers),
                "value": float(values[action]),
                "cost": costs[action],
                "declines_win": declines[action],
            }
            for action in sorted(actions, key=lambda action: (declines[action], costs[action], -points[action]))
        ]
        no_duel = self._duels and measure.unit == "points" and not (solving or decided)
        return {"unit": measure.unit, "solving": solving, "no_duel": no_duel, "decided": decided, "moves": moves}

    def judge(self, position: Data, move: Data) -> Data:
        ranking, action = self.rank(position), action_of(self._game, position, move)
        made = next(ranked for ranked in ranking["moves"] if action_of(self._game, position, ranked["move"]) == action)
        good = _grade(made["cost"], ranking["unit"]) == "slight" and not made["declines_win"]
        return ranking | {"cost": made["cost"], "good": good}

    def chart(self, history: Sequence[Played]) -> Data:
        measure = self._measure()
        _, _, made = self._priced(measure, history)
        series = []
        for seat in range(self._game.players):
            series.append(line := [measure.start(seat)])
            for played, value in zip(history, made.tolist(), strict=True):
                line.append(value if played.seat == seat else 1 - value if measure.unit == "chances" else line[-1])
        return {"unit": measure.unit, "solving": self._solving(measure), "series": series}

    def review(self, history: Sequence[Played], seat: int) -> Data:
        """Split the change from the starting prospects to the result into luck (the throws) and skill (the moves)."""
        measure = self._measure()
        if self._duels and measure.unit == "points":  # The duel's table must not come halfway through.
            return self.in_points().review(history, seat)
        moves = history if measure.unit == "chances" else _made_by(seat, history)
        _, best, made = self._priced(measure, moves)
        own = np.array([played.seat == seat for played in moves], bool)
        before, after = np.where(own, best, 1 - best), np.where(own, made, 1 - made)
        # Where a served five of a kind ends the game, the turns that were never played count as luck.
        result = float(after[-1] if measure.unit == "chances" else self._final_score(history[-1], seat))
        return {
            "unit": measure.unit,
            "start": measure.start(seat),
            "luck": result - measure.start(seat) - float((after - before).sum()),
            "skill": float((after - before)[own].sum()),
            "opponent": float((after - before)[~own].sum()),
            "result": result,
            "points_lost": self.points_lost(history, seat),
        } | self.mistakes(history, seat)

    def mistakes(self, history: Sequence[Played], seat: int) -> Data:
        measure, moves = self._measure(), _made_by(seat, history)
        decided = self._decided(measure, moves)
        undecided = [played for played, it_is in zip(moves, decided, strict=True) if not it_is]
        return {
            "mistakes": self._mistakes(measure, undecided),
            "once_decided": self._mistakes(self._points, list(itertools.compress(moves, decided))),
        }

    def _decided(self, measure: _Measure, moves: Sequence[Played]) -> list[bool]:
        if measure.unit == "points" or not moves:
            return [False] * len(moves)
        return _are_decided(measure.values(view_of(self._game, [played.position for played in moves]))).tolist()

    def _mistakes(self, measure: _Measure, moves: Sequence[Played]) -> list[Data]:
        """The costliest come first."""
        best_actions, best, made = self._priced(measure, moves)
        return [
            self._mistake(moves[index], int(best_actions[index]), float(best[index] - made[index]), measure.unit)
            for index in np.argsort(made - best, kind="stable")
            if best[index] - made[index] > ROUNDING or self._declines_a_win(moves[index])
        ]

    def _priced(self, measure: _Measure, history: Sequence[Played]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each move: the best action, its worth to the mover, and the worth of the one that was made."""
        if not history:
            return np.zeros(0), np.zeros(0), np.zeros(0)
        values = measure.values(view_of(self._game, [played.position for played in history]))
        made = [action_of(self._game, played.position, played.move) for played in history]
        return values.argmax(axis=1), values.max(axis=1), values[np.arange(len(made)), made]

    def _final_score(self, last: Played, seat: int) -> int:
        gain = last.move.get("points", 0) + last.move.get("bonus", 0)
        return totals(self._game, last.position)[seat] + gain * (last.seat == seat)

    def points_lost(self, history: Sequence[Played], seat: int) -> float:
        """Points lost against the coach's first choice, so that points rightly given up to win a duel do not count."""
        measure, moves = self._measure(), _made_by(seat, history)
        if not moves:
            return 0.0
        view = view_of(self._game, [played.position for played in moves])
        values, points = measure.values(view), self._points.values(view)
        if measure.unit == "chances":
            values = np.where(_are_decided(values)[:, np.newaxis], points, values)
        advised = np.where(values >= values.max(axis=1, keepdims=True) - ROUNDING, points, -np.inf).max(axis=1)
        made = points[np.arange(len(moves)), [action_of(self._game, played.position, played.move) for played in moves]]
        return float((advised - made).clip(0).sum())

    def _mistake(self, played: Played, better: int, cost: float, unit: str) -> Data:
        position, declines = played.position, self._declines_a_win(played)
        return {
            "number": played.number,
            "position": _situation(position),
            "move": played.move,
            "better": self.rank(position)["moves"][0]["move"] if declines else move_of(self._game, position, better),
            "cost": cost,
            "unit": unit,
            "grade": "blunder" if declines else _grade(cost, unit),
            "declines_win": declines,
        }

    def _declines_a_win(self, played: Played) -> bool:
        game = self._game
        return (
            game.can_end_early
            and "hold" in played.move
            and bool(game.wins_at_once(view_of(game, [played.position]))[0])
        )

    def _measure(self) -> _Measure:
        duel = duel_if_ready(self._game) if self._duels else None
        return (
            _Measure("chances", lambda view: duel.action_values(view).astype(float), duel.value)
            if duel
            else self._points
        )

    def _solving(self, used: _Measure) -> bool:
        """Whether an answer in points is for now alone. The duel's table may have come since it was asked for."""
        return self._duels and used.unit == "points" and (is_being_solved(self._game) or self.unit == "chances")


def _made_by(seat: int, history: Sequence[Played]) -> list[Played]:
    return [played for played in history if played.seat == seat]


def _are_decided(chances: np.ndarray) -> np.ndarray:
    """For each position: whether every move leaves the mover as good as certain to win, or to lose."""
    return (chances.max(axis=1) < _DECIDED) | (np.where(np.isfinite(chances), chances, 1).min(axis=1) > 1 - _DECIDED)


def _situation(position: Data) -> Data:
    """The parts of a position that the review shows beside a move."""
    card = position["cards"][position["seat"]]
    return {"dice": position["dice"], "roll": position["roll"], "round": len(card) + 1}


def _grade(cost: float, unit: str) -> str:
    mistake, blunder = _GRADES[unit]
    return "blunder" if cost >= blunder else "mistake" if cost >= mistake else "slight"
