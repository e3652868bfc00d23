"""A batch of running games with their opponents and forfeits. Every environment is a thin layer over it."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from general_env.agent import for_agents
from general_env.compiling import compiled
from general_env.draws import Source, integer_below, source_of
from general_env.errors import UserError, quoted, unknown, whole_number
from general_env.game import WAIT, Game, Position, State, View, row
from general_env.opponents import Pool
from general_env.states import as_fields, from_fields
from general_env.turns import CALLER, fill_mask, turns_for

_MOST_DEALS = 200
_FORFEIT_WARNING = (
    "{why}. That forfeits the game. {advice} strict=True raises an error instead. This environment warns only once."
)


class Matches:
    """Between calls, each unfinished game waits for a move from the caller, whose seat is in `seats`."""

    state: State
    chance: np.random.Generator
    choices: np.random.Generator  # The opponents'.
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
        self._rows, self._turns = np.arange(size), turns_for(game, opponent, size)
        self.started = False
        self.seats = np.zeros(size, np.int64)
        self._drawn = np.zeros((size, game.players), np.int64)  # For each seat, a member of the pool or the caller.
        self.over = np.zeros(size, bool)  # Includes forfeited games, which the `Game` does not know about.
        self.mask = np.zeros((size, game.n_actions), bool)
        self._paid, self.rewards = np.zeros((2, size, game.players))
        self._has_mask = False  # Whether `mask` is known to be up to date.
        self._moves, self._illegal = np.zeros(size, np.int64), np.zeros(size, bool)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_turns": None, "_sources": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _turns=turns_for(state["game"], state["opponent"], len(state["over"])))
        if "chance" in state:
            self._draw_from(self.chance, self.choices)

    def reset(self, chance: np.random.Generator, position: Any = None, rows: np.ndarray | None = None) -> None:
        """Start every game anew, or those in `rows`. A different generator also restarts the opponents' stream."""
        rows = self._rows if rows is None else rows
        # Users' positions come first, so that a wrong one changes nothing.
        placed = [(some, self._state_at(given, len(some), chance)) for some, given in _shared_out(position, rows)]
        if not self.started or chance is not self.chance:
            self._draw_from(chance, for_agents(chance.spawn(1)[0]))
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
        if not self._has_mask:
            fill_mask(self.game.legal_in(self.state, view), self.over, self.mask)
        return view

    def observe_one(self) -> Position:
        """`observe` for a batch of one game, without the batch's axis."""
        return self.game.position(self.state, self.seats) if self._has_mask else row(self.observe(), 0)

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Move in each unfinished game. Returns all seats' rewards, and which moves were illegal (a reused array)."""
        return self._advance(self._screen(actions)), self._illegal

    def step_one(self, action: Any) -> tuple[np.ndarray, bool]:
        """`step` for a batch of one game, with an action as a user gives it."""
        is_whole = type(action) is int or isinstance(action, np.integer)
        if is_whole and 0 <= action < self.mask.size and self.mask.item(action) and not self.over.item():
            self._moves[0] = action  # The usual case, kept fast.
            return self._advance(0), False
        values = np.asarray(action.tolist() if hasattr(action, "tolist") else action)  # A tensor may be on a GPU.
        if values.size != 1:
            raise UserError(f"expected one action, not {quoted(action)}")
        forfeits = self._screen(self.checked_actions(values.reshape(1)))
        return self._advance(forfeits), bool(forfeits)

    def checked_actions(self, given: Any) -> np.ndarray:
        """Users' actions as an array. Those for finished games are ignored, whatever they are."""
        actions = np.asarray(given)
        if actions.shape != self._rows.shape:
            raise UserError(f"expected an action for each of {len(self._rows)} games, not the shape {actions.shape}")
        limits = f"actions are whole numbers from 0 to {self.game.n_actions - 1}"
        if actions.dtype.kind not in "iu":
            raise UserError(f"action {quoted(actions.tolist()[0])} is outside the action space: {limits}")
        whole = actions.astype(np.int64, order="C")
        if (outside := _first_outside(whole, self.over, self.game.n_actions)) >= 0:
            raise UserError(f"action {actions[outside]} is outside the action space: {limits}")
        return whole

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
            "drawn", np.where(np.arange(self.game.players) == self.seats[:, np.newaxis], CALLER, 0)
        )
        self.chance.bit_generator.state, self.choices.bit_generator.state = saved["chance"], saved["choices"]
        self._has_mask = False
        self.observe()

    def _draw_from(self, chance: np.random.Generator, choices: np.random.Generator) -> None:
        self.chance, self.choices = chance, choices
        self._sources = self._turns.source_of(chance), self._turns.source_of(choices)

    def _screen(self, actions: np.ndarray) -> int:
        """Settle the moves, and end the games whose action is illegal. Returns how many those are."""
        if forfeits := _fill_moves(actions, self.mask, self.over, self._moves, self._illegal):
            self._report_illegal_move(int(self._illegal.argmax()), actions)
            self.over |= self._illegal
        return forfeits

    def _advance(self, forfeits: int) -> np.ndarray:
        """Make the moves and the opponents' replies, and return the rewards."""
        turns, seats, (chance, choices) = self._turns, self.seats, self._sources
        self.rewards = rewards = turns.advance(
            self.state,
            turns.tables,
            turns.opponents,
            self._drawn,
            self.plays_itself,
            seats,
            self.over,
            chance,
            choices,
            self._moves,
            self._paid,
            self.mask,
        )
        self._has_mask = turns.fills_mask
        if forfeits and self.game.players > 1:
            own, others = self.game.forfeit_rewards()
            rewards[self._illegal] = others
            rewards[self._illegal, seats[self._illegal]] = own
        return rewards

    def _report_illegal_move(self, index: int, actions: np.ndarray) -> None:
        if self._warned:
            return
        why = self.game.why_illegal(row(self.game.view(self.state, self.seats), index), int(actions[index]))
        if len(actions) > 1:
            why = f"in game {index}, {why}"
        if self.strict:
            raise UserError(why)
        self._warned = True
        warnings.warn(_FORFEIT_WARNING.format(why=why, advice=self._advice), stacklevel=5)

    def _put(self, rows: np.ndarray, state: State, drawn: np.ndarray | None) -> None:
        seats = self.game.seat(state)
        if drawn is not None:
            self._drawn[rows] = drawn
        if len(rows) == len(self._rows):  # Quicker than indexing, which counts in a single env's reset.
            self.state, self.seats, self._paid, self.over[:] = state, seats, self.game.returns(state), False
        else:
            if not self.started:
                self.state = np.zeros(len(self._rows), state.dtype)
            self.state.put(rows, state)
            self.seats[rows] = seats
            self._paid[rows], self.over[rows] = self.game.returns(state), False
        self.started, self._has_mask = True, False

    def _new_games(self, games: int, deals_left: int = _MOST_DEALS) -> tuple[State, np.ndarray | None]:
        state = self.game.start(games, self.chance)
        if self._exploring_starts:
            later = self.chance.random(games) < self._exploring_starts
            state[later] = self.game.training_starts(int(later.sum()), self.chance)
        if self.opponent is None:
            return state, None
        seats = _any_seats(source_of(self.chance), games, self.game.players)
        if self._fixed_seat is not None:
            seats[:] = self._fixed_seat
        drawn = self._draw_opponents(seats)
        assert drawn is not None
        turns, over, sources = self._turns, np.zeros(games, bool), self._sources
        turns.play_opponents(state, turns.tables, turns.opponents, drawn, self.plays_itself, seats, over, *sources)
        missed = self.game.over(state) if self.plays_itself else self.game.over_for(state, seats)
        if np.count_nonzero(missed):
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
            numbers = [CALLER if member is None else number for number, member in enumerate(pool.members)]
            drawn[:] = self.choices.choice(numbers, drawn.shape, p=pool.chances)
        drawn[np.arange(len(seats)), seats] = CALLER
        return drawn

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


@compiled
def _fill_moves(actions: np.ndarray, mask: np.ndarray, over: np.ndarray, moves: np.ndarray, illegal: np.ndarray) -> int:
    """Fill in `moves`, with WAIT for a finished game or an illegal action, and count the illegal ones."""
    count = 0
    for game, action in enumerate(actions):
        illegal[game] = not (over[game] or mask[game, action])
        moves[game] = WAIT if over[game] or illegal[game] else action
        count += illegal[game]
    return count


@compiled
def _first_outside(actions: np.ndarray, over: np.ndarray, count: int) -> int:
    """The first unfinished game whose action is not one of so many, or else -1."""
    for game, action in enumerate(actions):
        if not (over[game] or 0 <= action < count):
            return game
    return -1


@compiled
def _any_seats(source: Source, games: int, players: int) -> np.ndarray:
    seats = np.empty(games, np.int64)
    for game in range(games):
        seats[game] = integer_below(source, players)
    return seats
