"""Campaigns, what the `threats` observation tells of them, and the baseline that carries them out."""

import numpy as np
import pytest
from support.maps import road

from agents.games.conquest.hunter import Hunter
from agents.games.conquest.planner import CampaignPlanner
from agents.lookup.resolving import agent_for
from agents.scoring.measuring import measure
from general_env import make_game
from general_env.game import WAIT
from general_env.games.conquest import state as s
from general_env.games.conquest import threats
from general_env.games.conquest.campaigns import FIRST_CONTINENT
from general_env.games.conquest.odds import chance_of_taking


def share_felled(match, seat):
    """How often the planner's moves, which must all be legal, fell the seat."""
    game, planner, state = match.game, CampaignPlanner(match.game), match.state.repeat(400)
    goals = np.full(len(state), seat)
    while (going_on := (actions := planner.actions(state, goals)) != WAIT).any():
        assert game.mask(game.view(state, game.seat(state)))[going_on, actions[going_on]].all()
        game.step(state, actions, match.rng)
        goals[~going_on | (game.seat(state) != 0)] = -1
    return (state["result"][:, seat] < 0).mean()


def turn_of(match):
    """The hunter's moves by name, until its turn ends."""
    game, hunter, names = match.game, Hunter(match.game), []
    while match["mover"] == 0 and match.phase != "over":
        view = game.view(match.state, game.seat(match.state))
        action = hunter.act(view, game.mask(view), match.rng)
        names.append(game.action_name({key: rows[0] for key, rows in view.items()}, action[0]))
        game.step(match.state, action, match.rng)
    return names


@pytest.mark.parametrize(
    ("armies", "owners", "reserve"),
    [
        ([8, 2, 2, 2, 1, 1], [0, 1, 1, 1, 2, 2], 3),  # One column.
        ([1, 14, 3, 2, 2, 1], [0, 0, 2, 1, 1, 2], 0),  # Through a third player.
        ([1, 4, 1, 30, 1, 4], [0, 1, 0, 2, 0, 1], 14),  # New armies for two columns.
        ([4, 18, 4, 1, 1, 1], [1, 0, 1, 2, 2, 2], 0),  # A column that splits.
    ],
)
def test_a_campaign_succeeds_about_as_often_as_it_says(armies, owners, reserve):
    match = road(armies, owners, reserve)
    match["phase"] = s.PLACE if reserve else s.ATTACK
    chance = CampaignPlanner(match.game).plans(match.state)[0][0, 1]
    assert 0.5 < chance < 0.95
    assert share_felled(match, 1) == pytest.approx(chance, abs=0.12)


@pytest.mark.parametrize(("rules", "armies"), [({"ties": "attacker"}, [16, 20]), ({"defence_dice": 1}, [44, 60])])
def test_a_campaign_goes_by_the_dice_in_force(rules, armies):
    match = road([1, 1, *armies, 1, 1], [0, 0, 0, 1, 2, 2], **rules)
    match["phase"] = s.ATTACK
    chance = CampaignPlanner(match.game).plans(match.state)[0][0, 1]
    assert 0.9 < chance == pytest.approx(chance_of_taking(match.game.rules, armies[0] - 1, armies[1]))


def test_a_campaign_trades_when_it_must_though_a_set_is_worth_nothing():
    match = road([1, 1, 20, 1, 1, 1], [0, 0, 0, 1, 2, 2], 3, set_values=[0], set_step=0)
    match.give(0, *["infantry"] * 5)
    assert share_felled(match, 1) == 1


def test_no_campaign_goes_through_an_ally_or_for_what_is_held():
    match = road([1, 30, 1, 1, 1, 1], [0, 0, 1, 2, 2, 2], 3)
    planner = CampaignPlanner(match.game)
    assert planner.plans(match.state)[0][0, [0, 1, 2, FIRST_CONTINENT]].round(2).tolist() == [0, 1, 1, 0]
    match["ally"][:2] = 1, 2
    assert not planner.plans(match.state)[0].any()


@pytest.mark.parametrize(("defenders", "hunts"), [(9, True), (100, False)])
def test_it_trades_a_set_for_a_kill_and_otherwise_saves_it(defenders, hunts):
    match = road([170, 1, 2, defenders, 1, 150, 1], [0, 0, 0, 1, 1, 2, 2], 3)
    match["sets_traded"] = 8
    match.give(0, *["infantry"] * 3)
    match.give(1, *["cavalry"] * 2, *["artillery"] * 2)
    moves = turn_of(match)
    assert (moves[0] == "trade three infantry", match["result"][1] == -1) == (hunts, hunts)


def test_it_trades_a_set_rather_than_fall_with_it():
    match = road([2, 1, 30, 1, 40, 1], [0, 0, 1, 1, 2, 2], 3)
    match.give(0, *["infantry"] * 3)
    assert turn_of(match)[0] == "trade three infantry"


def test_it_takes_a_cheap_continent_before_a_cheaper_card():
    match = road([3, 1, 9, 1, 40, 40], [1, 0, 0, 1, 1, 2], 9)
    turn_of(match)
    assert match["owner"][:2].tolist() == [0, 0]


def test_it_beats_five_heuristics():
    game = make_game("Conquest-v1", players=6)
    assert measure(game, agent_for("hunter", game), agent_for("heuristic", game), games=24).share > 0.5


def test_the_threats_begin_with_the_features_and_show_each_side_its_kill():
    match = road([1, 20, 2, 1, 30, 1], [0, 0, 1, 1, 2, 2], 3)
    game, views = match.game, match.game.view(match.state.repeat(2), np.array([0, 1]))
    features, observations = game.features(views), game.threats(views)
    np.testing.assert_array_equal(observations[:, : features.shape[1]], features)
    can_fell, can_fall = observations[:, features.shape[1] + 9 : features.shape[1] + 11].T / 2
    assert can_fell.round(1).tolist() == [1, 0] and can_fall[1].round(1) == 1
    places = observations[0, game.graph().more_places["threats"]]
    assert places.shape == (6, threats.A_TERRITORY)
    on_the_way, first, base = places[:, :3].T.round().tolist()
    assert (on_the_way, first, base) == ([0, 0, 1, 1, 0, 0], [0, 0, 1, 0, 0, 0], [0, 1, 0, 0, 0, 0])
