"""Training on a GPU. These tests run only where there is one."""

import copy

import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import CheckpointCallback
from support import ROOT, curve
from support.runs import own_config, summary_of, train_in_two_parts

from agents.evaluate import evaluate
from agents.plugins import LearningRule, register
from agents.system.user_code import run_file

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU"),
    pytest.mark.usefixtures("own_registry", "short_evaluations"),
]
MIX = {
    "id": "Conquest-v1",
    "rules": {"map": "generated-7-0", "max_turns": 2, "setup": "random"},
    "opponent": ["self", "past"],
    "past_steps": 128,
    "mix": [{"map": "generated-6..9-1..999", "players": 3}, {"map": "isles"}],
}
GRAPH = {"env": MIX, "network": {"kind": "graph", "width": 8}}


class QLearning(LearningRule):
    """As release 1.1's docs have it, with no word of a device. It keeps tensors on both."""

    def setup(self):
        self.target, self.on_cpu = copy.deepcopy(self.network), torch.zeros(1)

    def choose(self, outputs, masks):
        return torch.where(torch.rand(len(masks)) < 0.3, masks.float().multinomial(1)[:, 0], outputs.argmax(1))

    def update(self, rollout):
        kept, moved = getattr(self, "kept", (rollout, rollout.actions.cpu()))
        assert (kept.actions.is_cuda, moved.is_cpu, self.on_cpu.is_cpu) == (True, True, True)
        self.kept = rollout, rollout.actions.cpu()
        with torch.no_grad():
            best_next = self.target(rollout.next_observations, rollout.next_masks)[0].amax(1)
        taken = self.network(rollout.observations)[0].gather(1, rollout.actions[:, None])[:, 0]
        self.descend(((taken - rollout.rewards - rollout.follows * best_next) ** 2).mean())


CASES = {
    "ppo": ("ppo", {"env": {"opponent": "self", "players": 3}, "callbacks": "saves"}),
    "dqn": ("dqn", {"precision": "bfloat16", "callbacks": "saves"}),
    "graph": ("ppo", GRAPH | {"precision": "bfloat16"}),
    "graph dqn": ("dqn", GRAPH),
    "rule": ("q", {}),
    "planner": ("afterstates", {}),
    "policy": ("ppo", {"network": {"policy": "stock"}}),
    "stock class": ("stock", {"stock": {"n_steps": 4}}),
}


@pytest.mark.parametrize(("algo", "changes"), CASES.values(), ids=CASES)
def test_a_run_trains_and_resumes_there_and_its_agent_plays_on_the_cpu(algo, changes):
    run_file(ROOT / "examples/afterstates.py")
    register("algo", "q", QLearning)
    register("algo", "stock", MaskablePPO)
    register("policy", "stock", MaskableActorCriticPolicy)
    register("callback", "saves", lambda: CheckpointCallback(4, "saved"))
    run = train_in_two_parts(own_config(algo, device="cuda", **copy.deepcopy(changes)), 256)
    assert (summary_of(run)["device"], summary_of(run)["steps"]) == ("cuda", 512)
    assert [step for step, _ in curve(run, "train/loss")] == [128, 256, 384, 512]
    assert evaluate(run, games=6).games == 6
