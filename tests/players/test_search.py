import numpy as np
from support.toy_game import SWAP, Bluff

from agents.evaluate import evaluate
from agents.players.search import Search


def test_search_beats_its_own_guide():
    assert evaluate("search", "orders", games=6).share > 0.8


def test_search_plays_any_game_and_plans_on_no_single_deal():
    game, rng = Bluff(Bluff.rules_type()), np.random.default_rng(0)
    state = game.start(12, rng)
    state["seat"] = 1
    view = game.view(state, game.seat(state))
    actions, cards = Search(game, simulations=256).act(view, game.mask(view), rng), view["card"][:, 0]
    assert {0, 4} <= set(cards) and (actions[cards == 0] == SWAP).all() and (actions[cards == 4] != SWAP).all()
