"""Trained networks as agents: ours, and stock ones."""

import gymnasium
import numpy as np
import pytest
from support import tiny_config

import general_env
from agents.evaluate import evaluate
from agents.registry import load_agent
from agents.train import train
from general_env.errors import UserError


def test_a_one_player_agent_takes_any_seat(trained_run):
    alone = evaluate(trained_run, games=3)
    assert evaluate(trained_run, players=3, games=3).exact == alone.exact > 0
    env = gymnasium.make("General-v0", rules={"rolls": 2}, players=5, opponent=load_agent(trained_run), seat=4)
    observation, info = env.reset(seed=0)
    assert (observation["opponents"] >= 0).sum() == 4
    for agent in (load_agent(trained_run), load_agent(trained_run, players=5)):
        assert info["action_mask"][agent.predict(observation)[0]]
    assert agent.game.players == 5
    with pytest.raises(ValueError, match="under other rules"):
        gymnasium.make("General-v0", players=2, opponent=load_agent(trained_run))


def test_a_network_refuses_a_map_whose_places_are_numbered_otherwise():
    own = general_env.make_game("orders").map.model_dump()
    folder = train(tiny_config(env={"id": "orders", "rules": {"map": own, "rounds": 1}}, total_steps=128))
    with pytest.raises(UserError, match="cannot read the observations"):
        load_agent(folder, rules={"map": own | {"areas": dict(reversed(own["areas"].items()))}})


@pytest.mark.filterwarnings("ignore:.*forfeits")
@pytest.mark.parametrize(("algorithm", "observation"), [("PPO", "dict"), ("MaskablePPO", "flat"), ("DQN", "features")])
def test_stock_algorithms_train_on_the_env_and_their_models_load(algorithm, observation):
    import sb3_contrib
    import stable_baselines3
    import torch

    build = getattr(stable_baselines3, algorithm, None) or sb3_contrib.MaskablePPO
    env = gymnasium.make("general_env:General-v0", observation=observation)
    size = {"buffer_size": 200} if algorithm == "DQN" else {"n_steps": 128, "n_epochs": 1}
    build("MultiInputPolicy" if observation == "dict" else "MlpPolicy", env, seed=0, **size).learn(128).save(
        "model.zip"
    )
    before = torch.get_rng_state()
    agent = load_agent("sb3:model.zip")
    assert torch.equal(torch.get_rng_state(), before)
    assert isinstance(agent.model, build)
    (views, info), (seen, _) = (
        gymnasium.make_vec("General-v0", num_envs=50, observation=form).reset(seed=0) for form in ("dict", observation)
    )
    wanted = build.load("model.zip", device="cpu").predict(seen, deterministic=True)[0]
    legal = info["action_mask"][np.arange(50), wanted].astype(bool)
    assert legal.any() and np.array_equal(agent.predict(views)[0][legal], wanted[legal])
    assert evaluate(agent, games=20).games == 20  # An illegal move would raise.
