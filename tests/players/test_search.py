import numpy as np
import pytest
from support.toy_game import SWAP, Bluff

from agents.evaluate import evaluate
from agents.players.search import RandomGuide, Search


def test_search_plays_any_game_and_plans_on_no_single_deal():
    game, rng = Bluff(Bluff.rules_type()), np.random.default_rng(0)
    state = game.start(12, rng)
    state["seat"] = 1
    view = game.view(state, game.seat(state))
    actions, cards = Search(game, simulations=256).act(view, game.mask(view), rng), view["card"][:, 0]
    assert {0, 4} <= set(cards) and (actions[cards == 0] == SWAP).all() and (actions[cards == 4] != SWAP).all()


class Nim:
    """Two players in turn take 1 to 3 stones, and the last stone wins. The best move leaves a multiple of four."""

    def state_from(self, view, rng):
        return np.rec.fromarrays([view["stones"], view["seat"]], names=["stones", "seat"])

    def step(self, state, actions, rng):
        state["stones"] -= actions + 1
        state["seat"] ^= 1

    def seat(self, state):
        return state["seat"].copy()

    def over(self, state):
        return state["stones"] == 0

    def view(self, state, seats):
        return {"stones": state["stones"].copy(), "seat": seats}

    def mask(self, view):
        return np.arange(3) < view["stones"][:, None]

    def returns(self, state):
        return np.where(np.arange(2) == state["seat"][:, None], -1.0, 1.0)


class TakesOne(RandomGuide):
    def act(self, observation, mask, rng):
        return np.zeros(len(mask), np.int64)


@pytest.mark.parametrize("seat", [0, 1])
def test_search_sees_the_best_replies_where_its_guide_misleads_it(seat):
    """Playing each first move out with this guide would leave an even heap, so only a deep tree finds these moves."""
    game, stones = Nim(), np.array([2, 3, 5, 6, 7, 9, 10, 11])
    view = {"stones": stones, "seat": np.full(len(stones), seat)}
    actions = Search(game, TakesOne(game), simulations=2048).act(view, game.mask(view), np.random.default_rng(0))
    assert (actions + 1).tolist() == (stones % 4).tolist()


def test_search_beats_its_own_guide():
    """Two equal players would win half each."""
    assert evaluate("search", "orders", rules={"rounds": 1}, opponent="heuristic", games=40).share_ci95[0] > 0.6
