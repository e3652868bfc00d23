import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from support import card, python, random_legal

from general_env import make_game
from general_env.observations import observation_at

FORMS = ["dict", "flat", "features"]


@pytest.mark.parametrize(
    "keywords", [{}, {"players": 2}, {"players": 2, "opponent": "self"}, {"exploring_starts": 0.5}]
)
@pytest.mark.parametrize("observation", FORMS)
def test_single_and_vector_envs_agree(observation, keywords):
    env = gymnasium.make("General-v0", observation=observation, **keywords)
    envs = gymnasium.make_vec("General-v0", num_envs=1, observation=observation, autoreset_mode="SameStep", **keywords)
    rng, (one, info), (batch, infos) = np.random.default_rng(0), env.reset(seed=5), envs.reset(seed=5)
    endings = 0
    for _ in range(100):
        assert data_equivalence(one, observation_at(batch, 0))
        assert all(np.array_equal(value, infos[key][0]) for key, value in info.items())
        action = random_legal(info["action_mask"], rng)
        one, reward, over, _, info = env.step(action)
        batch, rewards, ended, _, infos = envs.step([action])
        assert (reward, over) == (rewards[0], ended[0])
        if over:
            assert data_equivalence(one, infos["final_obs"][0])
            assert np.array_equal(info["action_mask"], infos["final_info"]["action_mask"][0])
            one, info = env.reset()
            endings += 1
    assert endings


def test_rewards_add_up_to_the_card_and_the_step_after_an_ending_is_ignored():
    envs, rng = gymnasium.make_vec("Wuerfelpoker-v0", num_envs=50, strict=True), np.random.default_rng(0)
    assert envs.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    (_, info), ended, totals, games = envs.reset(seed=0), np.zeros(50, bool), np.zeros(50), 0
    for _ in range(100):
        before = ended
        observation, rewards, ended, _, info = envs.step(np.where(before, 99, random_legal(info["action_mask"], rng)))
        assert envs.observation_space.contains(observation)
        assert (observation["scorecard"][before] == -1).all()
        assert not (rewards[before].any() or ended[before].any())
        totals = np.where(before, 0, totals + rewards)
        assert np.array_equal(totals[ended], observation["scorecard"][ended].sum(axis=1))
        assert (info["action_mask"][ended] == np.eye(42)[0]).all()
        games += ended.sum()
    assert games > 100


def test_an_illegal_action_forfeits_with_one_warning():
    env = gymnasium.make("General-v0")
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="throws nothing.*action_mask"):
        _, reward, over, _, info = env.step(31)
    assert (reward, over, info["illegal_action"]) == (0, True, True)
    assert np.flatnonzero(env.unwrapped.action_masks()).tolist() == [0]
    assert not env.reset()[1]["illegal_action"]
    with warnings.catch_warnings(action="error"):
        assert env.step(31)[2]


def test_strict_says_why_and_changes_nothing():
    envs = gymnasium.make_vec("General-v0", num_envs=2, strict=True)
    envs.reset(seed=0, options={"position": {"scorecard": card("twos")}})
    untouched = copy.deepcopy(envs)
    for _ in range(2):
        with pytest.raises(
            ValueError, match=r"in game 1, action 32 \(record ones\) is illegal: that box is already filled"
        ):
            envs.step([0, 32])
    assert data_equivalence(envs.step([0, 3]), untouched.step([0, 3]))


@pytest.mark.parametrize("action", [42, -1, 1.5, "3", None, [1, 2], np.int64(300), 2**70, True])
def test_an_action_outside_the_space_is_an_error(action):
    env = gymnasium.make("General-v0")
    env.reset()
    with pytest.raises(ValueError, match=r"from 0 to 41|one action"):
        env.step(action)


@pytest.mark.parametrize("action", [33, np.uint8(33), np.array(33), np.array([33], np.int16)])
def test_actions_come_in_any_integer_type(action):
    env = gymnasium.make("General-v0")
    env.reset(options={"position": {"dice": [2, 2, 2, 1, 6]}})
    assert env.step(action)[1] == 6


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("observation", FORMS)
def test_a_copy_in_mid_game_plays_on_alike(clone, observation):
    env = gymnasium.make("General-v0", players=2, opponent="heuristic", observation=observation)
    env.reset(seed=1)
    env.step(32)
    twin = clone(env)
    for action in (3, 33, 0, 34):
        assert data_equivalence(env.step(action), twin.step(action))


@pytest.mark.parametrize("make", [gymnasium.make, lambda env_id: gymnasium.make_vec(env_id, num_envs=3)])
def test_calls_share_no_memory(make):
    env = make("General-v0")
    observation, info = env.reset(seed=0)
    arrays = [*observation.values(), *info.values(), env.unwrapped.action_masks()]
    observation, *middle, info = env.step(np.zeros(env.action_space.shape, int))
    arrays += [*observation.values(), *middle, *info.values(), env.unwrapped.action_masks()]
    arrays = [array for array in arrays if isinstance(array, np.ndarray)]
    assert not any(np.shares_memory(a, b) for index, a in enumerate(arrays) for b in arrays[:index])


def test_a_position_takes_dice_in_any_order_with_their_locks():
    env = gymnasium.make("General-v0")
    observation, _ = env.reset(options={"position": {"dice": [6, 2, 1, 2, 5], "roll": 2, "locked": [1, 0, 0, 1, 0]}})
    assert {key: values.tolist() for key, values in observation.items()} == {
        "dice": [1, 2, 2, 5, 6],
        "roll": [2],
        "locked": [0, 1, 0, 0, 1],
        "scorecard": [-1] * 10,
    }
    assert data_equivalence(env.reset(options={"position": observation})[0], observation)


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ({"dice": [1, 2, 3, 4, 7]}, "from 1 to 6, not 7"),
        ({"dice": [1, 2, 3]}, r"shape \(5,\)"),
        ({"dice": [1.5, 2, 3, 4, 5]}, "whole numbers"),
        ({"dice": [[1, 2, 3, 4, 5]] * 2}, "one position"),
        ({"dices": [1, 2, 3, 4, 5]}, "Did you mean 'dice'"),
        ({"roll": 4}, "from 1 to 3"),
        ({"dice": [1] * 5, "locked": [1, 0, 0, 0, 0]}, "first throw"),
        ({"dice": [1] * 5, "locked": [1] * 5, "roll": 2}, "at most four"),
        ({"scorecard": card()}, "no open box"),
        ({"scorecard": card("ones", twos=3)}, "twos holds 0, 2, 4, 6, 8, 10"),
        ({"scorecard": card("ones", straight=30)}, "straight holds 0, 20, 25"),
    ],
)
def test_an_impossible_position_is_refused(position, message):
    with pytest.raises(ValueError, match=message):
        gymnasium.make("General-v0").reset(options={"position": position})


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"observation": "feature"}, "Did you mean 'features'"),
        ({"players": 9}, "from 1 to 8"),
        ({"opponent": "greedy"}, "needs a seat"),
        ({"players": 2, "opponent": "gredy"}, "Did you mean 'greedy'"),
        ({"players": 2, "seat": 2}, "from 0 to 1"),
        ({"exploring_starts": 1.5}, "from 0 to 1"),
        ({"autoreset_mode": "never"}, "NEXT_STEP, SAME_STEP, DISABLED"),
        ({"num_envs": 10**12}, "GB of memory"),
    ],
)
def test_bad_keywords_are_refused(keywords, message):
    with pytest.raises(ValueError, match=message):
        gymnasium.make_vec("General-v0", **keywords)


def test_exploring_starts_are_that_share_of_possible_later_positions():
    envs = gymnasium.make_vec("General-v0", num_envs=4000, players=1, exploring_starts=0.5)
    observation, _ = envs.reset(seed=0)
    assert (observation["scorecard"] >= 0).any(axis=1).mean() == pytest.approx(0.5 * 0.9, abs=0.03)
    envs.reset(options={"position": observation})
    assert not envs.step(np.zeros(4000, int))[1].any()


def test_flat_loses_nothing():
    game, rng = make_game("General-v0", players=2), np.random.default_rng(0)
    state = game.training_starts(500, rng)
    game.step(state, rng.integers(31, size=500), rng)
    view = game.view(state, game.seat(state))
    dice, roll, locked, cards = np.split(game.flat(view), [30, 36, 41], axis=1)
    is_open, points = np.split(cards.reshape(500, 2, 20), 2, axis=2)
    cards = np.round(100 * points) - is_open
    assert np.array_equal(dice.reshape(500, 5, 6).argmax(axis=2) + 1, view["dice"])
    assert np.array_equal(roll.argmax(axis=1) + 1, view["roll"][:, 0])
    assert np.array_equal(locked, view["locked"])
    assert np.array_equal(cards[:, 0], view["scorecard"])
    assert np.array_equal(cards[:, 1:], view["opponents"])


def test_each_render_mode_shows_the_position(capsys):
    def shown(mode, dice):
        env = gymnasium.make("Wuerfelpoker-v0", render_mode=mode)
        env.reset(options={"position": {"dice": dice, "roll": 2, "locked": [1, 0, 0, 0, 0]}})
        return env.render()

    text = shown("ansi", [6, 2, 2, 2, 6])
    assert "Dice: 10 10 10 [A] A" in text
    assert ["Full", "house", "(30)"] in [line.split() for line in text.splitlines()]
    assert shown("human", [6, 2, 2, 2, 6]) is None
    assert text in capsys.readouterr().out
    picture, other = shown("rgb_array", [6, 2, 2, 2, 6]), shown("rgb_array", [1, 2, 3, 4, 5])
    assert (picture.shape, picture.dtype) == ((400, 640, 3), np.uint8)
    assert (picture != other).any()


def test_envs_solvers_and_baselines_import_no_torch():
    code = """
import sys, gymnasium, general_env
gymnasium.make("General-v0").reset()
before = set(sys.modules)
import agents.evaluate, agents.solve
assert agents.__name__ not in before
gymnasium.make("General-v0", players=2, opponent="optimal").reset()
agents.evaluate.evaluate("random", games=2)
assert "torch" not in sys.modules
"""
    result = python("-c", code)
    assert result.returncode == 0, result.stderr
