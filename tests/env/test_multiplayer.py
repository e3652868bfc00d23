import copy
import pickle

import gymnasium
import numpy as np
import pytest
from support import card, random_legal

from general_env import Agent, aec_env, make_game

LAST_MOVE = {"dice": [6, 6, 1, 2, 3], "scorecard": card("sixes")}  # Worth 12.


@pytest.mark.parametrize(("totals", "rewards"), [((6, 0), [-1, -1, 1]), ((12, 6), [0, -1, 0]), ((18, 12), [1, -1, -1])])
def test_each_seat_gets_its_own_result(totals, rewards):
    env = aec_env("General-v0", players=3)
    env.reset(options={"position": LAST_MOVE | {"opponents": [card(sixes=total) for total in totals]}})
    assert env.agent_selection == "player_2"
    assert not env.observe("player_0")["action_mask"].any()
    env = pickle.loads(pickle.dumps(copy.deepcopy(env)))
    env.step(37)
    seen = {}
    for agent in env.agent_iter():
        seen[agent] = env.last()[1]
        env.step(None)
    assert [seen[f"player_{seat}"] for seat in range(3)] == rewards


def test_a_forfeit_is_a_win_for_the_others():
    env = aec_env("General-v0", players=3)
    env.reset(seed=0)
    env.step(32)
    with pytest.warns(UserWarning, match="forfeits"):
        env.step(31)
    assert list(env.rewards.values()) == [1, -1, 1]
    assert [info["illegal_action"] for info in env.infos.values()] == [False, True, False]


def test_opponents_are_listed_from_the_next_to_move_and_seats_are_drawn_evenly():
    envs = gymnasium.make_vec("General-v0", num_envs=2000, players=4)
    observation, info = envs.reset(seed=0)
    assert np.bincount(info["seat"]) == pytest.approx(500, rel=0.15)
    has_moved = (observation["opponents"] >= 0).sum(axis=2)
    assert np.array_equal(has_moved, np.arange(1, 4) + info["seat"][:, None] >= 4)
    assert gymnasium.make("General-v0", players=4, seat=3).reset()[1]["seat"] == 3


@pytest.mark.parametrize("opponent", ["optimal", "self"])
def test_the_reward_is_the_result_at_the_end(opponent):
    envs, rng = gymnasium.make_vec("General-v0", num_envs=100, players=2, opponent=opponent), np.random.default_rng(0)
    (_, info), games = envs.reset(seed=0), 0
    for _ in range(70):
        before = info["seat"]
        observation, rewards, ended, _, info = envs.step(random_legal(info["action_mask"], rng))
        lead = observation["scorecard"].sum(axis=1) - observation["opponents"].sum(axis=(1, 2))
        assert np.array_equal(rewards, np.sign(lead) * ended)
        assert np.array_equal(info["seat"][ended], before[ended])
        games += ended.sum()
    assert games >= 100


def test_in_self_play_the_view_turns_with_the_seat():
    env = gymnasium.make("General-v0", players=2, opponent="self")
    env.reset(options={"position": {"dice": [1, 1, 1, 2, 3]}})
    observation, *_, info = env.step(32)
    assert (info["seat"], observation["scorecard"][0], observation["opponents"][0, 0]) == (1, -1, 3)


def test_an_opponents_draws_leave_the_dice_alone():
    class First(Agent):
        draws = 0

        def act(self, observation, mask, rng):
            rng.random(self.draws)
            return mask.argmax(axis=1)

    dice = []
    for First.draws in (0, 5):
        env = gymnasium.make("General-v0", players=2, seat=1, opponent=First(make_game("General-v0", players=2)))
        dice.append(env.reset(seed=3)[0]["dice"].tolist())
    assert dice[0] == dice[1]


def test_a_game_that_ends_before_the_learners_move_is_dealt_again():
    envs = gymnasium.make_vec("General-v0", num_envs=1000, players=3, seat=0, exploring_starts=1)
    assert (envs.reset(seed=0)[0]["scorecard"] == -1).any(axis=1).all()


def test_cards_out_of_step_are_impossible():
    with pytest.raises(ValueError, match="as many open boxes as the mover"):
        gymnasium.make("General-v0", players=2).reset(options={"position": LAST_MOVE})
