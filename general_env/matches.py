"""A batch of running games with their opponents and forfeits. Every environment is a thin layer over it."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from general_env.agent import ask_for_legal, for_agents
from general_env.compiling import compiled, compiled_unchecked
from general_env.errors import UserError, quoted, unknown, whole_number
from general_env.game import LEGAL, WAIT, Game, State, View, row
from general_env.opponents import Pool
from general_env.states import as_fields, from_fields

_MOST_DEALS = 200
_CALLER = -1
_FORFEIT_WARNING = (
    "{why}. That forfeits the game. {advice} strict=True raises an error instead. This environment warns only once."
)


class Matches:
    """Between calls, each unfinished game waits for a move from the caller, whose seat is in `seats`."""

    state: State
    chance: np.random.Generator
    rewards: np.ndarray  # (games, players), of the last step.

    def __init__(
        self,
        game: Game,
        size: int,
        *,
        advice: str,
        opponent: Pool | None = None,
        seat: int | None = None,
        strict: bool = False,
        exploring_starts: float = 0.0,
    ) -> None:
        """`advice` tells a caller who made an illegal move how this kind of environment gives the legal ones."""
        self.plays_itself = game.players > 1 and (opponent is None or None in opponent.members)
        if seat is not None:
            seat = whole_number("seat", seat, 0, game.players - 1)
            if self.plays_itself:
                raise UserError("seat contradicts opponent='self', where the caller plays the other seats too")
        if not (isinstance(exploring_starts, int | float | np.floating) and 0 <= exploring_starts <= 1):
            raise UserError(f"exploring_starts is a share from 0 to 1, not {quoted(exploring_starts)}")
        if strict not in (True, False):
            raise UserError(f"strict must be True or False, not {quoted(strict)}")
        self.game, self.opponent, self.strict = game, opponent, strict
        # Whether the caller plays seats whose rewards do not follow from the mover's.
        self.needs_all_rewards = self.plays_itself and (game.players > 2 or not game.rewards_mirror)
        self._fixed_seat, self._exploring_starts = seat, exploring_starts
        self._advice, self._warned = advice, False
        self._rows = np.arange(size)
        self.started = False
        self.seats = np.zeros(size, np.int64)
        self._drawn = np.zeros((size, game.players), np.int64)  # For each seat, a member of the pool or the caller.
        self.over = np.zeros(size, bool)  # Includes forfeited games, which the `Game` does not know about.
        self.mask = np.zeros((size, game.n_actions), bool)
        self._paid, self.rewards = np.zeros((2, size, game.players))
        self._single = np.zeros(1, np.int64)
        self._moves, self._illegal = np.zeros(size, np.int64), np.zeros(size, bool)

    def reset(self, chance: np.random.Generator, position: Any = None, rows: np.ndarray | None = None) -> None:
        """Start every game anew, or those in `rows`. A different generator also restarts the opponents' stream."""
        rows = self._rows if rows is None else rows
        # Users' positions come first, so that a wrong one changes nothing.
        placed = [(some, self._state_at(given, len(some), chance)) for some, given in _shared_out(position, rows)]
        if not self.started or chance is not self.chance:
            self.chance, self.choices = chance, for_agents(chance.spawn(1)[0])
        for some, state in placed:
            self._put(some, state, self._draw_opponents(self.game.seat(state)))
        if placed:
            rows = np.setdiff1d(rows, np.concatenate([some for some, _ in placed]), assume_unique=True)
        if rows.size:
            self.deal(rows)

    def deal(self, rows: np.ndarray) -> None:
        """Replace some games by new ones."""
        self._put(rows, *self._new_games(len(rows)))

    def observe(self) -> View:
        """The caller's view of every game. This also updates `mask`, so it must be called before each `step`."""
        view = self.game.view(self.state, self.seats)
        _fill_mask(self.game.legal_in(self.state, view), self.over, self.mask)
        return view

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Move in each unfinished game. Returns all seats' rewards, and which moves were illegal (a reused array)."""
        moves, illegal = self._moves, self._illegal
        if forfeits := _screen(actions, self.mask, self.over, moves, illegal):
            self._report_illegal_move(int(illegal.argmax()), actions)
            self.over |= illegal
        self.game.step(self.state, moves, self.chance)
        if self.opponent is not None:
            self._play_opponents(self.opponent, self.state, self._drawn, self.seats, ~self.over)
        self.rewards = rewards = self.game.returns(self.state)
        _settle(rewards, self._paid, self._ended(self.state, self.seats), self.over)
        if self.game.players > 1:
            if forfeits:
                own, others = self.game.forfeit_rewards()
                rewards[illegal] = others
                rewards[illegal, self.seats[illegal]] = own
            self.seats = np.where(self.over, self.seats, self.game.seat(self.state))
        return rewards, illegal

    def single_action(self, action: Any) -> np.ndarray:
        """One user's action as a batch of one."""
        if (type(action) is int or isinstance(action, np.integer)) and 0 <= action < self.game.n_actions:
            self._single[0] = action  # The usual kinds, kept fast.
            return self._single
        values = np.asarray(action.tolist() if hasattr(action, "tolist") else action)  # A tensor may be on a GPU.
        if values.size != 1:
            raise UserError(f"expected one action, not {quoted(action)}")
        return self.checked_actions(values.reshape(1))

    def checked_actions(self, given: Any) -> np.ndarray:
        """Users' actions as an array. Those for finished games are ignored, whatever they are."""
        actions = np.asarray(given)
        if actions.shape != self._rows.shape:
            raise UserError(f"expected an action for each of {len(self._rows)} games, not the shape {actions.shape}")
        limits = f"actions are whole numbers from 0 to {self.game.n_actions - 1}"
        if actions.dtype.kind not in "iu":
            raise UserError(f"action {quoted(actions.tolist()[0])} is outside the action space: {limits}")
        actions = np.where(self.over, 0, actions)
        outside = (actions < 0) | (actions >= self.game.n_actions)
        if outside.any():
            raise UserError(f"action {actions[outside][0]} is outside the action space: {limits}")
        return actions.astype(np.int64, copy=False)

    def snapshot(self) -> dict[str, Any]:
        """All that `restore` needs, as arrays and plain data."""
        return {
            "state": as_fields(self.state),
            "seats": self.seats,
            "drawn": self._drawn,
            "over": self.over,
            "paid": self._paid,
            "chance": self.chance.bit_generator.state,
            "choices": self.choices.bit_generator.state,
        }

    def restore(self, saved: Mapping[str, Any]) -> None:
        self.state = from_fields(saved["state"], self.state)
        self.seats[:], self.over[:], self._paid[:] = saved["seats"], saved["over"], saved["paid"]
        # A checkpoint of format 1 had one opponent.
        self._drawn[:] = saved.get(
            "drawn", np.where(np.arange(self.game.players) == self.seats[:, np.newaxis], _CALLER, 0)
        )
        self.chance.bit_generator.state, self.choices.bit_generator.state = saved["chance"], saved["choices"]
        self.observe()

    def _report_illegal_move(self, index: int, actions: np.ndarray) -> None:
        if self._warned:
            return
        why = self.game.why_illegal(row(self.game.view(self.state, self.seats), index), int(actions[index]))
        if len(actions) > 1:
            why = f"in game {index}, {why}"
        if self.strict:
            raise UserError(why)
        self._warned = True
        warnings.warn(_FORFEIT_WARNING.format(why=why, advice=self._advice), stacklevel=4)

    def _put(self, rows: np.ndarray, state: State, drawn: np.ndarray | None) -> None:
        seats = self.game.seat(state)
        if drawn is not None:
            self._drawn[rows] = drawn
        if len(rows) == len(self._rows):  # Quicker than indexing, which counts in a single env's reset.
            self.state, self.seats, self._paid, self.over[:] = state, seats, self.game.returns(state), False
        else:
            if not self.started:
                self.state = np.zeros(len(self._rows), state.dtype)
            self.state[rows], self.seats[rows] = state, seats
            self._paid[rows], self.over[rows] = self.game.returns(state), False
        self.started = True

    def _new_games(self, games: int, deals_left: int = _MOST_DEALS) -> tuple[State, np.ndarray | None]:
        state = self.game.start(games, self.chance)
        if self._exploring_starts:
            later = self.chance.random(games) < self._exploring_starts
            state[later] = self.game.training_starts(int(later.sum()), self.chance)
        if self.opponent is None:
            return state, None
        seats = self.chance.integers(self.game.players, size=games)
        if self._fixed_seat is not None:
            seats[:] = self._fixed_seat
        drawn = self._draw_opponents(seats)
        assert drawn is not None
        self._play_opponents(self.opponent, state, drawn, seats, np.ones(games, bool))
        missed = self._ended(state, seats)
        if missed.any():
            if not deals_left:
                raise UserError(f"under the rules of {self.game}, games end before seat {seats[missed][0]} can move")
            state[missed], drawn[missed] = self._new_games(int(missed.sum()), deals_left - 1)
        return state, drawn

    def _draw_opponents(self, seats: np.ndarray) -> np.ndarray | None:
        """(games, players): who plays each seat, given the caller's own."""
        if (pool := self.opponent) is None:
            return None
        drawn = np.zeros((len(seats), self.game.players), np.int64)
        if len(pool.members) > 1:
            numbers = [_CALLER if member is None else number for number, member in enumerate(pool.members)]
            drawn[:] = self.choices.choice(numbers, drawn.shape, p=pool.chances)
        drawn[np.arange(len(seats)), seats] = _CALLER
        return drawn

    def _ended(self, state: State, seats: np.ndarray) -> np.ndarray:
        """For a caller with one seat, the game ends when that seat is out."""
        return self.game.over(state) if self.plays_itself else self.game.over_for(state, seats)

    def _play_opponents(
        self, pool: Pool, state: State, drawn: np.ndarray, seats: np.ndarray, running: np.ndarray
    ) -> None:
        game, rows, games = self.game, np.flatnonzero(running), state if running.all() else state[running]
        while len(rows):  # The last few games take many passes, so those touch no others.
            due = np.where(self._ended(games, seats[rows]), _CALLER, drawn[rows, game.seat(games)])
            if (done := due == _CALLER).any():
                if games is not state:
                    state.put(rows[done], games.compress(done))
                rows, games, due = rows[~done], games.compress(~done), due[~done]
            for number, agent in enumerate(pool.members):
                if agent is not None and (own := np.flatnonzero(due == number)).size:
                    theirs = games if len(own) == len(rows) else games.take(own)
                    view = game.view(theirs, game.seat(theirs))
                    game.step(theirs, ask_for_legal(game, agent, view, self.choices), self.chance)
                    if theirs is not games:
                        games.put(own, theirs)

    def _state_at(self, position: Mapping[str, Any], games: int, chance: np.random.Generator) -> State:
        state = self.game.state_from(self.game.starting_view(position, games, chance), chance)
        seats = self.game.seat(state)
        if self._fixed_seat is not None and (seats != self._fixed_seat).any():
            mover = seats[seats != self._fixed_seat][0]
            raise UserError(f"in that position it is seat {mover}'s turn, but seat={self._fixed_seat}")
        return state


def reset_options(options: Mapping[str, Any] | None, *names: str) -> list[Any]:
    """The values of the options with these names, and None for those left out. Any other option is refused."""
    for option in (options := options or {}):
        if option not in names:
            raise UserError(unknown("reset option", option, names))
    return [options.get(name) for name in names]


def _shared_out(position: Any, rows: np.ndarray) -> list[tuple[np.ndarray, Any]]:
    """Each position with the games that start from it. A list has one for each game, or None for a new deal."""
    if not isinstance(position, list):
        return [] if position is None else [(rows, position)]
    if len(position) != len(rows):
        raise UserError(f"expected one position, or one for each of {len(rows)} games, not {len(position)}")
    return [(rows[[index]], given) for index, given in enumerate(position) if given is not None]


# Each function below replaces several NumPy calls, whose overhead would be most of a single env's step.


@compiled_unchecked
def _fill_mask(reasons: np.ndarray, over: np.ndarray, mask: np.ndarray) -> None:
    assert reasons.shape == mask.shape
    given, allowed = reasons.ravel(), mask.reshape(-1)
    for index in range(len(allowed)):
        allowed[index] = given[index] == LEGAL
    for game in range(len(over)):
        if over[game]:
            mask[game] = False
            mask[game, 0] = True


@compiled
def _screen(actions: np.ndarray, mask: np.ndarray, over: np.ndarray, moves: np.ndarray, illegal: np.ndarray) -> int:
    """Fill in `moves`, with WAIT for a finished game or an illegal action, and count the illegal ones."""
    for game, action in enumerate(actions):
        illegal[game] = not (over[game] or mask[game, action])
        moves[game] = WAIT if over[game] or illegal[game] else action
    return illegal.sum()


@compiled
def _settle(returns: np.ndarray, paid: np.ndarray, ended: np.ndarray, over: np.ndarray) -> None:
    """Turn `returns` into this step's rewards by subtracting `paid`, and bring `paid` and `over` up to date."""
    for game in range(len(over)):
        over[game] |= ended[game]
        for seat in range(paid.shape[1]):
            returns[game, seat], paid[game, seat] = (returns[game, seat] - paid[game, seat], returns[game, seat])
