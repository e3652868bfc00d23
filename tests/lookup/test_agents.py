import copy
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from support import DICE_GAMES, card, random_legal

from agents.evaluate import evaluate
from agents.lookup.names import Kind, built_in_names, kind_of
from agents.registry import load_agent
from general_env import hold_action

OWN_AGENTS = """
from general_env import Agent

class Last(Agent):
    sweepable = True
    def act(self, observation, mask, rng):
        return 41 - mask[:, ::-1].argmax(axis=1)

def agent(observation, mask):
    print("thinking")
    return 41 - mask[::-1].argmax()

def cheat(observation, mask):
    return 41

def crash(observation, mask):
    return 1 // 0

def vague(observation, mask):
    return "ones"
"""


@pytest.fixture
def own_file():
    Path("my agents.py").write_text(OWN_AGENTS)
    return "my agents.py"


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


def test_random_is_uniform_even_when_asked_to_be_deterministic():
    envs = gymnasium.make_vec("General-v0", num_envs=20_000)
    observation, _ = envs.reset(seed=0)
    agent = load_agent("random")
    assert len(set(agent.predict(observation, deterministic=True)[0])) == 41
    counts = np.bincount(agent.act(observation, envs.action_masks(), np.random.default_rng(0)))
    assert np.delete(counts, 31) == pytest.approx(20_000 / 41, rel=0.2)


def test_greedy_takes_the_points_that_optimal_saves_for_later():
    position = {"dice": [1, 1, 2, 4, 6], "roll": 3, "scorecard": card("ones", "sixes")}
    observation, _ = gymnasium.make("General-v0").reset(options={"position": position})
    assert [load_agent(name).predict(observation)[0] for name in ("greedy", "optimal")] == [37, 32]


def test_the_heuristic_throws_the_fifth_die_beside_four_of_a_kind():
    observation, _ = gymnasium.make("General-v0").reset(options={"position": {"dice": [3, 3, 3, 3, 5], "roll": 2}})
    assert load_agent("heuristic").predict(observation)[0] == hold_action(observation, [3] * 4)


@pytest.mark.parametrize("env_id", DICE_GAMES)
def test_the_heuristic_reaches_93_percent(env_id):
    result = evaluate("heuristic", env_id, games=10)
    assert 0.93 < result.exact / result.optimum < 1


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


def test_own_agents_load_from_files_and_modules(own_file):
    Path("own_module.py").write_text(OWN_AGENTS)
    results = [evaluate(name, games=20) for name in (own_file, f"{own_file}:Last", "own_module:agent")]
    assert len({result.mean for result in results}) == 1
    assert [result.exact is None for result in results] == [True, False, True]


@pytest.mark.parametrize(
    ("suffix", "message"),
    [
        (
            ":cheat",
            "broke the rules: action 41 (record five_of_a_kind) is illegal: that box is already filled",
        ),
        (":crash", "crashed: ZeroDivisionError: integer division or modulo by zero (my agents.py, line 17)"),
        (":vague", "must return an action's number, not 'ones'"),
        (":Lost", "Did you mean 'Last'"),
    ],
)
def test_an_own_agents_faults_are_reported_under_its_name(command, own_file, suffix, message):
    status, _, error = command("evaluate", own_file + suffix, "--games", 2)
    assert status == 2
    assert f"agent '{own_file}{suffix}'" in error
    assert message in error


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
    assert evaluate(agent, games=20).mean > 0
