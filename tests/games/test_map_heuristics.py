import numpy as np
import pytest
from support.maps import on_each_map, random_play, table

from agents.evaluate import evaluate
from agents.games.conquest.heuristic import HeuristicV1
from agents.registry import load_agent
from general_env.game import row


@on_each_map
def test_the_heuristic_beats_random_play_by_its_own_legal_choices(env_id, name):
    agent = load_agent("heuristic", env_id, rules={"map": name})
    assert evaluate(agent, opponent="random", games=200).share >= 0.97
    for _, state in zip(range(300), random_play(agent.game, 30), strict=False):
        view = agent.game.view(state, agent.game.seat(state))
        anything = np.ones((len(state), agent.game.n_actions), bool)
        assert agent.game.mask(view)[np.arange(len(state)), agent.act(view, anything, None)].all()


def choice(match):
    view = match.game.view(match.state, match.game.seat(match.state))
    return match.game.action_name(row(view, 0), HeuristicV1(match.game).act(view, match.game.mask(view), None)[0])


@pytest.mark.parametrize(("betrayals", "answer"), [(1, "accept the alliance"), (2, "decline the alliance")])
def test_two_ally_against_a_leader_unless_one_is_known_to_betray(betrayals, answer):
    match = table({"Kelp": 3}, {"Oyster": 3})
    match.hold(2, {"Cinder": 50})
    match["betrayals"][0] = betrayals
    assert choice(match) == "offer an alliance to violet"
    match.play(choice(match))
    assert choice(match) == answer


def test_among_three_equals_nobody_allies():
    assert choice(table({"Kelp": 14}, {"Oyster": 14})).startswith("place")


def test_it_renounces_an_ally_who_has_become_the_leader():
    match = table({"Kelp": 14}, {"Oyster": 14})
    match.play("offer an alliance to violet", "accept the alliance")
    match["may_parley"] = 1
    assert choice(match).startswith("place")
    match.hold(1, {"Oyster": 200})
    assert choice(match) == "renounce the alliance"


def test_it_goes_for_a_weak_players_cards():
    targets = []
    for cards in ([], ["infantry"] * 4):
        match = table({"Kelp": 12}, {"Oyster": 6}, phase="attack")
        match.give(1, *cards)
        match.play("attack from Kelp")
        targets.append(choice(match))
    assert [target.endswith("Oyster") for target in targets] == [False, True]
