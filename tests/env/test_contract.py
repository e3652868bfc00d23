"""What every game must keep to, whatever its rules."""

import numpy as np
import pytest
from support.toy_game import Bluff

from general_env import make_game
from general_env.contract import check_contract
from general_env.errors import UserError
from general_env.registry import GAMES

LONGEST_GAME = 1000
# The longer games on the small map have cards traded and, with more than two seats, alliances and fallen players.
CONQUEST = [
    ("Conquest-v0", {"map": "isles", "max_turns": 16}, 2),
    ("Conquest-v0", {"map": "world", "max_turns": 2}, 2),
    ("Conquest-v1", {"map": "isles", "max_turns": 4}, 2),
    ("Conquest-v1", {"map": "isles", "max_turns": 15}, 3),
    ("Conquest-v1", {"map": "isles", "max_turns": 12}, 6),
    ("Conquest-v1", {"map": "world", "max_turns": 4, "setup": "random"}, 4),
]
TABLES = [(GAMES[env_id], rules, players) for env_id, rules, players in CONQUEST] + [
    (kind, rules, players)
    for kind in (*GAMES.values(), Bluff)
    if kind.id not in {env_id for env_id, *_ in CONQUEST}
    for rules in kind.bundled_rules()
    for players in kind.player_counts
    if players in (1, 2, 5) and (players < 5 or kind.id in ("Yahtzee-v0", "Generala-v0"))
]


@pytest.fixture(params=TABLES, ids=lambda table: f"{table[0].id}-{table[1].get('map', 'card')}-{table[2]}")
def game(request):
    kind, rules, players = request.param
    return kind(kind.rules_type(**rules), players)


def test_the_contract(game):
    check_contract(game, LONGEST_GAME)


def test_the_contract_notices_a_fallen_player_who_is_asked_to_move(monkeypatch):
    game = make_game("Conquest-v1", rules={"map": "isles", "max_turns": 12}, players=6)
    step = game.step

    def step_and_pass_to_the_fallen(state, actions, rng):
        step(state, actions, rng)
        games, seats = np.nonzero((state["result"] < 0) & ~game.over(state)[:, np.newaxis])
        state["mover"][games] = seats

    monkeypatch.setattr(game, "step", step_and_pass_to_the_fallen)
    with pytest.raises(UserError, match="a player who is out must not move"):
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
