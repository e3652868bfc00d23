"""A search that compares a few whole turns, each over many throws of the dice, by a network's value afterwards.

A candidate is a first action, and who plays the turn on from there: the network, or a planner for as long as its goal
can be reached. Only the first action of the best is taken, and the next decision is looked at anew. A search is dear,
so it is made only where the network's own move would spoil a plan.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from agents.players.searcher import Advice, Searcher
from general_env.game import WAIT, Game, State, View, view_of

NO_GOAL = -1

_POSITIONS_AT_ONCE = 64
_FAVOURITES, _LEAST_PRIOR = 2, 0.15  # Of the network's first actions.
_GOALS, _LEAST_CHANCE = 3, 0.4  # Of the planner's.
_SPOILED = 0.03  # A move spoils a plan if it lowers the chance by so much.
_SETTLED = 0.92  # No search is made if the mover expects a return that is further from 0.
_THROWS, _FEWEST_THROWS = 16, 4  # For each candidate, in each round.
_ROUNDS = 3
_LONGEST_TRY = 100  # In moves. One turn in ten is longer, and may be very long. It is valued where it stands then.
_PLACES = 50  # A larger map has longer turns and dearer steps, so it gets fewer and smaller searches.
_TRUST = 0.006  # What the log of its prior adds to a candidate's return, since a value has its errors too.
_A_PLANS_PRIOR = 0.02
_CLEARLY = 1.5  # A candidate that is so many standard errors behind is dropped.


class TurnGuide(Protocol):
    def priors(self, view: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray: ...

    def favourites(self, state: State) -> np.ndarray:
        """The action that it would take in each game."""

    def estimates(self, state: State) -> np.ndarray:
        """(games, players): the returns that it expects."""


class Planner(Protocol):
    """Knows how to reach some numbered goals within a turn."""

    def plans(self, state: State) -> tuple[np.ndarray, np.ndarray]:
        """Two (games, goals) arrays: the mover's chance of reaching each, and the first action towards it."""

    def actions(self, state: State, goals: np.ndarray) -> np.ndarray:
        """The next action towards each game's goal, or `WAIT` once that is reached or out of reach."""


class _Candidates(NamedTuple):
    """(positions, candidates) arrays. A place that no candidate takes has the prior 0."""

    actions: np.ndarray
    goals: np.ndarray
    priors: np.ndarray
    chances: np.ndarray  # Of reaching the goal.


class TurnSearch(Searcher):
    """Without a planner, it searches wherever the network has a second favourite."""

    def __init__(self, game: Game, guide: TurnGuide, planner: Planner | None = None) -> None:
        super().__init__(game)
        self.guide, self.planner = guide, planner
        graph = game.graph()
        effort = min(_PLACES / len(graph.borders), 1) if graph else 1
        self._throws, self._rounds = max(round(effort * _THROWS), _FEWEST_THROWS), max(int(effort * _ROUNDS), 1)
        self._spoiled = min(_SPOILED / effort**2, _LEAST_CHANCE)
        self.simulations = self._rounds * self._throws * (_FAVOURITES + 1)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        candidates = self._candidates(observation, mask, rng, _FAVOURITES, _LEAST_PRIOR)
        actions = candidates.actions[:, 0].copy()
        undecided = self._worth_a_search(observation, candidates, rng)
        self._warn_if_slow(len(undecided))
        for start in range(0, len(undecided), _POSITIONS_AT_ONCE):
            rows = undecided[start : start + _POSITIONS_AT_ONCE]
            own = _Candidates(*(part[rows] for part in candidates))
            merits, _, _ = self._race(view_of(observation, rows), own, rng)
            actions[rows] = own.actions[np.arange(len(rows)), merits.argmax(axis=1)]
        return actions

    def advice(self, view: View, mask: np.ndarray, rng: np.random.Generator, at_least: int) -> list[Advice]:
        candidates = self._candidates(view, mask, rng, at_least, 0)
        (merits,), (returns,), endings = self._race(view, candidates, rng, to_the_end=True)
        ranked: dict[int, Advice] = {}
        for index in np.argsort(-merits, kind="stable")[: np.count_nonzero(candidates.priors)].tolist():
            action, own = int(candidates.actions[0, index]), [ends[places == index] for places, ends in endings]
            ranked.setdefault(action, Advice(action, float(returns[index]), np.concatenate(own)))
        return list(ranked.values())

    def outcomes(self, state: State, rng: np.random.Generator) -> np.ndarray:
        finish_turns(self.game, self.guide, state, self.game.turn_of(state), rng)
        return self.guide.estimates(state)

    def _candidates(
        self, view: View, mask: np.ndarray, rng: np.random.Generator, favourites: int, least_prior: float
    ) -> _Candidates:
        """The network's favourite first actions, the best first, and then the planner's likeliest goals."""
        all_priors = self.guide.priors(view, mask, rng)
        actions = np.argsort(-all_priors, axis=1, kind="stable")[:, :favourites]
        priors = np.take_along_axis(all_priors, actions, axis=1)
        priors[:, 1:] *= priors[:, 1:] >= least_prior
        own = _Candidates(actions, np.full(actions.shape, NO_GOAL), priors, np.zeros(actions.shape))
        if self.planner is None:
            return own
        chances, firsts = self.planner.plans(self.game.state_from(view, rng))
        goals = np.argsort(-chances, axis=1, kind="stable")[:, :_GOALS]
        chances, actions = (np.take_along_axis(part, goals, axis=1) for part in (chances, firsts))
        is_open = (chances >= _LEAST_CHANCE) & np.take_along_axis(mask, actions, axis=1)
        priors = np.take_along_axis(all_priors, actions, axis=1).clip(min=_A_PLANS_PRIOR) * is_open
        return _Candidates(*map(np.hstack, zip(own, (actions, goals, priors, chances * is_open), strict=True)))

    def _worth_a_search(self, view: View, candidates: _Candidates, rng: np.random.Generator) -> np.ndarray:
        """The positions in which the game is still open, and the network's favourite move would spoil a plan."""
        rows = np.flatnonzero(_disagree(candidates.actions, candidates.priors > 0))
        if self.planner and len(rows):
            actions, goals, _, chances = (part[rows] for part in candidates)
            state = self.game.state_from(view_of(view, rows), rng)
            movers = self.game.seat(state)
            self.game.step(state, actions[:, 0], rng)
            left = np.take_along_axis(self.planner.plans(state)[0], goals, axis=1)
            left[self.game.seat(state) != movers] = 0
            rows = rows[((chances - left >= self._spoiled) & (actions != actions[:, :1])).any(axis=1)]
        if not len(rows):
            return rows
        state = self.game.state_from(view_of(view, rows), rng)
        expected = self.guide.estimates(state)[np.arange(len(rows)), self.game.seat(state)]
        return rows[np.abs(expected) <= _SETTLED]

    def _race(
        self, view: View, candidates: _Candidates, rng: np.random.Generator, *, to_the_end: bool = False
    ) -> tuple[np.ndarray, np.ndarray, list[tuple[np.ndarray, State]]]:
        """Try the candidates in rounds, and drop those that are clearly behind, until all that are left begin alike.

        Returns their merits and their mean returns, and for each round its tries' candidates and last states. With
        `to_the_end`, the leaders play all rounds, and no turn is cut short.
        """
        racing, endings = candidates.priors > 0, []
        tries, sums, squares = np.zeros((3, *racing.shape))
        bonus, positions = _TRUST * np.log(candidates.priors.clip(min=1e-12)), np.arange(len(racing))
        throws, most_moves = self._throws, math.inf if to_the_end else _LONGEST_TRY
        for _ in range(self._rounds):
            owners, places = np.nonzero(racing)
            # A position's candidates all meet the same hidden cards.
            deals = self.game.state_from(view_of(view, positions.repeat(throws)), rng)
            state = deals.reshape(-1, throws)[owners].ravel()
            actions, goals = (part[owners, places].repeat(throws) for part in (candidates.actions, candidates.goals))
            movers, turns = self.game.seat(state), self.game.turn_of(state)
            self.game.step(state, actions, rng)
            finish_turns(self.game, self.guide, state, turns, rng, self.planner, goals, most_moves=most_moves)
            returns = self.guide.estimates(state)[np.arange(len(state)), movers].reshape(-1, throws)
            endings.append((places.repeat(throws), state))
            tries[racing] += throws
            sums[racing] += returns.sum(axis=1)
            squares[racing] += np.square(returns).sum(axis=1)

            means = sums / tries.clip(min=1)
            merits = np.where(tries > 0, means + bonus, -np.inf)
            variances = (squares / tries.clip(min=1) - means**2).clip(min=0) / tries.clip(min=1)
            leaders = positions, merits.argmax(axis=1)
            margins = _CLEARLY * np.sqrt(variances + variances[leaders][:, np.newaxis])
            racing = merits >= merits[leaders][:, np.newaxis] - margins
            racing &= (_disagree(candidates.actions, racing) | to_the_end)[:, np.newaxis]
            if not racing.any():
                break
        return merits, means, endings


def _disagree(actions: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each position, whether the chosen candidates begin with different actions."""
    return actions.max(axis=1, where=among, initial=0) > actions.min(axis=1, where=among, initial=actions.max())


def finish_turns(
    game: Game,
    guide: TurnGuide,
    state: State,
    turns: np.ndarray,
    rng: np.random.Generator,
    planner: Planner | None = None,
    goals: np.ndarray | None = None,
    *,
    until_another_moves: bool = False,
    most_moves: float = math.inf,
) -> None:
    """Play on, in place, until those seats' `turns` end: by the planner while it has a goal, and then by the guide.

    `until_another_moves` stops at an answer within the turn too.
    """
    whose = game.seat if until_another_moves else game.turn_of
    rows, goals = np.arange(len(state)), np.full(len(state), NO_GOAL) if goals is None else goals
    games, moves = state, 0
    while moves < most_moves and (going_on := (whose(games) == turns[rows]) & ~game.over(games)).any():
        rows, games, goals = rows[going_on], games[going_on], goals[going_on]
        actions = planner.actions(games, goals) if planner else np.full(len(rows), WAIT)
        if (unplanned := actions == WAIT).any():
            actions[unplanned], goals[unplanned] = guide.favourites(games[unplanned]), NO_GOAL
        game.step(games, actions, rng)
        state[rows] = games
        moves += 1
