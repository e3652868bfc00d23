"""What every game must keep to, whatever its rules."""

import numpy as np
import pytest
from support.toy_game import Bluff

from general_env.contract import check_contract
from general_env.registry import GAMES

LONGEST_GAME = 1000
SHORT = {"max_turns": 16}  # Enough for cards to be traded.
TABLES = [
    (kind, rules, players)
    for kind in (*GAMES.values(), Bluff)
    for rules in kind.bundled_rules()
    for players in kind.player_counts
    if players in (1, 2, 5) and (players < 5 or kind.id in ("Yahtzee-v0", "Generala-v0"))
]


@pytest.fixture(params=TABLES, ids=lambda table: f"{table[0].id}-{table[1].get('map', table[2])}")
def game(request):
    kind, rules, players = request.param
    short = {key: value for key, value in SHORT.items() if key in kind.rules_type.model_fields}
    return kind(kind.rules_type(**rules | short), players)


def test_the_contract(game):
    check_contract(game, LONGEST_GAME)


def test_no_action_undoes_a_choice(game):
    rng = np.random.default_rng(2)
    state, seen = game.start(1, rng), set()
    while not game.over(state)[0]:
        seen.add(state.tobytes())
        view = game.view(state, game.seat(state))
        assert np.array_equal(game.legal_in(state, view), game.legal(view))
        actions = np.flatnonzero(game.mask(view)[0])
        after = state.repeat(len(actions))
        game.step(after, actions, rng)
        assert not seen & {position.tobytes() for position in after}
        state = after[[rng.integers(len(after))]]


def test_the_toy_game_really_hides_cards():
    game, rng = Bluff(Bluff.rules_type()), np.random.default_rng(0)
    view = game.view(game.start(1, rng).repeat(100), np.zeros(100, int))
    assert len(set(game.state_from(view, rng)["cards"][:, 1])) == 4
