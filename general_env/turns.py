"""One step of a batch of matches: the caller's moves, then the opponents' replies, then the rewards.

The two loops are written once, over a game's `Kernels`. For a compiled game with a compiled opponent or none, they are
compiled too. Otherwise they run as Python, over the game's methods. Both ways draw the same numbers in the same order.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import extending

from general_env.agent import ask_for_legal, compiled_moves_of
from general_env.compiled_game import CompiledGame, Kernels
from general_env.compiling import compiled, compiled_unchecked
from general_env.draws import source_of
from general_env.game import LEGAL, Game, State
from general_env.opponents import Pool

CALLER = -1  # In place of a member of the pool.

_FEW_GAMES = 64  # Without an opponent, a larger batch gains too little to pay for the compilation.


class Turns(NamedTuple):
    """The loops for one game and one pool, with what they take as their `tables`, `opponents` and generators."""

    advance: Callable[..., np.ndarray]
    play_opponents: Callable[..., None]
    tables: Any
    opponents: Any
    source_of: Callable[[np.random.Generator], Any] = source_of
    fills_mask: bool = True  # Else the caller does, from the view that it needs anyway.


def turns_for(game: Game, pool: Pool | None, games: int) -> Turns:
    if isinstance(game, CompiledGame):
        if pool is None and games <= _FEW_GAMES:
            return Turns(*_compiled_loops(game.kernels, None, ()), game.tables, 0)
        agents = [] if pool is None else [agent for agent in pool.members if agent is not None]
        if pool and len(agents) == 1 and (moves := compiled_moves_of(agents[0])):
            loops = _compiled_loops(game.kernels, moves.choose, (pool.members.index(agents[0]),))
            return Turns(*loops, game.tables, (game.n_actions, moves.settings))
    members = tuple(number for number, agent in enumerate(pool.members) if agent is not None) if pool else ()
    return Turns(
        *_loops(_METHODS, _ask, members, lambda function: function), game, pool, lambda rng: rng, fills_mask=False
    )


def _loops(kernels: Kernels, ask: Any, members: tuple[int, ...], build: Callable[[Any], Any]) -> tuple[Any, Any]:
    """`ask` gives the moves of one of the pool's `members`.

    `drawn` is (games, players), and says who plays each seat. `seats` are the caller's. Unless the caller
    `plays_itself`, a game is over as soon as that seat is out.
    """
    step, seat, ended, fill_returns, fill_reasons = kernels

    @build
    def play_opponents(state, tables, opponents, drawn, plays_itself, seats, over, chance, choices):  # type: ignore[no-untyped-def]
        """Move until each game is over or waits for the caller. In a pass, each member moves once in all its games."""
        due, rows = np.empty(len(state), np.int64), np.arange(len(state))
        _note_who_is_due(due, rows, drawn, seat(state, tables), ended(state, tables, seats, plays_itself), over)
        while _any_is_due(due):
            waiting = due.copy()
            for member in members:
                rows = _rows_with(waiting, member)
                if len(rows):
                    games = _take(state, rows)
                    step(games, tables, ask(games, tables, opponents, member, choices), chance)
                    _put(state, rows, games)
                    has_ended = ended(games, tables, _take(seats, rows), plays_itself)
                    _note_who_is_due(due, rows, drawn, seat(games, tables), has_ended, over)

    fills_mask = build is compiled
    reply = play_opponents if members else build(_no_reply)

    @build
    def advance(state, tables, opponents, drawn, plays_itself, seats, over, chance, choices, moves, paid, mask):  # type: ignore[no-untyped-def]
        """Returns the (games, players) rewards, and brings `over`, `seats`, `paid` and perhaps `mask` up to date."""
        step(state, tables, moves, chance)
        reply(state, tables, opponents, drawn, plays_itself, seats, over, chance, choices)
        rewards = np.empty_like(paid)
        fill_returns(state, tables, rewards)
        _settle(rewards, paid, ended(state, tables, seats, plays_itself), over, seat(state, tables), seats)
        if fills_mask:
            reasons = np.empty(mask.shape, np.uint8)
            fill_reasons(state, tables, seats, reasons)
            fill_mask(reasons, over, mask)
        return rewards

    return advance, reply


def _no_reply(*arguments: Any) -> None:
    pass


@functools.cache
def _compiled_loops(kernels: Kernels, choose: Any, members: tuple[int, ...]) -> tuple[Any, Any]:
    seat, fill_reasons = kernels.seat, kernels.fill_reasons

    def ask(games: State, tables: np.ndarray, opponents: Any, member: int, choices: Any) -> np.ndarray:
        actions, settings = opponents
        reasons = np.empty((len(games), actions), np.uint8)
        fill_reasons(games, tables, seat(games, tables), reasons)
        mask = np.empty(reasons.shape, np.bool_)
        fill_mask(reasons, np.zeros(len(games), np.bool_), mask)
        return choose(games, tables, mask, settings, choices)

    return _loops(kernels, compiled(ask), members, compiled)


def _ask(games: State, game: Game, pool: Pool, member: int, choices: np.random.Generator) -> np.ndarray:
    agent = pool.members[member]
    assert agent is not None
    return ask_for_legal(game, agent, game.view(games, game.seat(games)), choices)


_METHODS = Kernels(
    step=lambda state, game, actions, rng: game.step(state, actions, rng),
    seat=lambda state, game: game.seat(state),
    ended=lambda state, game, seats, for_all: game.over(state) if for_all else game.over_for(state, seats),
    fill_returns=lambda state, game, out: np.copyto(out, game.returns(state)),
    fill_reasons=lambda state, game, seats, out: np.copyto(out, game.legal(game.view(state, seats))),
)


def _take(array: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return array.take(rows)


def _put(array: np.ndarray, rows: np.ndarray, values: np.ndarray) -> None:
    array.put(rows, values)


@extending.overload(_take)
def _compiled_take(array: np.ndarray, rows: np.ndarray) -> Any:
    """Numba's own indexing by an array takes seconds to compile."""

    def take(array: np.ndarray, rows: np.ndarray) -> np.ndarray:
        values = np.empty(len(rows), array.dtype)
        for index, row in enumerate(rows):
            values[index] = array[row]
        return values

    return take


@extending.overload(_put)
def _compiled_put(array: np.ndarray, rows: np.ndarray, values: np.ndarray) -> Any:
    def put(array: np.ndarray, rows: np.ndarray, values: np.ndarray) -> None:
        for index, row in enumerate(rows):
            array[row] = values[index]

    return put


@compiled_unchecked
def fill_mask(reasons: np.ndarray, over: np.ndarray, mask: np.ndarray) -> None:
    """A game that is `over` allows action 0 alone."""
    assert reasons.shape == mask.shape
    for game in range(len(over)):
        running = not over[game]
        for action in range(mask.shape[1]):
            mask[game, action] = (reasons[game, action] == LEGAL) & running
        mask[game, 0] |= over[game]


@compiled
def _note_who_is_due(
    due: np.ndarray, rows: np.ndarray, drawn: np.ndarray, movers: np.ndarray, ended: np.ndarray, over: np.ndarray
) -> None:
    """`movers` and `ended` are those of the `rows` alone."""
    for index, row in enumerate(rows):
        due[row] = CALLER if ended[index] or over[row] else drawn[row, movers[index]]


@compiled
def _any_is_due(due: np.ndarray) -> bool:
    for member in due:
        if member != CALLER:
            return True
    return False


@compiled
def _rows_with(due: np.ndarray, member: int) -> np.ndarray:
    rows, count = np.empty(len(due), np.int64), 0
    for row in range(len(due)):
        rows[count] = row
        count += due[row] == member
    return rows[:count]


@compiled
def _settle(
    returns: np.ndarray, paid: np.ndarray, ended: np.ndarray, over: np.ndarray, movers: np.ndarray, seats: np.ndarray
) -> None:
    """Turn `returns` into this step's rewards by subtracting `paid`. A game that is over keeps its last seat."""
    for game in range(len(over)):
        over[game] |= ended[game]
        if not over[game]:
            seats[game] = movers[game]
        for seat in range(paid.shape[1]):
            returns[game, seat], paid[game, seat] = (returns[game, seat] - paid[game, seat], returns[game, seat])
