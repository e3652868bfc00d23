"""Works out what each of an agent's decisions costs, compared with the best one.

The costs of a game's decisions add up, on average, to the points that it loses. That estimate is unbiased,
and nearly free of the dice's noise.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents.games.dice.duel import Duel, solved_duel
from agents.games.dice.exact import broken_promise, exact_mean
from agents.games.dice.small_cards import is_small
from agents.games.dice.solver import optimal_values
from agents.games.dice.wording import box_titles
from agents.games.kit import Box, Slip, Verdict, costs_of
from agents.games.texts import Texts
from agents.system.console import notice_once
from general_env.agent import Agent
from general_env.errors import IllegalMove, UserError
from general_env.game import Position, State, View
from general_env.games.dice.actions import FIRST_RECORD, MAX_BOXES
from general_env.games.dice.columns import MAX_COLUMNS
from general_env.games.dice.game import DiceGame
from general_env.games.dice.hands import HANDS, HOLD_OF_ACTION, N_HANDS, hands_of
from general_env.games.dice.rules import MAX_ROLLS

_MISTAKES_SHOWN, _SLIPS_KEPT = 5, 10
_MOST_ACTIONS = FIRST_RECORD + MAX_BOXES * MAX_COLUMNS
_KINDS = N_HANDS, MAX_ROLLS + 1, _MOST_ACTIONS, _MOST_ACTIONS  # A mistake's hand, throw, move, and the best move.

# (hands, actions): the first action that does the same, so that equal holds count as one mistake.
FIRST_EQUAL = np.tile(np.arange(_MOST_ACTIONS), (N_HANDS, 1))
FIRST_EQUAL[:, :FIRST_RECORD] = (HOLD_OF_ACTION[:, :, np.newaxis] == HOLD_OF_ACTION[:, np.newaxis]).argmax(axis=2)


def judge_for(game: DiceGame, price_chances: bool) -> "DiceJudge | None":
    if game.stakes:  # Points are not what it is played for.
        return None
    try:
        return DiceJudge(game, price_chances)
    except UserError as error:
        notice_once(f"The points lost and the boxes' figures are left out, since {error}.")
        return None


def points_of(to_come: Callable[[View], np.ndarray], game: DiceGame, view: View) -> np.ndarray:
    """The actions' values in points. A record that wins at once gives nothing away, whatever it scores."""
    points = to_come(view)
    if (wins := game.wins_at_once(view)).any():
        records = points[wins, FIRST_RECORD:]
        points[wins, FIRST_RECORD:] = np.where(np.isfinite(records), points[wins].max(axis=1, keepdims=True), records)
    return points


def declines_a_win(game: DiceGame, view: View, actions: np.ndarray) -> np.ndarray:
    """A blunder that has no price in points."""
    return game.wins_at_once(view) & (actions < FIRST_RECORD)


class _Decision(NamedTuple):
    position: Position
    action: int
    best: int
    cost: float


class DiceJudge:
    def __init__(self, game: DiceGame, price_chances: bool) -> None:
        self._game, self._values = game, optimal_values(game)
        self._duel = _duel_if_possible(game) if price_chances and game.players == 2 else None
        self._points_lost, self._wins_declined = 0.0, 0
        # In winning chances if those are known, and else in points: all of it, each kind's sum, and its worst case.
        self._cost, self._costs, self._slips = 0.0, defaultdict[int, float](float), dict[int, _Decision]()
        bonuses = {"upper_bonus": game.rules.upper_bonus.points, "extra_bonus": game.rules.extra_bonus}
        self._rows = [*game.boxes, *(name if points else None for name, points in bonuses.items() if game.has_bonuses)]
        self._games, self._points, self._scored = 0, np.zeros(len(self._rows)), np.zeros(len(self._rows))

    def points(self, view: View) -> np.ndarray:
        return points_of(self._values.action_values, self._game, view)

    def see_moves(self, view: View, actions: np.ndarray) -> np.ndarray:
        best, points = costs_of(self.points(view), actions)
        self._points_lost += points.sum()
        self._wins_declined += int((declines_a_win(self._game, view, actions) & (actions >= 0)).sum())
        best, costs = costs_of(self._duel.action_values(view), actions) if self._duel else (best, points)
        self._cost += costs.sum()
        wrong = np.flatnonzero((costs > 0) & (actions >= 0))
        hands = hands_of(view["dice"][wrong])
        parts = hands, view["roll"][wrong, 0], FIRST_EQUAL[hands, actions[wrong]], best[wrong]
        keys, groups = np.unique(kinds := np.ravel_multi_index(parts, _KINDS), return_inverse=True)
        for key, cost in zip(keys.tolist(), np.bincount(groups, costs[wrong]).tolist(), strict=True):
            self._costs[key] += cost
        worst = np.argsort(-costs[wrong], kind="stable")[:_SLIPS_KEPT]
        for kind, index in zip(kinds[worst].tolist(), wrong[worst].tolist(), strict=True):
            if kind not in self._slips or costs[index] > self._slips[kind].cost:
                position = {key: values[index].copy() for key, values in view.items()}
                self._slips[kind] = _Decision(position, int(actions[index]), int(best[index]), float(costs[index]))
        return points

    def see_endings(self, state: State, seat: int) -> None:
        view = self._game.view(state, np.full(len(state), seat))
        cards = np.hstack([view[key] for key in ("scorecard", "bonuses") if key in view]).clip(min=0)
        self._games += len(cards)
        self._points += cards.sum(axis=0)
        self._scored += (cards > 0).sum(axis=0)

    def slips(self) -> tuple[Slip, ...]:
        game, costliest = self._game, sorted(self._slips.values(), key=lambda slip: -slip.cost)[:_SLIPS_KEPT]
        return tuple(
            Slip(game.text(position), game.action_name(position, action), game.action_name(position, best), cost)
            for position, action, best, cost in costliest
        )

    def verdict(self, sweepable: Agent | None) -> Verdict:
        # A game that can end early has no optimum to compare its scores with.
        optimum = None if self._game.can_end_early else self._values.value
        exact = None if sweepable is None or optimum is None else self._exact(sweepable)
        costliest = sorted(self._costs, key=self._costs.__getitem__, reverse=True)[:_MISTAKES_SHOWN]
        boxes = zip(
            self._rows, (self._points / self._games).tolist(), (self._scored / self._games).tolist(), strict=True
        )
        declined = f"it threw away a served win {self._wins_declined:,} times, which the points lost do not count"
        return Verdict(
            exact=exact,
            share_lost=float(self._cost) / self._games if self._duel else None,
            points_lost=float(self._points_lost) / self._games
            if exact is None
            else max(round(self._values.value - exact, 10), 0.0),
            optimum=optimum,
            boxes={name: Box(mean, rate) for name, mean, rate in boxes if name},
            mistakes=(*[declined] * bool(self._wins_declined), *map(self._in_words, costliest)),
            slips=self.slips(),
        )

    def _exact(self, agent: Agent) -> float | None:
        known = None if self._points_lost else getattr(agent, "known_mean", None)  # Only perfect play has one.
        if known is not None or not is_small(self._game):
            return known
        try:
            if not (example := broken_promise(self._game, agent, self._values)):
                return exact_mean(self._game, agent)
            cause = f"is said to be sweepable, but draws its moves or reads more than that allows: {example}"
        except IllegalMove as error:
            cause = f"was asked about every position, and {error.cause}"
        notice_once(f"{agent.name} {cause}. So it gets no exact score.")
        return None

    def _in_words(self, key: int) -> str:
        hand, roll, taken, best = map(int, np.unravel_index(key, _KINDS))
        position = {"dice": np.array(HANDS[hand])}
        titles = [title.lower() for title in box_titles(self._game, Texts("en")).values()]
        move, better = (
            self._game.action_name(position, action)
            if action < FIRST_RECORD
            else f"record {titles[action - FIRST_RECORD]}"
            for action in (taken, best)
        )
        cost = self._costs[key] / self._games
        amount = f"{cost:.3%} of a win" if self._duel else f"{cost:.3f} points"
        return (
            f"with {self._game.show_faces(HANDS[hand])} on throw {roll} it {move.replace(' ', 's ', 1)}; "
            f"best is to {better}; this costs {amount} a game"
        )


def _duel_if_possible(game: DiceGame) -> Duel | None:
    try:
        return solved_duel(game)
    except UserError as error:
        notice_once(f"The winning chances are left out, and moves are costed in points: {error}")
        return None
