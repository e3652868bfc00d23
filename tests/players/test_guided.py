"""The search that a network guides."""

import numpy as np
import pytest
from support.maps import road

from agents.games.conquest.planner import CampaignPlanner
from agents.lookup.resolving import agent_for
from agents.players.turn_search import TurnSearch, finish_turns
from general_env import make_game
from general_env.games.conquest import state as s


def last_stand(env_id, players):
    """Seat 1 is to attack with 30 armies. The others have one territory each, and the first of those borders it."""
    game = make_game(env_id, rules={"map": "isles"}, players=players)
    state = game.start(1, np.random.default_rng(0))
    state["owner"], state["armies"][:, :12], state["reserve"] = 1, 1, 0
    target, *others = game.borders[0]
    state["owner"][0, [target, *others][: players - 1]] = [0, 2][: players - 1]
    state["armies"][0, 0], state["phase"], state["mover"] = 30, s.ATTACK, 1
    return game, state


@pytest.mark.parametrize(("env_id", "players"), [("Conquest-v0", 2), ("Conquest-v1", 2), ("Conquest-v1", 3)])
def test_it_values_each_seat_and_sees_the_win(env_id, players):
    game, state = last_stand(env_id, players)
    search, view = agent_for("guided", game), game.view(state, game.seat(state))
    (expected,) = search.guide.estimates(state)
    assert ((expected + 1) / 2).sum() == pytest.approx(1)
    assert expected[1] > 0.5 > -0.5 > np.delete(expected, 1).max()
    best, other = search.advice(view, game.mask(view), np.random.default_rng(0), at_least=5)
    assert (best.action, other.action) == (s.FIRST_PICK + 12, s.DONE)
    assert best.expected > max(other.expected, 0.9)


def test_it_finds_a_whole_plan_that_its_network_would_miss():
    class Timid:
        """It never attacks, and values a game by its result alone."""

        def priors(self, view, mask, rng):
            return np.eye(game.n_actions)[mask.argmax(axis=1)]

        def favourites(self, state):
            return game.mask(game.view(state, game.seat(state))).argmax(axis=1)

        def estimates(self, state):
            return game.returns(state)

    match = road([1, 1, 2, 1, 1, 1], [0, 1, 1, 1, 0, 0], reserve=20)
    game, rng = match.game, np.random.default_rng(0)
    for planner, winner in ((None, -1), (CampaignPlanner(game), 0)):
        state, search = match.state.copy(), TurnSearch(game, Timid(), planner)
        while game.seat(state)[0] == 0 and not game.over(state)[0]:
            game.step(state, search.act(view := game.view(state, game.seat(state)), game.mask(view), rng), rng)
        assert state["winner"][0] == winner


def test_a_turn_that_begins_with_an_offer_is_tried_to_its_end():
    game, rng = make_game("Conquest-v1", rules={"map": "isles", "setup": "random"}, players=3), np.random.default_rng(0)
    state = game.start(1, rng)
    view, mask = game.view(state, game.seat(state)), np.zeros((1, game.n_actions), bool)
    mask[0, offer := s.pick(game.board[0], s.PARLEY, s.OFFER)] = True
    (advice,) = agent_for("guided", game).advice(view, mask, rng, at_least=1)
    assert advice.action == offer and (advice.endings["turns_left"] == state["turns_left"] - 1).all()

    asker = game.seat(state)
    game.step(state, np.array([offer]), rng)
    finish_turns(game, agent_for("guided", game).guide, state, game.seat(state), rng, until_another_moves=True)
    assert game.seat(state) == asker and state["phase"] == s.TRADE


def test_a_try_can_be_cut_short():
    game, rng = make_game("Conquest-v1", rules={"setup": "random"}), np.random.default_rng(0)
    guide, state = agent_for("guided", game).guide, game.start(4, rng)
    expected = state.copy()
    game.step(expected, guide.favourites(expected), np.random.default_rng(1))
    finish_turns(game, guide, state, game.seat(state), np.random.default_rng(1), most_moves=1)
    assert (state == expected).all()


def test_it_searches_only_where_its_network_would_spoil_a_plan():
    class Stubborn:
        """It begins with one given move, and counts the positions that it is asked to value."""

        def __init__(self, action):
            self.action, self.valued = action, 0

        def priors(self, view, mask, rng):
            return np.eye(game.n_actions)[[self.action]]

        def favourites(self, state):
            return game.mask(game.view(state, game.seat(state))).argmax(axis=1)

        def estimates(self, state):
            self.valued += len(state)
            return game.returns(state)

    match = road([1, 1, 2, 1, 1, 1], [0, 1, 1, 1, 0, 0], reserve=40)
    game, rng = match.game, np.random.default_rng(0)
    game.step(match.state, np.array([s.pick(game.board[0], s.PLACE_ON, 0)]), rng)
    view = game.view(match.state, game.seat(match.state))
    one_more = Stubborn(2)
    assert TurnSearch(game, one_more, CampaignPlanner(game)).act(view, game.mask(view), rng) == [2]
    assert one_more.valued == 0

    game.step(match.state, np.array([1]), rng)
    view, gives_up = game.view(match.state, game.seat(match.state)), Stubborn(s.DONE)
    assert TurnSearch(game, gives_up, CampaignPlanner(game)).act(view, game.mask(view), rng) != [s.DONE]


def test_it_cannot_see_the_other_hand():
    game, choices = make_game("orders"), []
    search, state = agent_for("guided", game), game.start(1, np.random.default_rng(0))
    for card in (1, 4):
        state["hand"][0, 1 - state["mover"][0]], state["hand_sizes"][0, 1 - state["mover"][0]] = np.eye(7)[card], 1
        view = game.view(state, game.seat(state))
        choices.append(search.explore(view, game.mask(view), np.random.default_rng(0)))
    np.testing.assert_array_equal(*choices)
