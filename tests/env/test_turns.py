"""The compiled loop of an env's step plays the very games that the same loop plays as Python."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

from agents.registry import load_agent
from general_env import Agent
from general_env.agent import RandomAgent, compiled_moves_of
from general_env.compiling import compiled
from general_env.draws import integer_below, raw_bits, source_of


class Uncompiled(Agent):
    def __init__(self, agent):
        super().__init__(agent.game)
        self.act = agent.act

    def act(self, observation, mask, rng): ...


def transcript(envs, steps=150):
    rng, (_, info) = np.random.default_rng(0), envs.reset(seed=1)
    for _ in range(steps):
        actions = (rng.random(info["action_mask"].shape) * info["action_mask"]).argmax(axis=1)
        observation, rewards, terminated, _, info = envs.step(actions)
        yield observation, rewards, terminated, info


@pytest.mark.parametrize(
    ("env_id", "name", "game"),
    [
        ("Generala-v0", "random", {"players": 3}),
        ("Yahtzee-v0", "heuristic", {"players": 2}),
        ("Conquest-v1", "heuristic", {"players": 4}),
        ("Orders-v0", "heuristic", {}),
    ],
)
@pytest.mark.parametrize("others", [[], ["self"]])
def test_a_compiled_opponent_plays_as_it_does_when_it_is_asked(env_id, name, game, others):
    agent = load_agent(name, env_id, **game)
    quick, plain = (
        gymnasium.make_vec(env_id, 5, opponent=[one, *others], **game) for one in (agent, Uncompiled(agent))
    )
    assert quick.matches._turns.fills_mask and not plain.matches._turns.fills_mask
    np.testing.assert_equal(list(transcript(quick)), list(transcript(plain)))


def test_a_subclass_that_acts_otherwise_is_asked():
    class Timid(RandomAgent):
        def act(self, observation, mask, rng):
            return mask.argmax(axis=1)

    game = load_agent("random").game
    assert compiled_moves_of(RandomAgent(game)) and not compiled_moves_of(Timid(game))


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_of_an_env_throws_its_own_dice(copied):
    env = gymnasium.make("General-v0", players=2)
    env.reset(seed=0)
    twin = copied(env)
    np.testing.assert_equal(twin.step(0), env.step(0))


@compiled
def draw_both(source, counts, out):
    for index, count in enumerate(counts):
        out[index, 0] = integer_below(source, count)
        out[index, 1] = raw_bits(source)


@pytest.mark.parametrize("bits", [np.random.PCG64, np.random.MT19937, np.random.Philox])
def test_compiled_draws_are_numpys(bits):
    ours, numpys = (np.random.Generator(bits(0)) for _ in range(2))
    counts = np.tile([1, 2, 6, 37, 2**31 + 1, 2**32 - 1], 50)
    draw_both(source_of(ours), counts, drawn := np.zeros((len(counts), 2), np.uint64))
    assert drawn.tolist() == [[numpys.integers(count), numpys.bit_generator.random_raw()] for count in counts]
