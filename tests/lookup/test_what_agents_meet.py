"""Other maps, and tensors."""

import gymnasium
import numpy as np
import pytest
import torch

from agents.evaluate import evaluate
from agents.registry import load_agent
from general_env import Agent


@pytest.mark.parametrize(
    "meet",
    [
        lambda agent: gymnasium.make("Conquest-v0", opponent=agent),
        lambda agent: agent.predict(gymnasium.make("Conquest-v0").reset(seed=0)[0]),
        lambda agent: evaluate(agent, rules={"map": "world"}),
    ],
    ids=["opponent", "predict", "evaluate"],
)
def test_an_agent_on_another_map_names_both_and_the_rules_to_pass(meet):
    agent = load_agent("selfplay", "Conquest-v0")
    assert agent.game.variant == "isles"
    with pytest.raises(ValueError, match=r"map world.*rules=\{'map': 'isles'\}"):
        meet(agent)


class LastLegal(Agent):
    def act(self, observation, mask, rng):
        return (torch.tensor(mask) * torch.arange(1, 43)).argmax(dim=1)


def test_agents_may_answer_with_tensors():
    expected = evaluate(lambda observation, mask: np.flatnonzero(mask)[-1], games=5).mean
    assert evaluate(LastLegal, games=5).mean == expected
    assert evaluate(lambda observation, mask: torch.tensor(mask).nonzero()[-1, 0], games=5).mean == expected


def test_predict_takes_tensors():
    observation, _ = gymnasium.make_vec("General-v0", num_envs=3).reset(seed=0)
    tensors = {key: torch.tensor(values).float().requires_grad_() for key, values in observation.items()}
    actions, _ = load_agent(LastLegal).predict(tensors, action_masks=torch.eye(42, dtype=torch.bool)[[32, 34, 36]])
    assert actions.tolist() == [32, 34, 36]
