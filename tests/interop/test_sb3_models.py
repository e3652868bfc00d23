"""Other people's models as our agents, and ours in other people's tools."""

import base64
import itertools
import json
import pickle
import pickletools
import sys
import types
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from seeded_play import agents_moves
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


def test_our_models_learn_on_with_rewards_in_their_own_unit():
    (model := load_agent("ppo").model).save("a.zip")
    model = MaskablePPO.load("a.zip", env=make_vec_env("General-v0", num_envs=8), n_steps=40, learning_rate=1e-9)
    buffer = model.learn(1).rollout_buffer
    assert np.abs(buffer.advantages).mean() < 0.2 * np.abs(buffer.values).mean()


def test_our_dqns_model_learns_on_without_an_illegal_move_or_target(monkeypatch):
    (model := load_agent("dqn").model).save("a.zip")
    model = type(model).load("a.zip", env=make_vec_env("General-v0", num_envs=8, strict=True), batch_size=64)
    errors = []
    loss = torch.nn.functional.smooth_l1_loss
    monkeypatch.setattr(torch.nn.functional, "smooth_l1_loss", lambda *pair: errors.append(loss(*pair)) or errors[-1])
    model.lr_schedule = lambda _: 1e-9
    model.learn(400)
    assert max(errors[20:]) < 0.1


def test_a_zip_pickles_nothing_of_ours_but_classes_at_one_frozen_path():
    for name, classes in [
        ("ppo", {"ActorCriticPolicy", "ScalingRolloutBuffer"}),
        ("dqn", {"QPolicy", "ScalingReplayBuffer"}),
    ]:
        load_agent(name).model.save("a.zip")
        with zipfile.ZipFile("a.zip") as saved:
            entries = [it for it in json.loads(saved.read("data")).values() if isinstance(it, dict)]
        pickles = (base64.b64decode(entry[":serialized:"]) for entry in entries if ":serialized:" in entry)
        words = [word for data in pickles for _, word, _ in pickletools.genops(data) if isinstance(word, str)]
        ours = {pair for pair in itertools.pairwise(words) if pair[0].startswith(("agents", "general_env"))}
        assert ours == {("agents.interop.sb3.pickled", kind) for kind in classes}


def test_a_graph_networks_zip_plays_another_map_with_that_maps_borders():
    load_agent("selfplay", "Conquest-v1", rules={"map": "generated-12-1"}).model.save("a.zip")
    other = {"rules": {"map": "generated-12-2", "max_turns": 4}}
    zipped, shipped = (load_agent(name, "Conquest-v1", **other) for name in ("sb3:a.zip", "selfplay"))
    assert agents_moves(zipped) == agents_moves(shipped)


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


@pytest.mark.parametrize(
    ("form", "rescale"),
    [
        ("features", lambda seen: 2 * seen - 1),
        ("flat", lambda seen: seen / 2),
        ("flat", lambda seen: seen + 1),
        ("dict", lambda seen: {key: values - 2 for key, values in seen.items()}),
    ],
)
def test_a_model_that_saw_rescaled_whole_numbers_is_refused(form, rescale):
    env = gymnasium.make("General-v0", observation=form)
    trained(MaskablePPO, gymnasium.wrappers.TransformObservation(env, rescale, env.observation_space)).save("model")
    with pytest.raises(ValueError, match="rescaled observations"):
        load_agent("sb3:model.zip")
