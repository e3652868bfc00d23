import itertools

import gymnasium
import numpy as np
import pytest
from scipy import stats
from support import card

from general_env import BOXES, hold_action, make_game, record_action

THROWS = list(itertools.product(range(1, 7), repeat=5))
RUNS = [{1, 2, 3, 4, 5}, {2, 3, 4, 5, 6}]


def plain_score(dice, box, points, any_five_differ=False, five_is_four=True, five_is_house=False):
    """Written from the rules, apart from the game's own tables."""
    most = max(dice.count(face) for face in dice)
    if box < 6:
        return sum(face for face in dice if face == box + 1)
    made = [
        len(set(dice)) == 5 if any_five_differ else set(dice) in RUNS,
        (most == 3 and len(set(dice)) == 2) or (most == 5 and five_is_house),
        most == 4 or (most == 5 and five_is_four),
        most == 5,
    ]
    return points[box - 6] if made[box - 6] else 0


@pytest.mark.parametrize(
    ("env_id", "rules", "roll", "locked", "points", "options"),
    [
        ("General-v0", None, 1, 0, (25, 35, 45, 120), {"any_five_differ": True}),
        ("General-v0", None, 2, 0, (20, 30, 40, 60), {"any_five_differ": True}),
        ("Wuerfelpoker-v0", None, 3, 0, (25, 35, 45, 80), {}),
        ("Wuerfelpoker-v0", None, 2, 1, (20, 30, 40, 50), {}),
        ("General-v0", "bozo", 1, 0, (35, 25, 45, 55), {"five_is_four": False}),
        (
            "Wuerfelpoker-v0",
            {"five_counts_as": ["full_house"], "points": {"straight": 30}},
            1,
            0,
            (35, 35, 45, 80),
            {"five_is_four": False, "five_is_house": True},
        ),
    ],
)
def test_every_throw_scores_as_a_plain_scorer_says(env_id, rules, roll, locked, points, options):
    envs = gymnasium.make_vec(env_id, num_envs=len(THROWS), rules=rules)
    for box in range(10):
        envs.reset(options={"position": {"dice": THROWS, "roll": roll, "locked": [locked, 0, 0, 0, 0]}})
        observation, rewards, *_ = envs.step(np.full(len(THROWS), 32 + box))
        expected = [plain_score(dice, box, points, **options) for dice in THROWS]
        assert rewards.tolist() == observation["scorecard"][:, box].tolist() == expected


def test_the_dice_are_fair_and_independent():
    games = 200_000
    envs = gymnasium.make_vec("General-v0", num_envs=games)
    first, _ = envs.reset(seed=0)
    hands, ways = np.unique(np.sort(THROWS), axis=0, return_counts=True)
    second = envs.step(np.zeros(games, int))[0]
    for dice in (first["dice"], second["dice"]):
        seen, counts = np.unique(dice, axis=0, return_counts=True)
        assert np.array_equal(seen, hands)
        assert stats.chisquare(counts, ways * games / len(THROWS)).pvalue > 0.001
    assert abs(np.corrcoef(first["dice"].sum(axis=1), second["dice"].sum(axis=1))[0, 1]) < 0.01
    third = envs.step(np.full(games, 0b11011))[0]
    assert stats.chisquare(np.bincount(third["dice"][third["locked"] == 0])[1:]).pvalue > 0.001


def test_held_dice_stay_and_come_first_among_their_equals():
    envs = gymnasium.make_vec("General-v0", num_envs=31 * 20)
    dice, actions = np.array([1, 2, 2, 5, 6]), np.arange(31).repeat(20)
    envs.reset(seed=0, options={"position": {"dice": dice}})
    observation = envs.step(actions)[0]
    for action, faces, locked in zip(actions, observation["dice"], observation["locked"], strict=True):
        assert faces[locked == 1].tolist() == [face for die, face in enumerate(dice) if action >> die & 1]
        assert list(zip(faces, -locked, strict=True)) == sorted(zip(faces, -locked, strict=True))


@pytest.mark.parametrize("rolls", [1, 3, 6])
def test_a_turn_has_its_throws_and_then_must_be_recorded(rolls):
    env = gymnasium.make("General-v0", rules={"rolls": rolls})
    observation, info = env.reset(seed=0, options={"position": {"scorecard": card("twos", "straight")}})
    for roll in range(1, rolls):
        assert observation["roll"] == [roll]
        assert np.flatnonzero(info["action_mask"]).tolist() == [*range(31), 33, 38]
        observation, reward, _, _, info = env.step(1)
        assert reward == 0
    assert np.flatnonzero(info["action_mask"]).tolist() == [33, 38]
    observation = env.step(33)[0]
    assert (observation["roll"].tolist(), observation["locked"].tolist()) == ([1], [0] * 5)


def test_overriding_points_keeps_the_served_bonus():
    rules = make_game("General-v0", rules={"points": {"straight": 30, "five_of_a_kind": 1000}}).rules
    assert (
        rules.served_points.straight,
        rules.served_points.full_house,
        rules.served_points.five_of_a_kind,
    ) == (35, 35, 1060)
    assert make_game("General-v0", rules=rules.model_dump()).rules == rules


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"role": 3}, "Did you mean 'rolls'"),
        ({"rolls": 7}, "rolls is out of range: it must be at most 6, not 7"),
        ({"rolls": True}, "rolls must be a number"),
        ({"rolls": 2.5}, "whole number"),
        ({"points": {"strait": 3}}, "Did you mean 'straight'"),
        ({"points": {"straight": 1001}}, "points.straight is out of range"),
        ({"points": {"straight": "many"}}, "points.straight must be a number"),
        ({"points": 5}, "points must be settings"),
        ({"served_points": {"straight": 1001}}, "served_points.straight is out of range"),
        ({"served_points": {"full_house": 29}}, r"a served full_house \(29\) would be worth less"),
        ({"served": "first_throw"}, "Did you mean 'first_roll'"),
        ({"straights": [[1, 2, 3, 4, 4]]}, "five different faces"),
        ({"straights": [[1, 2, 3, 4, 7]]}, "at most 6"),
        ({"five_counts_as": ["straight"]}, "four_of_a_kind, full_house"),
        (7, "a mapping or the path"),
    ],
)
def test_bad_rules_are_refused_with_the_cause(rules, message):
    with pytest.raises(ValueError, match=message):
        make_game("General-v0", rules=rules)


def test_actions_are_built_from_faces_and_names():
    assert hold_action([1, 2, 2, 5, 6], [2, 6]) == 0b10010
    assert hold_action({"dice": np.array([1, 2, 2, 5, 6])}, [2, 2]) == 0b00110
    assert [record_action(box) for box in BOXES] == list(range(32, 42))
    with pytest.raises(ValueError, match="cannot hold 6 6"):
        hold_action([1, 2, 2, 5, 6], [6, 6])
    with pytest.raises(ValueError, match="all five"):
        hold_action([1, 2, 2, 5, 6], [1, 2, 2, 5, 6])
    with pytest.raises(ValueError, match="Did you mean 'full_house'"):
        record_action("fullhouse")
