"""What every game must keep to, whatever its rules, tried on seeded games of random play."""

import functools
from collections.abc import Callable, Iterator

import numpy as np
from gymnasium import Space
from gymnasium.vector.utils import batch_space

from general_env.agent import RandomAgent
from general_env.errors import UserError
from general_env.game import WAIT, Game, State, View, row

_GAMES = 40


def check_contract(game: Game, longest: int, *, can_guess: bool = True) -> None:
    """Raises a `UserError` that names the first promise that the game breaks. None may take `longest` moves."""

    def require(holds: object, promise: str) -> None:
        if not holds:
            raise UserError(f"{game} breaks the contract: {promise}")

    space_for = functools.cache(functools.partial(batch_space, game.view_space))  # By the number of games.
    for start in (game.start, game.training_starts):
        require(not game.over(start(_GAMES, np.random.default_rng(0))).any(), "a new game must not be over")
        movers = set[int]()
        plays = zip(*(_random_play(game, start, longest) for _ in range(2)), strict=True)
        for moves, (state, again) in enumerate(plays):
            require(np.array_equal(state, again), "the same seed must give the same game, so draw from `rng` alone")
            require(moves < longest - 1 or game.over(state).all(), f"random play must end within {longest:,} moves")
            _check_endings(game, state, require)
            if len(running := state[~game.over(state)]):
                _check_views(game, running, space_for(len(running)), require, can_guess)
                movers.update(game.seat(running).tolist())
        require(len(movers) == game.players, "every seat must get to move, so pass the turn on")
    position = row(game.view(state, game.seat(state)), 0)
    require(game.text(position) and game.picture(position), "a position must have a text and a picture")


Require = Callable[[object, str], None]


def _random_play(game: Game, start: Callable[[int, np.random.Generator], State], longest: int) -> Iterator[State]:
    rng, player = np.random.default_rng(0), RandomAgent(game)
    state = start(_GAMES, rng)
    for _ in range(longest):
        yield state.copy()
        if game.over(state).all():
            return
        view = game.view(state, game.seat(state))
        game.step(state, player.act(view, game.mask(view), rng), rng)


def _check_endings(game: Game, state: State, require: Require) -> None:
    over, after = game.over(state), state.copy()
    game.step(after, np.where(over, 0, WAIT), np.random.default_rng(0))
    require(np.array_equal(state, after), "waiting and finished games must stay as they are")
    out = np.stack([game.over_for(state, np.full(len(state), seat)) for seat in range(game.players)], axis=1)
    require(game.players == 1 or not game.returns(state)[~out].any(), "against others, only the end may be rewarded")
    require((game.over_for(state, game.seat(state)) == over).all(), "a player who is out must not move")
    mask = game.mask(game.view(state, game.seat(state)))
    require((mask[over] == (np.arange(game.n_actions) == 0)).all(), "a finished game must allow action 0 alone")


def _check_views(game: Game, state: State, space: Space, require: Require, can_guess: bool) -> None:
    seats, rng = game.seat(state), np.random.default_rng(1)
    view = game.view(state, seats)
    require(space.contains(view), "an observation must fit its space")
    require(game.mask(view).any(axis=1).all(), "the mover must have a legal action")
    require(game.legal(view).max() < len(game.reasons), "each illegal action must have a reason")
    first, features = row(view, 0), game.features(view)
    require(all(game.action_name(first, action) for action in range(game.n_actions)), "each action must have a name")
    for vectors in (game.flat(view), features):
        require(
            np.isfinite(vectors).all() and np.abs(vectors).max() <= game.vector_bound,
            "features must be finite and in bounds",
        )
    alone = game.features({key: values[:1] for key, values in view.items()})
    require(
        np.allclose(alone, features[:1], atol=1e-6),
        "a game's features must not depend on the others in its batch",
    )
    for _ in range(2 * can_guess):
        redealt = game.state_from(view, rng)
        is_same = np.array_equal(game.seat(redealt), seats) and _same(game.view(redealt, seats), view)
        require(is_same, "a guess at what is hidden must leave the mover's observation and legal actions as they are")


def _same(view: View, other: View) -> bool:
    return view.keys() == other.keys() and all(np.array_equal(view[key], other[key]) for key in view)
