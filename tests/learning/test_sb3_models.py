"""Other people's models as our agents, and ours in other people's tools."""

import json
import pickle
import sys
import types
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

from agents.registry import load_agent
from agents.vec_env import make_vec_env

pytestmark = pytest.mark.filterwarnings("ignore:.*forfeits", "ignore:.*torch.jit")
SMALL = {
    MaskablePPO: {"n_steps": 16, "n_epochs": 1},
    PPO: {"n_steps": 16, "n_epochs": 1},
    RecurrentPPO: {"n_steps": 16, "n_epochs": 1, "policy_kwargs": {"lstm_hidden_size": 4}},
    DQN: {"buffer_size": 200},
    QRDQN: {"buffer_size": 200, "policy_kwargs": {"n_quantiles": 5}},
}


def positions(form="features", seed=1):
    """Views with their vectors and masks."""
    (views, info), (vectors, _) = (
        gymnasium.make_vec("General-v0", num_envs=200, observation=kind, exploring_starts=1).reset(seed=seed)
        for kind in ("dict", form)
    )
    return views, vectors, info["action_mask"].astype(bool)


def trained(algorithm, envs, seed=0, **settings):
    policy = "MultiInputPolicy" if isinstance(envs.observation_space, gymnasium.spaces.Dict) else "MlpPolicy"
    policy = "MlpLstmPolicy" if algorithm is RecurrentPPO else policy
    return algorithm(policy, envs, seed=seed, **SMALL[algorithm], **settings).learn(128)


def assert_plays_as(name, model, vectors, views, mask):
    masks = {"action_masks": mask} if isinstance(model, MaskablePPO) else {}
    wanted = model.predict(vectors, deterministic=True, **masks)[0]
    legal = mask[np.arange(len(mask)), wanted]
    assert legal.sum() > 20
    assert load_agent(name).predict(views)[0][legal].tolist() == wanted[legal].tolist()


def eight_games(form="features"):
    return make_vec_env("General-v0", num_envs=8, observation=form)


@pytest.mark.parametrize(
    ("algorithm", "form", "statistics"),
    [(MaskablePPO, "features", "any name.pkl"), (PPO, "dict", "General-v0/vecnormalize.pkl"), (DQN, "flat", "m.pkl")],
)
def test_a_model_trained_under_vec_normalize_plays_as_in_training_or_is_refused(algorithm, form, statistics):
    model = trained(algorithm, envs := VecNormalize(eight_games(form)))
    model.save("m.zip")
    trained(algorithm, others := VecNormalize(eight_games(form)), seed=1)
    others.save("another run.pkl")
    with pytest.raises(ValueError, match=r"VecNormalize.*env\.save\('m\.pkl'\)"):
        load_agent("sb3:m.zip")
    Path(statistics).parent.mkdir(exist_ok=True)
    envs.save(statistics)
    views, vectors, mask = positions(form)
    assert_plays_as("sb3:m.zip", model, envs.normalize_obs(vectors), views, mask)


def test_a_model_without_its_last_observations_takes_only_statistics_of_its_own_name():
    model = trained(MaskablePPO, envs := VecNormalize(eight_games()))
    model.set_env(envs)
    model.save("m.zip")
    with pytest.raises(ValueError, match="VecNormalize"):
        load_agent("sb3:m.zip")
    envs.save("m.pkl")
    views, vectors, mask = positions()
    assert_plays_as("sb3:m.zip", model, envs.normalize_obs(vectors), views, mask)


def test_our_ppo_keeps_a_time_limit_and_bootstraps_past_it():
    (model := load_agent("ppo").model).save("a.zip")
    envs = make_vec_env("General-v0", num_envs=8, max_episode_steps=1)
    model = type(model).load("a.zip", env=envs).learn(8)
    assert {episode["l"] for episode in model.ep_info_buffer} == {1}
    assert model.rollout_buffer.returns.min() > 3  # The rest of the game, in units of 30 points.


def test_our_dqn_follows_train_freq_and_writes_its_log(capsys):
    (model := load_agent("dqn").model).save("a.zip")
    model = type(model).load("a.zip", env=eight_games(), train_freq=8, batch_size=8, verbose=1).learn(256)
    assert model._n_updates == 4
    assert "ep_rew_mean" in capsys.readouterr().out


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_normalised_rewards_alone_need_no_statistics(algorithm):
    (model := trained(algorithm, VecNormalize(eight_games(), norm_obs=False))).save("m")
    views, vectors, mask = positions()
    assert_plays_as("sb3:m", model, vectors, views, mask)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung").resolve(),)


def test_a_pickle_beside_a_model_is_never_run():
    trained(PPO, VecNormalize(eight_games())).save("m.zip")
    Path("m.pkl").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(ValueError, match="VecNormalize"):
        load_agent("sb3:m.zip")
    assert not Path("sprung").exists()


@pytest.mark.parametrize("algorithm", [PPO, QRDQN])
def test_a_model_plays_without_the_module_or_the_python_that_made_its_schedules(algorithm, monkeypatch):
    zoo = types.ModuleType("some_zoo")
    exec("def falling(remaining): return 1e-3 * remaining", vars(zoo))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "some_zoo", zoo)
        (model := trained(algorithm, eight_games(), learning_rate=zoo.falling)).save("zoo.zip")
    with zipfile.ZipFile("zoo.zip") as old, zipfile.ZipFile("m.zip", "w") as new:
        data = json.loads(old.read("data"))
        for key in data.keys() & {"clip_range", "exploration_schedule"}:
            data[key][":serialized:"] = "AAAA"  # As unreadable as another Python's bytecode.
        for name in old.namelist():
            new.writestr(name, json.dumps(data) if name == "data" else old.read(name))
    views, vectors, mask = positions()
    assert_plays_as("sb3:m.zip", model, vectors, views, mask)


def test_a_recurrent_model_is_refused_with_what_to_do():
    trained(RecurrentPPO, eight_games()).save("m.zip")
    with pytest.raises(ValueError, match=r"RecurrentActorCriticPolicy.*Write an agent of your own"):
        load_agent("sb3:m.zip")


@pytest.mark.parametrize(("name", "stock"), [("ppo", MaskablePPO), ("dqn", DQN)])
def test_our_models_save_load_and_learn(name, stock):
    agent, (views, vectors, mask) = load_agent(name), positions()
    agent.model.save("a.zip")
    assert_plays_as("sb3:a.zip", agent.model, vectors, views, mask)
    agent.model.policy.save("policy.pt")
    policy = type(agent.model.policy).load("policy.pt")
    assert (
        policy.predict(vectors, deterministic=True)[0].tolist()
        == agent.model.predict(vectors, deterministic=True)[0].tolist()
    )
    single = gymnasium.make("General-v0", observation="features")
    for algorithm, envs in ((stock, eight_games()), (type(agent.model), eight_games()), (type(agent.model), single)):
        model = algorithm.load("a.zip", env=envs, batch_size=8).learn(32)
        assert model.num_timesteps == 32
        assert any(
            (now != then).any() for now, then in zip(model.policy.parameters(), policy.parameters(), strict=True)
        )
    assert agent.model.learn(8).num_timesteps == 8


@pytest.mark.parametrize("name", ["ppo", "dqn"])
def test_a_traced_policy_plays_the_same_moves(name):
    class Moves(torch.nn.Module):
        def __init__(self, policy):
            super().__init__()
            self.policy = policy

        def forward(self, vectors):
            return self.policy(vectors, deterministic=True)

    moves, vectors = Moves(load_agent(name).model.policy), torch.tensor(positions()[1])
    traced = torch.jit.trace(moves, torch.tensor(positions(seed=2)[1][:7]))
    torch.testing.assert_close(traced(vectors), moves(vectors))
