"""The whole tree of a small plain game, in sequence form (von Stengel, 1996).

An *information set* is all that a seat has seen and done when it is to move. A *sequence* is an information set with
one of its actions: number 0 stands for no move yet, and `1 + information_set * actions + action` for the others.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from general_env.errors import UserError
from general_env.game import State, View
from general_env.games.plain.chance import ListedDraws, Picks

_REPLAYED = 32  # Of each batch of moves, so many are made twice, to notice chance that does not come from `rng`.
_PROBES, _FAR = 32, 1000  # By Markov's inequality, at most one estimate in 1000 is too large by that factor.


class ListableGame(Protocol):
    """What the listing needs of a `LoopedGame`."""

    players: int
    n_actions: int

    def start_each(self, rngs: Sequence[Any]) -> State: ...
    def step_each(self, state: State, actions: np.ndarray, rngs: Sequence[Any]) -> None: ...
    def over(self, state: State) -> np.ndarray: ...
    def seat(self, state: State) -> np.ndarray: ...
    def returns(self, state: State) -> np.ndarray: ...
    def view(self, state: State, seats: np.ndarray) -> View: ...
    def mask(self, view: View) -> np.ndarray: ...


@dataclass(frozen=True)
class GameTree:
    views: View  # Each distinct observation of a mover.
    masks: np.ndarray  # (views, actions)
    # For each information set:
    set_views: np.ndarray  # The row of its observation in `views`.
    set_parents: np.ndarray  # The seat's sequence that leads to it.
    set_depths: np.ndarray  # How many moves the seat has made before.
    set_seats: np.ndarray
    # For each finished history:
    chances: np.ndarray  # The probability that chance falls so, whatever the seats do.
    sequences: np.ndarray  # (histories, players): each seat's last.
    returns: np.ndarray  # (histories, players)


class _Histories(NamedTuple):
    """Histories with the same number of moves. Many may lead to one state, whose rules are then applied only once."""

    states: np.ndarray  # The row of each one's state, among the distinct states.
    chances: np.ndarray
    sequences: np.ndarray

    def only(self, rows: np.ndarray) -> "_Histories":
        return _Histories(*(column[rows] for column in self))


class _Outcomes(NamedTuple):
    """The states to which some moves can lead, with a row for each move and distinct state, in the moves' order."""

    distinct: State
    moves: np.ndarray
    states: np.ndarray  # Rows of `distinct`.
    chances: np.ndarray


def list_tree(game: ListableGame, most_histories: int) -> GameTree:
    """Raises a `UserError` with the cause if the game is too large, or if its chance cannot be listed."""
    return _Lister(game, most_histories).tree()


class _Lister:
    """Goes through the tree breadth first, one move at a time."""

    def __init__(self, game: ListableGame, most_histories: int) -> None:
        self._game, self._most, self._listed = game, most_histories, 0
        self._view_numbers: dict[bytes, int] = {}
        self._views: list[View] = []
        self._set_numbers: dict[tuple[int, int], int] = {}  # By its parent and its view.
        self._sets: list[tuple[int, int, int, int]] = []  # Each one's view, parent, depth and seat.

    def tree(self) -> GameTree:
        game = self._game
        self._refuse_if_far_too_large()
        deals = self._outcomes(1, lambda moves, rngs: game.start_each(rngs))
        states, ends = deals.distinct, []
        histories = _Histories(deals.states, deals.chances, np.zeros((len(deals.states), game.players), np.int64))
        while True:
            self._listed += len(histories.states)
            over = game.over(states)
            ended = histories.only(over[histories.states])
            ends.append((ended.chances, ended.sequences, game.returns(states)[ended.states]))
            if over.all():
                break
            running = histories.only(~over[histories.states])
            rows = (np.cumsum(~over) - 1)[running.states]
            states, histories = self._after_one_move(states[~over], running._replace(states=rows))
        views = {key: np.concatenate([view[key] for view in self._views]) for key in self._views[0]}
        chances, sequences, returns = map(np.concatenate, zip(*ends, strict=True))
        set_views, parents, depths, seats = np.array(self._sets).T
        return GameTree(views, game.mask(views), set_views, parents, depths, seats, chances, sequences, returns)

    def _refuse_if_far_too_large(self) -> None:
        """By Knuth's estimate of a tree's size: along a random path, multiply the numbers of legal moves."""
        game, rng = self._game, np.random.default_rng(0)
        state, sizes = game.start_each([rng] * _PROBES), np.ones(_PROBES)
        while not game.over(state).all():
            legal = game.mask(game.view(state, game.seat(state)))
            sizes *= legal.sum(axis=1)
            if sizes.mean() > _FAR * self._most:
                raise self._too_large()
            game.step_each(state, (rng.random(legal.shape) * legal).argmax(axis=1), [rng] * _PROBES)

    def _after_one_move(self, states: State, histories: _Histories) -> tuple[State, _Histories]:
        game = self._game
        seats = game.seat(states)
        view = game.view(states, seats)
        legal = game.mask(view)
        self._require_room(legal.sum(axis=1)[histories.states].sum())
        movers = seats[histories.states]
        parents = histories.sequences[np.arange(len(movers)), movers]
        sets = self._information_sets(parents, self._numbered(view)[histories.states], movers)
        sources, actions = np.nonzero(legal)

        def make_moves(moves: np.ndarray, rngs: Sequence[Any]) -> State:
            after = states[sources[moves]]
            game.step_each(after, actions[moves], rngs)
            return after

        outcomes = self._outcomes(len(actions), make_moves)
        # Each history goes on in every outcome of every move of its state. Those lie side by side.
        counts = np.bincount(sources[outcomes.moves], minlength=len(states))
        firsts, children = (np.cumsum(counts) - counts)[histories.states], counts[histories.states]
        self._require_room(children.sum())
        before = np.repeat(np.arange(len(children)), children)
        taken = firsts[before] + np.arange(len(before)) - (np.cumsum(children) - children)[before]
        sequences = histories.sequences[before]
        own_sequences = 1 + sets[before] * game.n_actions + actions[outcomes.moves[taken]]
        sequences[np.arange(len(before)), movers[before]] = own_sequences
        chances = histories.chances[before] * outcomes.chances[taken]
        return outcomes.distinct, _Histories(outcomes.states[taken], chances, sequences)

    def _outcomes(self, moves: int, make_moves: Callable[[np.ndarray, Sequence[Any]], State]) -> _Outcomes:
        """Make each move once for each way in which its draws can fall, and add up those that lead to one state."""
        due: list[tuple[int, Picks]] = [(move, ()) for move in range(moves)]
        made, results, chances = [], [], []
        while due:
            numbers, rngs = np.array([move for move, _ in due]), [ListedDraws(picks, self._most) for _, picks in due]
            after = make_moves(numbers, rngs)
            again = np.linspace(0, len(due) - 1, _REPLAYED).astype(int)
            if (make_moves(numbers[again], [ListedDraws(due[i][1], self._most) for i in again]) != after[again]).any():
                raise UserError("it draws from another generator than `rng`")
            made += numbers.tolist()
            results.append(after)
            chances += [rng.chance for rng in rngs]
            due = [(move, picks) for (move, _), rng in zip(due, rngs, strict=True) for picks in rng.alternatives]
            if len(made) + len(due) > self._most:
                raise self._too_large()
        after = np.concatenate(results)
        _, firsts, states = np.unique(after.view(f"V{after.itemsize}"), return_index=True, return_inverse=True)
        pairs, groups = np.unique(np.array(made) * len(firsts) + states, return_inverse=True)
        return _Outcomes(after[firsts], *np.divmod(pairs, len(firsts)), np.bincount(groups, chances))

    def _numbered(self, view: View) -> np.ndarray:
        """Each row's number among all distinct views."""
        rows = np.hstack([values.reshape(len(values), -1) for values in view.values()])
        known = len(self._view_numbers)
        numbers = np.array([self._view_numbers.setdefault(row.tobytes(), len(self._view_numbers)) for row in rows])
        distinct, firsts = np.unique(numbers, return_index=True)
        self._views.append({key: values[firsts[distinct >= known]] for key, values in view.items()})
        return numbers

    def _information_sets(self, parents: np.ndarray, views: np.ndarray, seats: np.ndarray) -> np.ndarray:
        """Each history's. A view names its seat, so it and the seat's sequence so far are all that the seat knows."""
        keys = parents * len(self._view_numbers) + views
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        numbers = []
        for parent, view, seat in np.column_stack([parents, views, seats])[firsts].tolist():
            numbers.append(self._set_numbers.setdefault((parent, view), len(self._sets)))
            if numbers[-1] == len(self._sets):
                depth = 1 + self._sets[(parent - 1) // self._game.n_actions][2] if parent else 0
                self._sets.append((view, parent, depth, seat))
        return np.array(numbers)[groups]

    def _require_room(self, histories: int) -> None:
        if self._listed + histories > self._most:
            raise self._too_large()

    def _too_large(self) -> UserError:
        return UserError(f"it has more than {self._most:,} histories")
