"""The rules of Yahtzee, Yatzy and Generala, and cards of one's own."""

import itertools
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from support import random_legal
from support.cards import CARD_GAMES, Turn, playthrough, recording, scorecard

from general_env import BOXES, aec_env, make_game, record_action

HANDS = list(itertools.combinations_with_replacement(range(1, 7), 5))
FACES = BOXES[:6]
LOWER = ("three_of_a_kind", "four_of_a_kind", "full_house", "small_straight", "large_straight", "chance")


def plain_scores(env_id, dice):
    """An unserved hand on an empty card, written from the rules and apart from the game's tables."""
    shown, counts, total = set(dice), sorted(map(dice.count, set(dice))), sum(dice)
    at_least = {n: sorted((face for face in shown if dice.count(face) >= n), reverse=True) for n in range(2, 6)}
    faces, house, five = [face * dice.count(face) for face in range(1, 7)], counts == [2, 3], counts == [5]
    low, high = shown == {1, 2, 3, 4, 5}, shown == {2, 3, 4, 5, 6}
    if env_id == "Yahtzee-v0":
        four_in_a_row = any(set(range(first, first + 4)) <= shown for first in (1, 2, 3))
        sums = [total * bool(at_least[n]) for n in (3, 4)]
        return [*faces, *sums, 25 * house, 30 * four_in_a_row, 40 * (low or high), 50 * five, total]
    if env_id == "Yatzy-v0":
        pair, three, four = (n * max(at_least[n], default=0) for n in (2, 3, 4))
        two_pairs = 2 * sum(at_least[2]) * (len(at_least[2]) == 2)
        return [*faces, pair, two_pairs, three, four, 15 * low, 20 * high, total * house, total, 50 * five]
    return [*faces, 20 * (low or high or shown == {3, 4, 5, 6, 1}), 30 * house, 40 * bool(at_least[4]), 50 * five, 0]


@pytest.mark.parametrize("env_id", CARD_GAMES)
def test_every_hand_scores_as_a_plain_scorer_says(env_id):
    envs, expected = gymnasium.make_vec(env_id, num_envs=len(HANDS)), [plain_scores(env_id, dice) for dice in HANDS]
    assert envs.single_action_space.n == 32 + len(expected[0])
    for box, points in enumerate(zip(*expected, strict=True)):
        envs.reset(options={"position": {"dice": HANDS, "roll": 2}})
        assert envs.step(np.full(len(HANDS), 32 + box))[1].tolist() == list(points)


@pytest.mark.parametrize("env_id", CARD_GAMES)
def test_the_recorded_playthrough(env_id):
    """A difference here is a change of rules, observation or actions, which needs a new id."""
    assert playthrough(env_id) == recording(env_id).read_text(encoding="utf-8")


@pytest.mark.parametrize(("env_id", "bonus"), [("Yahtzee-v0", 35), ("Yatzy-v0", 50)])
def test_the_upper_bonus_is_paid_once_at_63(env_id, bonus):
    assert Turn([3, 3, 3, 1, 2], env_id, sixes=24, fives=25, fours=4).record("threes")[:2] == (9, 9)
    _, reward, observation = Turn([3, 3, 3, 1, 2], env_id, sixes=24, fives=25, fours=4, ones=1).record("threes")
    assert (reward, observation["bonuses"].tolist()) == (9 + bonus, [bonus, 0])
    assert Turn([3, 3, 3, 1, 2], env_id, sixes=24, fives=25, fours=20).record("threes")[:2] == (9, 9)


def test_the_extra_bonus_needs_50_in_the_box_and_never_counts_towards_63():
    _, reward, observation = Turn([4] * 5, five_of_a_kind=50).record("fours")
    assert (reward, observation["bonuses"].tolist()) == (120, [0, 100])
    assert Turn([4] * 5, five_of_a_kind=0).record("fours")[1] == 20
    assert Turn([4] * 5).record("five_of_a_kind")[1] == 50


@pytest.mark.parametrize("five", [0, 50])
def test_a_forced_joker_goes_in_its_face_then_below_and_then_in_another_face(five):
    assert Turn([4] * 5, five_of_a_kind=five).offers() == {"fours": 20}
    joker = Turn([4] * 5, five_of_a_kind=five, fours=12)
    assert joker.offers() == dict(zip(LOWER, (20, 20, 25, 30, 40, 20), strict=True))
    last = Turn([4] * 5, five_of_a_kind=five, fours=12, **dict.fromkeys(LOWER, 0) | {"chance": 9})
    assert last.offers() == {face: 0 for face in FACES if face != "fours"}
    assert last.record("ones")[1] == 2 * five
    with pytest.raises(ValueError, match="must go in the box of their own face"):
        Turn([4] * 5, five_of_a_kind=five).record("chance")
    with pytest.raises(ValueError, match="only when no other box is open"):
        joker.record("ones")


def test_five_equal_dice_may_still_be_thrown_again():
    turn = Turn([4] * 5, roll=1, five_of_a_kind=50)
    turn.offers()
    assert turn.env.reset(options=turn._options)[1]["action_mask"][:31].all()


@pytest.mark.parametrize(
    ("joker", "filled", "straight"), [("free", {}, 0), ("free", {"fours": 12}, 40), ("none", {"fours": 12}, 0)]
)
def test_the_other_jokers_allow_any_open_box(joker, filled, straight):
    offers = Turn([4] * 5, rules={"joker": joker}, five_of_a_kind=50, **filled).offers()
    assert (len(offers), offers["large_straight"]) == (12 - len(filled), straight)


def test_generalas_double_scores_only_after_the_first():
    doubles = [Turn([2] * 5, "Generala-v0", **filled).offers()["double"] for filled in ({}, {"five_of_a_kind": 0})]
    assert doubles == [0, 0]
    assert Turn([2] * 5, "Generala-v0", five_of_a_kind=50).offers()["double"] == 100
    served = Turn([2] * 5, "Generala-v0", roll=1).offers()
    assert (served["four_of_a_kind"], served["five_of_a_kind"]) == (45, 50)


@pytest.mark.parametrize(("roll", "returns"), [(1, [1, -1, -1]), (2, [0, 0, 0])])
def test_a_served_generala_wins_at_once_in_any_box_whatever_the_scores(roll, returns):
    game, rng = make_game("Generala-v0", players=3), np.random.default_rng(0)
    cards = {"scorecard": scorecard(game, ones=0), "opponents": [scorecard(game, four_of_a_kind=45)] * 2}
    state = game.state_from(game.starting_view({"dice": [2] * 5, "roll": roll} | cards, 1, rng), rng)
    game.step(state, np.array([game.record_action("sixes")]), rng)
    assert (game.over(state)[0], game.returns(state)[0].tolist()) == (roll == 1, returns)


def test_alone_a_served_generala_ends_nothing():
    turn = Turn([2] * 5, "Generala-v0", roll=1)
    assert turn.record("five_of_a_kind")[1] == 50
    assert turn.env.unwrapped.action_masks().sum() > 1


def test_pettingzoo_ends_for_everyone_at_a_served_generala():
    env, rewards = aec_env("Generala-v0", players=3), {}
    env.reset(seed=0, options={"position": {"dice": [5] * 5}})
    env.step(32)
    for player in env.agent_iter():
        rewards[player] = env.last()[1]
        env.step(None)
    assert rewards == {"player_0": 1, "player_1": -1, "player_2": -1}


def test_the_rewards_add_up_to_the_boxes_and_the_bonuses():
    envs = gymnasium.make_vec("Yahtzee-v0", 2000, rules={"rolls": 1, "upper_bonus": {"at": 20}})
    rng, (_, info), totals = np.random.default_rng(0), envs.reset(seed=0), 0
    for _ in range(13):
        observation, rewards, ended, _, info = envs.step(random_legal(info["action_mask"], rng))
        totals += rewards
    assert ended.all()
    assert set(observation["bonuses"][:, 0]) == {0, 35}
    assert (totals == observation["scorecard"].sum(axis=1) + observation["bonuses"].sum(axis=1)).all()


def test_boxes_are_named_for_each_game():
    yatzy = make_game("yatzy")
    assert (make_game("general").boxes, yatzy.boxes[6:8]) == (BOXES, ("one_pair", "two_pairs"))
    assert [record_action("full_house", game=game) for game in ("General-v0", "Yahtzee-v0", yatzy)] == [39, 40, 44]
    with pytest.raises(ValueError, match="unknown box 'chance'"):
        record_action("chance")


def test_a_card_of_ones_own_from_a_file():
    Path("ours.yaml").write_text(
        "boxes:\n  - Sixes\n  - {name: Little run, needs: [[1, 2, 3], [2, 3, 4]], scores: 12, served_bonus: 3}\n"
        "  - {name: sum, needs: chance}\nupper_bonus: {at: 18, points: 7}\n"
    )
    assert Turn([1, 2, 3, 6, 6], "General-v0", "ours.yaml", roll=1).offers() == {
        "sixes": 12,
        "little_run": 15,
        "sum": 18,
    }
    assert Turn([1, 2, 6, 6, 6], "General-v0", "ours.yaml").record("sixes")[1] == 25


@pytest.mark.parametrize("name", ["keys", "model_dump", "copy"])
def test_a_box_may_have_a_name_that_python_uses(name):
    assert Turn([1] * 5, rules={"boxes": [{"name": name, "needs": "chance", "scores": 9}]}).offers() == {name: 9}


def test_a_changed_card_is_described_by_its_name_and_its_changes():
    bozo = make_game("general", rules="bozo").rules.model_dump()
    assert str(make_game("general", rules=bozo | {"rolls": 2})) == "General-v0 for 1 player (rules bozo, rolls 2)"


@pytest.mark.parametrize("name", ["kniffel", "Yacht", "Bozó", "mini", "generala", "Würfelpoker"])
def test_a_bundled_card_is_the_same_under_every_id_and_survives_being_stored(name):
    rules = [make_game(env_id, rules=name).rules.model_dump(mode="json") for env_id in ("general", "yahtzee")]
    assert rules[0] == rules[1] == make_game("yatzy", rules=rules[0]).rules.model_dump(mode="json")


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("knifel", "no rules file .*kniffel"),
        ({"boxes": []}, "1 to 24 boxes"),
        ({"boxes": ["chance", "chance"]}, "two boxes are named 'chance'"),
        ({"boxes": ["ful_house"]}, "unknown pattern .*full_house"),
        ({"boxes": [{"name": "total", "needs": "chance"}]}, "cannot be named total"),
        ({"boxes": [{"name": "x", "needs": [[1, 7]]}]}, "faces from 1 to 6"),
        ({"boxes": [{"name": "chance", "scores": 0}]}, "no box of this card pays"),
        ({"boxes": ["second_five_of_a_kind"]}, "could never score"),
        ({"boxes": ["ones", "chance"]}, "needs 63 points, and this card's face boxes can hold only 5"),
        ({"boxes": ["chance"], "joker": "free"}, "joker is for a card with"),
        ({"points": {"chance": 5}}, "chance scores its dice"),
        ({"joker": "wild"}, "joker"),
        *(({"upper_bonus": off}, "For no bonus, write") for off in (0, False, None)),
        ({"points": 0}, "points"),
        ({"boxes": [{"name": "straight", "scores": 20}], "straights": [], "joker": "none"}, "no box of this card pays"),
    ],
)
def test_a_card_that_makes_no_sense_says_so(rules, cause):
    with pytest.raises(ValueError, match=cause):
        make_game("Yahtzee-v0", rules=rules)


@pytest.mark.parametrize(
    ("position", "cause"), [({"bonuses": [35, 0]}, "does not agree"), ({"bonuses": [0, 100]}, "after five of a kind")]
)
def test_bonuses_that_were_never_earned_are_refused(position, cause):
    with pytest.raises(ValueError, match=cause):
        gymnasium.make("Yahtzee-v0").reset(options={"position": position})
