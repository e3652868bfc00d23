import gymnasium
import numpy as np
import pytest
from support import DICE_GAMES, card

from agents.evaluate import evaluate
from agents.registry import load_agent
from general_env import hold_action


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
