"""The coach: the worth of every move, in winning chances against others, and alone in points."""

import copy
import itertools
from collections.abc import Sequence

import numpy as np

from agents.games.adapter import Data, Played, Refusal
from agents.games.dice.duel import why_unsolved
from agents.games.dice.judge import FIRST_EQUAL, declines_a_win
from agents.games.dice.measures import (
    Estimates,
    Measure,
    in_estimated_chances,
    in_estimated_points,
    in_exact_chances,
    in_exact_points,
)
from agents.games.dice.mistake_kinds import kind_of
from agents.games.dice.reasons import Reasons
from agents.games.dice.solver import can_solve, optimal_values
from agents.games.dice.strategy import strategy_for
from agents.games.dice.table_positions import action_of, move_of, totals, view_of
from agents.games.dice.waiting import DUELS, Workshop
from agents.games.kit import ROUNDING
from general_env.game import View, row
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import hand_of

# For each unit: the least cost of a mistake, and of a blunder. A move that costs less is graded "slight".
_GRADES = {"points": (0.5, 3.0), "chances": (0.005, 0.03), "stakes": (0.003, 0.015)}
_MOVES_EXPLAINED = 5
_DECIDED = 0.0005  # Chances this close to 0 or 1 all read the same, so the coach then counts in points.


class DiceCoach:
    """Its figures are exact where a solver reaches, and else a lookahead's estimates."""

    def __init__(self, game: DiceGame, lookaheads: Workshop[Estimates]) -> None:
        self._game, self._lookaheads, self._plays_to_win = game, lookaheads, game.players > 1
        self._has_duel = game.players == 2 and not why_unsolved(game)
        self._known_points: Measure | None = None

    @property
    def unit(self) -> str:
        return self._measure().unit

    @property
    def is_ready(self) -> bool:
        return self._known_points is not None

    @property
    def must_learn_first(self) -> bool:
        return not can_solve(self._game) and self._lookaheads.if_at_hand(self._game) is None

    def in_points(self) -> "DiceCoach":
        coach = copy.copy(self)
        coach._plays_to_win = False
        return coach

    @property
    def _points(self) -> Measure:
        """The card is solved, or else learned, when the coach is first asked."""
        # Python 3.11's `cached_property` would make all coaches wait for this one.
        self._known_points = self._known_points or self._work_out_points()
        return self._known_points

    def _work_out_points(self) -> Measure:
        game = self._game
        if can_solve(game):
            return in_exact_points(game, optimal_values(game))
        if (lookahead := self._lookaheads.when_ready(game, f"Learning {game.heading}")) is None:
            raise Refusal("unsolved", "this card is too large to solve, and learning it has failed")
        return in_estimated_points(game, lookahead)

    def best_mean(self) -> float:
        return self._points.at_start[0]

    def strategy(self) -> Data:
        return strategy_for(self._game, self._points)

    def rank(self, position: Data, also_explained: int | None = None) -> Data:
        view = view_of(self._game, [position])
        points, measure = self._points.values(view)[0], self._measure()
        values, state = measure.values(view)[0], self._state(measure)
        if decided := measure.unit != "points" and bool(_are_decided(values[np.newaxis])[0]):
            measure, values = self._points, points
        numbers = np.arange(len(values))
        distinct = FIRST_EQUAL[hand_of(view["dice"][0]), numbers] == numbers
        actions = np.flatnonzero(distinct & np.isfinite(values)).tolist()
        declines = declines_a_win(self._game, view, numbers).tolist()
        best, offers = values.max(), self._game.box_scores(row(view, 0))
        costs = np.where(best - values > ROUNDING, best - values, 0).tolist()
        actions.sort(key=lambda action: (declines[action], costs[action], -points[action]))
        reasons, given_up = self._reasons(measure, view), points.max() - points[actions[0]]
        explained = {*actions[:_MOVES_EXPLAINED], also_explained}
        moves = [
            {
                "move": move_of(self._game, position, action, offers),
                "value": float(values[action]),
                "cost": costs[action],
                "declines_win": declines[action],
            }
            | ({"why": reasons.of(action, given_up * (action == actions[0]))} if action in explained else {})
            for action in actions
        ]
        no_duel = self._plays_to_win and measure.unit == "points" and not (state["solving"] or decided)
        return state | {
            "unit": measure.unit,
            "estimated": measure.is_estimated,
            "no_duel": no_duel,
            "decided": decided,
            "moves": moves,
        }

    def judge(self, position: Data, move: Data) -> Data:
        action = action_of(self._game, position, move)
        ranking = self.rank(position, also_explained=action)
        made = next(ranked for ranked in ranking["moves"] if action_of(self._game, position, ranked["move"]) == action)
        grade = "blunder" if made["declines_win"] else _grade(made["cost"], ranking["unit"])
        return ranking | {"cost": made["cost"], "grade": grade, "good": grade == "slight", "why": made["why"]}

    def chart(self, history: Sequence[Played]) -> Data:
        game = self._game
        if not can_solve(game) and not self._lookaheads.if_ready(game) and self._lookaheads.is_making(game):
            learned = self._lookaheads.share_done(game)
            return {"unit": "points", "solving": True, "estimated": True, "learned": learned, "series": []}
        measure = self._measure()
        series = [[start] for start in measure.at_start]
        for played, prospects in zip(history, self._priced(measure, history)[2].tolist(), strict=True):
            for seat, line in enumerate(series):
                later = (seat - played.seat) % game.players
                line.append(prospects[later] if later < len(prospects) else line[-1])
        return self._state(measure) | {"series": series}

    def review(self, history: Sequence[Played], seat: int) -> Data:
        """Split the change from the starting prospects to the result into luck (the throws) and skill (the moves)."""
        measure = self._measure()
        if self._plays_to_win and measure.unit == "points":  # The chances must not come halfway through.
            return self.in_points().review(history, seat)
        moves = history if measure.unit != "points" else _made_by(seat, history)
        _, best, made = self._priced(measure, moves)
        later = np.array([(seat - played.seat) % self._game.players for played in moves], np.int64)
        before, after = (prospects[np.arange(len(moves)), later] for prospects in (best, made))
        result = round(float(after[-1] if measure.unit != "points" else self._final_score(history[-1], seat)), 5)
        # In points, where a served five of a kind has ended the game: what the seat's later turns would have brought.
        was_cut_short = measure.unit == "points" and sum("record" in one.move for one in moves) < len(self._game.boxes)
        unplayed = result - self._last_prospects(moves) if was_cut_short else 0.0
        account = {
            "unit": measure.unit,
            "estimated": measure.is_estimated,
            "start": measure.at_start[seat],
            "luck": result - unplayed - measure.at_start[seat] - float((after - before).sum()),
            "unplayed": unplayed,
            "skill": float((after - before)[later == 0].sum()),
            "opponent": float((after - before)[later > 0].sum()),
            "result": result,
            "points_lost": self.points_lost(history, seat),
        }
        by_number, found = {played.number: played for played in history}, self.mistakes(history, seat)
        return account | {
            key: [self._explained(slip, by_number[slip["number"]]) for slip in found[key]] for key in found
        }

    def _last_prospects(self, own_moves: Sequence[Played]) -> float:
        return float(self._priced(self._points, own_moves[-1:])[2][0, 0]) if own_moves else self.best_mean()

    def _explained(self, slip: Data, played: Played) -> Data:
        view = view_of(self._game, [played.position])
        measure = self._points if slip["unit"] == "points" else self._measure()
        made, better = (action_of(self._game, played.position, slip[key]) for key in ("move", "better"))
        reasons, points = self._reasons(measure, view), self._points.values(view)[0]
        return slip | {"why": reasons.of(made), "why_better": reasons.of(better, points[made] - points[better])}

    def _reasons(self, measure: Measure, view: View) -> Reasons:
        def choose(later: View) -> np.ndarray:
            points = self._points.values(later)
            values = points if measure.unit == "points" else measure.values(later)
            return np.where(values >= values.max(axis=1, keepdims=True) - ROUNDING, points, -np.inf).argmax(axis=1)

        return Reasons(self._game, view, self._points, choose)

    def mistakes(self, history: Sequence[Played], seat: int) -> Data:
        measure, moves = self._measure(), _made_by(seat, history)
        decided = self._decided(measure, moves)
        undecided = [played for played, it_is in zip(moves, decided, strict=True) if not it_is]
        return {
            "mistakes": self._mistakes(measure, undecided),
            "once_decided": self._mistakes(self._points, list(itertools.compress(moves, decided))),
        }

    def _decided(self, measure: Measure, moves: Sequence[Played]) -> list[bool]:
        if measure.unit == "points" or not moves:
            return [False] * len(moves)
        return _are_decided(measure.values(view_of(self._game, [played.position for played in moves]))).tolist()

    def _mistakes(self, measure: Measure, moves: Sequence[Played]) -> list[Data]:
        """The costliest come first."""
        best_actions, best, made = self._priced(measure, moves)
        costs = best[:, 0] - made[:, 0]
        return [
            self._mistake(moves[index], int(best_actions[index]), float(costs[index]), measure.unit)
            for index in np.argsort(-costs, kind="stable")
            if costs[index] > measure.least_cost or self._declines_a_win(moves[index])
        ]

    def _priced(self, measure: Measure, history: Sequence[Played]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each move: the best action, the seats' prospects after it, and those after the one that was made."""
        if not history:
            return np.zeros(0), np.zeros((0, 1)), np.zeros((0, 1))
        prospects = measure.prospects(view_of(self._game, [played.position for played in history]))
        made = [action_of(self._game, played.position, played.move) for played in history]
        best, moves = prospects[..., 0].argmax(axis=1), np.arange(len(made))
        return best, prospects[moves, best].astype(float), prospects[moves, made].astype(float)

    def _final_score(self, last: Played, seat: int) -> int:
        gain = last.move.get("points", 0) + last.move.get("bonus", 0)
        if gain and last.seat == seat:
            gain *= int(self._game.multipliers[self._game.column_of(last.move["record"])])
            return totals(self._game, last.position)[seat] + gain
        return totals(self._game, last.position)[seat]

    def points_lost(self, history: Sequence[Played], seat: int) -> float:
        """Points lost against the coach's first choice, so that points rightly given up to win do not count."""
        measure, moves = self._measure(), _made_by(seat, history)
        if not moves:
            return 0.0
        view = view_of(self._game, [played.position for played in moves])
        values, points = measure.values(view), self._points.values(view)
        if measure.unit != "points":
            values = np.where(_are_decided(values)[:, np.newaxis], points, values)
        advised = np.where(values >= values.max(axis=1, keepdims=True) - ROUNDING, points, -np.inf).max(axis=1)
        made = points[np.arange(len(moves)), [action_of(self._game, played.position, played.move) for played in moves]]
        return float((advised - made).clip(0).sum())

    def _mistake(self, played: Played, better: int, cost: float, unit: str) -> Data:
        position, declines = played.position, self._declines_a_win(played)
        instead = self.rank(position)["moves"][0]["move"] if declines else move_of(self._game, position, better)
        points = self._points.values(view_of(self._game, [position]))[0]
        is_best_for_points = unit != "points" and points[action_of(self._game, position, played.move)] == points.max()
        return {
            "number": played.number,
            "kind": kind_of(played.move, instead, is_best_for_points=is_best_for_points),
            "position": _situation(position),
            "move": played.move,
            "better": instead,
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

    def _measure(self) -> Measure:
        """The best that is ready. Asking starts the work on a better one."""
        game, lookaheads = self._game, self._lookaheads
        if not self._plays_to_win:
            return self._points
        if self._has_duel and (duel := DUELS.if_ready(game)):
            return in_exact_chances(duel)
        is_solving = self._has_duel and DUELS.is_making(game)
        lookahead = lookaheads.if_at_hand(game) if is_solving else lookaheads.if_ready(game)
        return in_estimated_chances(lookahead) if lookahead else self._points

    def _state(self, used: Measure) -> Data:
        """What an answer says about itself. "solving" means that a better one is to come, or has come meanwhile."""
        game, is_learning = self._game, self._plays_to_win and self._lookaheads.is_making(self._game)
        is_solving = self._plays_to_win and DUELS.is_making(game)
        best = self._measure()
        solving = is_learning or is_solving or (best.unit, best.is_estimated) != (used.unit, used.is_estimated)
        learned = self._lookaheads.share_done(game) if is_learning else None
        return {"unit": used.unit, "solving": solving, "estimated": used.is_estimated, "learned": learned}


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
