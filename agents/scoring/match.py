"""A batch of games under a referee. An illegal move loses its game."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agents.games.catalogue import wire_of
from agents.players.batches import move_all
from agents.players.seats import Seat
from general_env.agent import Agent, are_legal
from general_env.errors import AgentError
from general_env.game import WAIT, Game, State, View, results, row, view_of

OFFENCES_KEPT = 5


class Offence(NamedTuple):
    position: str  # As text.
    cause: str


class Match:
    """Plays the games of `state`, in place. A seat's failure is raised under its name.

    An illegal move ends its game, unless there is a `stand_in`, who then plays that seat while the others go on.
    """

    def __init__(
        self, game: Game, state: State, seats: Sequence[Seat], names: Sequence[str], stand_in: Agent | None = None
    ) -> None:
        self._stand_in = stand_in
        self._game, self._seats, self._names, self.state = game, seats, names, state
        self.offended = np.zeros((len(state), game.players), bool)
        self.offences: list[list[Offence]] = [[] for _ in seats]  # Each one's first few.
        self._listeners = [number for number, seat in enumerate(seats) if seat.listens]

    def play(
        self,
        chance: np.random.Generator,
        choices: np.random.Generator,
        seen: Callable[[int, np.ndarray, View, np.ndarray], None],
        moved: Callable[[int, int], None] | None = None,
        *,
        one_move: bool = False,
    ) -> None:
        """`seen` and `moved` are as for `play_out`, with -1 in place of an illegal action."""

        def move(seat: int, rows: np.ndarray, games: State) -> np.ndarray:
            view = self._game.view(games, np.full(len(rows), seat))
            seen(seat, rows, view, actions := self._legal_choices(seat, rows, view, choices))
            self._step(rows, games, actions, chance)
            return (actions != WAIT) & (not one_move)

        move_all(self._game, self.state, move, moved)
        for number in self._listeners:
            with failing_as(self._names[number]):
                self._seats[number].leave(self.state, self.returns(), self.offended)

    def returns(self) -> np.ndarray:
        """(games, seats). An offender gets the penalty, and never a share of the win."""
        game, returns, forfeited = self._game, self._game.returns(self.state), self.offended.any(axis=1, keepdims=True)
        if game.players == 1 or not forfeited.any():
            return returns
        penalty, prize = game.forfeit_rewards()
        if not self._stand_in:
            returns = np.where(forfeited & (game.stakes or game.players == 2), prize, returns)
        elif not game.stakes:  # Where only a stand-in has won, the best of the others does.
            has_no_winner = (self.offended | (returns < 0)).all(axis=1, keepdims=True)
            returns = np.where(
                has_no_winner, results(np.where(self.offended, -np.inf, game.scores(self.state))), returns
            )
        return np.where(self.offended, penalty, returns)

    def _legal_choices(self, seat: int, rows: np.ndarray, view: View, rng: np.random.Generator) -> np.ndarray:
        mask, actions = self._game.mask(view), np.full(len(rows), WAIT)
        if (is_seated := ~self.offended[rows, seat]).any():
            own = view if is_seated.all() else view_of(view, is_seated)
            with failing_as(self._names[seat]):
                actions[is_seated] = self._seats[seat].choose(rows[is_seated], own, mask[is_seated], rng)
        self.offended[rows, seat] = illegal = ~are_legal(actions, mask)
        for index in np.flatnonzero(illegal & is_seated)[: OFFENCES_KEPT - len(self.offences[seat])].tolist():
            position = row(view, index)
            cause = self._seats[seat].offence(int(rows[index]), position, int(actions[index]))
            self.offences[seat].append(Offence(self._game.text(position), cause))
        return np.where(
            illegal, self._stand_in.act(view, mask, rng) if self._stand_in and illegal.any() else WAIT, actions
        )

    def _step(self, rows: np.ndarray, games: State, actions: np.ndarray, chance: np.random.Generator) -> None:
        if not self._listeners:
            self._game.step(games, actions, chance)
            return
        events = wire_of(self._game).step(games, actions, chance)
        for number in self._listeners:
            self._seats[number].hear(rows, games, events)


@contextlib.contextmanager
def failing_as(name: str) -> Iterator[None]:
    """Put an agent's failure under that name, since two agents may call themselves the same."""
    try:
        yield
    except AgentError as error:
        raise AgentError(name, error.cause) from error
