"""What every game must keep to, whatever its rules."""

import numpy as np
import pytest
from gymnasium.vector.utils import batch_space
from support import random_legal
from support.toy_game import Bluff

from general_env.game import WAIT, row
from general_env.registry import GAMES

GAMES_AT_ONCE, LONGEST_GAME = 40, 1000
SHORT = {"max_turns": 16}  # Enough for cards to be traded.
TABLES = [
    (kind, rules, players)
    for kind in (*GAMES.values(), Bluff)
    for rules in kind.bundled_rules()
    for players in kind.player_counts
    if players in (1, 2, 5)
]


@pytest.fixture(params=TABLES, ids=lambda table: f"{table[0].id}-{table[1].get('map', table[2])}")
def game(request):
    kind, rules, players = request.param
    short = {key: value for key, value in SHORT.items() if key in kind.rules_type.model_fields}
    return kind(kind.rules_type(**rules | short), players)


def random_games(game, start):
    """The unfinished games and their movers' views, before each move of random play."""
    rng = np.random.default_rng(0)
    state = start(GAMES_AT_ONCE, rng)
    assert not game.over(state).any()
    for _ in range(LONGEST_GAME):
        if not len(state := state[~game.over(state)]):
            return
        view = game.view(state, game.seat(state))
        yield state.copy(), view
        game.step(state, random_legal(game.mask(view), rng), rng)
    pytest.fail("a game did not end")


def same(view, other):
    return view.keys() == other.keys() and all(np.array_equal(view[key], other[key]) for key in view)


@pytest.mark.parametrize("start", ["start", "training_starts"])
def test_a_view_fits_its_space_and_has_a_legal_move_with_a_name(game, start):
    for state, view in random_games(game, getattr(game, start)):
        assert batch_space(game.view_space, len(state)).contains(view)
        assert game.mask(view).any(axis=1).all()
        assert game.legal(view).max() < len(game.reasons)
        assert all(game.action_name(row(view, 0), action) for action in range(game.n_actions))
        assert max(np.abs(game.flat(view)).max(), np.abs(game.features(view)).max()) <= game.vector_bound


def test_a_view_survives_state_from_whatever_is_hidden(game):
    rng = np.random.default_rng(1)
    for state, view in random_games(game, game.start):
        for _ in range(2):
            redealt = game.state_from(view, rng)
            assert np.array_equal(game.seat(redealt), game.seat(state))
            assert same(game.view(redealt, game.seat(redealt)), view)
            assert np.array_equal(game.legal(game.view(redealt, game.seat(redealt))), game.legal(view))


def test_no_action_undoes_a_choice(game):
    rng = np.random.default_rng(2)
    state, seen = game.start(1, rng), set()
    while not game.over(state)[0]:
        seen.add(state.tobytes())
        actions = np.flatnonzero(game.mask(game.view(state, game.seat(state)))[0])
        after = state.repeat(len(actions))
        game.step(after, actions, rng)
        assert not seen & {position.tobytes() for position in after}
        state = after[[rng.integers(len(after))]]


def test_waiting_and_finished_games_stay_as_they_are(game):
    rng = np.random.default_rng(3)
    state = game.start(GAMES_AT_ONCE, rng)
    while True:
        before, over = state.copy(), game.over(state)
        game.step(state, np.where(over, 0, WAIT), rng)
        assert np.array_equal(state, before)
        if game.players > 1:
            assert not game.returns(state)[~over].any()
        mask = game.mask(game.view(state, game.seat(state)))
        assert (mask[over] == (np.arange(game.n_actions) == 0)).all()
        if over.all():
            break
        game.step(state, random_legal(mask, rng), rng)


def test_the_toy_game_really_hides_cards():
    game, rng = Bluff(Bluff.rules_type()), np.random.default_rng(0)
    view = game.view(game.start(1, rng).repeat(100), np.zeros(100, int))
    assert len(set(game.state_from(view, rng)["cards"][:, 1])) == 4
