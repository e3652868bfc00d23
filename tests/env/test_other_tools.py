"""The environments take what Gymnasium, PettingZoo, Stable-Baselines3 and TorchRL hand them."""

import re

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from pettingzoo.utils import BaseWrapper
from support import card

from agents.vec_env import make_vec_env
from general_env import aec_env, record_action

TWOS = {"position": {"dice": [2, 2, 2, 1, 6]}}


def boxes_filled(observation):
    return (observation["scorecard"] >= 0).sum(axis=-1).tolist()


@pytest.mark.parametrize("action", [torch.eye(42)[33].argmax(), torch.tensor([33]), torch.tensor([[33]])])
def test_an_action_may_be_a_tensor(action):
    env, aec = gymnasium.make("General-v0"), aec_env("General-v0")
    for each in (env, aec):
        each.reset(options=TWOS)
    aec.step(action)
    assert env.step(action)[1] == aec.last()[1] == 6


@pytest.mark.parametrize("action", [torch.tensor(33.0, requires_grad=True), torch.tensor([1, 2]), torch.tensor(42)])
def test_a_wrong_tensor_is_refused_like_a_wrong_number(action):
    env = gymnasium.make("General-v0")
    env.reset()
    with pytest.raises(ValueError, match=r"from 0 to 41|one action"):
        env.step(action)


@pytest.mark.parametrize("kind", ["single", "vector", "aec"])
def test_the_forfeit_warning_s_advice_gives_a_legal_action(kind):
    make = {"single": gymnasium.make, "vector": lambda name: gymnasium.make_vec(name, 3), "aec": aec_env}[kind]
    env = make("General-v0")
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeits") as caught:
        env.step([31] * 3 if kind == "vector" else 31)
    advice = re.search(r"(env[\w.()]+)?action_space[\w()]*\.sample\(.*?\]\)+", str(caught[0].message))[0]
    _, info = env.reset(options={"position": {"roll": 3, "scorecard": card("twos")}}) or (None, None)
    names = {"env": env, "envs": env, "action_space": env.action_space, "info": info, "agent": "player_0"}
    assert np.all(eval(advice, names) == record_action("twos"))


@pytest.mark.parametrize("mode", AutoresetMode)
def test_reset_mask_starts_those_games_alone(mode):
    envs = RecordEpisodeStatistics(gymnasium.make_vec("General-v0", 3, autoreset_mode=mode))
    envs.reset(seed=0)
    before = envs.step([32] * 3)[0]
    after, _ = envs.reset(options={"reset_mask": np.array([False, True, False])})
    assert boxes_filled(after) == envs.episode_lengths.tolist() == [1, 0, 1]
    assert np.array_equal(after["dice"][[0, 2]], before["dice"][[0, 2]])
    after, info = envs.reset(options=TWOS | {"reset_mask": np.array([False, False, True])})
    assert (boxes_filled(after), info["action_mask"][:, 32].tolist()) == ([1, 0, 0], [0, 1, 1])
    assert envs.step([33] * 3)[1][2] == 6


def test_a_reset_mask_must_fit_and_without_autoreset_an_ended_game_needs_one():
    envs = gymnasium.make_vec("General-v0", 2, autoreset_mode="Disabled")
    with pytest.raises(ResetNeeded, match="all games"):
        envs.reset(options={"reset_mask": [True, False]})
    envs.reset(options={"position": [None, {"scorecard": card("ones")}]})
    for wrong in ([True], [0, 1]):
        with pytest.raises(ValueError, match="True or False for each of 2 games"):
            envs.reset(options={"reset_mask": wrong})
    ended = envs.step([32, 32])[2]
    with pytest.raises(ResetNeeded, match="game 1 has ended"):
        envs.step([33, 33])
    envs.reset(options={"reset_mask": ended})
    assert boxes_filled(envs.step([33, 33])[0]) == [2, 1]


@pytest.mark.parametrize("limit", [3, 10, 11])
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_max_episode_steps_truncates_as_gymnasium_s_own_vector_env_does(mode, limit):
    def course(**keywords):
        """Always recording the first open box, so that nothing here depends on the dice."""
        envs, steps = gymnasium.make_vec("General-v0", 2, max_episode_steps=limit, **keywords), []
        _, info = envs.reset(seed=0)
        for _ in range(25):
            observation, _, terminated, truncated, info = envs.step(32 + info["action_mask"][:, 32:].argmax(axis=1))
            masks = [part["action_mask"].tolist() for part in (info, info.get("final_info")) if part]
            last = [boxes_filled(final) for final in info.get("final_obs", ())]
            steps.append((boxes_filled(observation), terminated.tolist(), truncated.tolist(), masks, last))
        return steps

    ours = course(autoreset_mode=mode)
    assert ours == course(vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode})
    assert ours[limit - 1][2] == [limit <= 10] * 2


def test_truncation_reaches_stable_baselines():
    envs = make_vec_env("General-v0", num_envs=2, observation="dict", max_episode_steps=2)
    envs.set_options([{}, {"position": {"scorecard": card("ones", "twos")}}])
    envs.reset()
    envs.step(np.array([32, 32]))
    observation, _, dones, infos = envs.step(np.array([33, 33]))
    assert (dones.tolist(), boxes_filled(observation)) == ([True, True], [0, 0])
    assert [info["TimeLimit.truncated"] for info in infos] == [True, False]
    assert [boxes_filled(info["terminal_observation"]) for info in infos] == [2, 10]
    assert [info["episode"]["l"] for info in infos] == [2, 2]


def test_set_options_gives_each_game_its_own():
    envs = make_vec_env("General-v0", num_envs=3, observation="dict")
    sixes = {"position": {"dice": [6] * 5, "roll": 3}}
    envs.set_options([TWOS, {}, sixes])
    observation = envs.reset()
    assert observation["dice"][[0, 2]].tolist() == [[1, 2, 2, 2, 6], [6] * 5]
    assert observation["roll"].ravel().tolist() == [1, 1, 3]
    assert envs.reset()["roll"].ravel().tolist() == [1, 1, 1]
    for for_all in (sixes, {"position": {"roll": [[3]] * 3}}):
        envs.set_options(for_all)
        assert envs.reset()["roll"].ravel().tolist() == [3, 3, 3]
    for wrong, message in (([TWOS, sixes], "each of 3 games, not 2"), ([{}, {}, {"positon": {}}], "mean 'position'")):
        envs.set_options(wrong)
        with pytest.raises(ValueError, match=message):
            envs.reset()


@pytest.mark.parametrize("everyone", [True, False])
def test_an_aec_game_ends_cleanly_after_a_wrapper_s_truncation(everyone):
    class OneMove(BaseWrapper):
        def step(self, action):
            super().step(action)
            if action is not None:
                self.truncations.update(dict.fromkeys(self.agents if everyone else [self.agent_selection], True))

    aec, truncated_agents = OneMove(aec_env("General-v0", players=3)), []
    aec.reset(seed=0)
    for agent in aec.agent_iter(10):
        _, _, terminated, truncated, _ = aec.last()
        assert not terminated
        truncated_agents += [agent] * truncated
        aec.step(None if truncated else 32)
    assert (sorted(truncated_agents), aec.agents) == (aec.possible_agents, [])


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
@pytest.mark.parametrize("observation", ["dict", "flat"])
def test_torchrl_plays_a_masked_game(observation):
    from torchrl.envs import PettingZooWrapper

    torch.manual_seed(0)
    aec = aec_env("General-v0", players=2, observation=observation, strict=True, mask_in_info=False)
    last = PettingZooWrapper(aec, use_mask=True, seed=0).rollout(100)[-1]["next"]
    assert last["terminated"].item()
    assert "action_mask" not in aec.infos["player_0"]
    assert sorted(last[agent, "reward"].item() for agent in aec.possible_agents) == [-1, 1]
