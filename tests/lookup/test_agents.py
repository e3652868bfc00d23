import copy

import gymnasium
import numpy as np
import pytest
from support import DICE_GAMES, random_legal

from agents.lookup.names import Kind, built_in_names, kind_of
from agents.registry import load_agent


@pytest.mark.parametrize(
    ("env_id", "name"),
    [(e, n) for e in DICE_GAMES for n in built_in_names(e) if n not in ("selfplay", "optimal-duel")],
)
def test_built_in_agents_predict_legal_moves_for_any_batch(env_id, name):
    agent, rng = load_agent(name, env_id), np.random.default_rng(0)
    envs = gymnasium.make_vec(env_id, num_envs=64, exploring_starts=1)
    observation, info = envs.reset(seed=0)
    for _ in range(12):  # Some of the games have finished by then.
        mask = info["action_mask"]
        narrow = {key: values.astype(np.int16) for key, values in observation.items()}
        for actions, _ in (
            agent.predict(narrow, deterministic=True),
            agent.predict(observation, action_masks=mask),
        ):
            assert mask[np.arange(64), actions].all()
        action, _ = agent.predict({key: values[0].tolist() for key, values in observation.items()})
        assert action.shape == ()
        assert mask[0, action]
        observation, *_, info = envs.step(random_legal(mask, rng))
    assert agent.predict({key: values[:0] for key, values in observation.items()})[0].shape == (0,)
    assert copy.deepcopy(agent) is agent


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dice": [9, 1, 1, 1, 1]}, "from 1 to 6"),
        ({"dice": [2, 1, 1, 1, 1]}, "ascending"),
        ({"roll": [6]}, "from 1 to 3"),
    ],
)
def test_predict_checks_its_observation(change, message):
    observation, _ = gymnasium.make("General-v0").reset()
    with pytest.raises(ValueError, match=message):
        load_agent("optimal").predict(observation | change)


@pytest.mark.filterwarnings("ignore:.*Monitor")
def test_stable_baselines_evaluates_our_agents():
    from stable_baselines3.common.evaluation import evaluate_policy

    env = gymnasium.make("General-v0", strict=True)
    env.reset(seed=0)
    assert evaluate_policy(load_agent("optimal"), env, n_eval_episodes=30)[0] > 140


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Optimal", Kind.BUILT_IN),
        ("./optimal", Kind.RUN_FOLDER),
        (r"C:\runs\best", Kind.RUN_FOLDER),
        ("C:best", Kind.RUN_FOLDER),
        (r"C:\class\ada.py:Agent", Kind.PYTHON_FILE),
        ("club.players:ada", Kind.MODULE),
        ("sb3:model.zip", Kind.SB3_MODEL),
    ],
)
def test_names_are_told_apart(name, kind):
    assert kind_of(name) is kind
