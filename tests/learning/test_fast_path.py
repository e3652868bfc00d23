"""The fast path is held to the plain one: the same moves, losses and gradients."""

import contextlib
import copy

import numpy as np
import pytest
import torch
from stable_baselines3.common.callbacks import BaseCallback
from support import learner_for, tiny_config

from agents.learning.fast.floats import exp

SETTINGS = {
    "alone": {},
    "self-play": {"env": {"opponent": "self"}},
    "three seats": {"env": {"opponent": "self", "players": 3}},
    "no groups or LayerNorm": {
        "env": {"observation": "flat"},
        "network": {"width": 19, "depth": 2, "layer_norm": False},
    },
}
ALGORITHMS = {"ppo": {"batch_size": 50, "log_barrier": 0.3, "clip_range": 0.1}, "dqn": {"batch_size": 50, "gamma": 0.9}}


def scrambled_learner(algo, name):
    """It has played a little, and its weights have since moved far enough for PPO to clip."""
    changes = {"network": {"width": 24, "depth": 3}, algo: ALGORITHMS[algo]} | copy.deepcopy(SETTINGS[name])
    learner = learner_for(tiny_config(algo, precision="float32", **changes))
    for _ in range(3):
        learner.advance()
    for parameter in learner.model.policy.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return learner


def update(model, fast):
    """The losses and the gradients of one seeded update, which is not applied."""
    gradients = []
    model.use_fast_path = fast
    model.descend = lambda: gradients.append(
        {name: weight.grad.clone() for name, weight in model.policy.named_parameters() if "target" not in name}
    )
    np.random.seed(0)
    model.train(*([2, 50] if hasattr(model, "q_net") else []))
    return dict(model.logger.name_to_value), gradients


@pytest.mark.parametrize(
    ("algo", "name", "bfloat16", "threads"),
    [
        *((algo, name, False, 1) for algo in ALGORITHMS for name in SETTINGS),
        *((algo, "alone", False, 3) for algo in ALGORITHMS),
        ("ppo", "alone", True, 1),
    ],
)
def test_both_paths_give_the_same_losses_and_gradients(algo, name, bfloat16, threads):
    model, tolerance = scrambled_learner(algo, name).model, 0.1 if bfloat16 else 1e-4
    model._threads = threads
    plain_losses, plain = update(model, fast=False)
    model.policy.zero_grad()
    with torch.autocast("cpu", torch.bfloat16) if bfloat16 else contextlib.nullcontext():
        losses, gradients = update(model, fast=True)
    assert 0 < plain_losses.get("train/clip_fraction", 0.5) < 1
    for tag in plain_losses.keys() - {"train/n_updates"}:
        assert losses[tag] == pytest.approx(plain_losses[tag], rel=tolerance, abs=tolerance / 10), tag
    assert len(gradients) == len(plain) > 1
    for found, wanted in zip(gradients, plain, strict=True):
        for weight in wanted:
            assert (found[weight] - wanted[weight]).norm() < tolerance * wanted[weight].norm(), weight


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_both_paths_play_the_same_moves(algo):
    buffers = []
    for fast in (True, False):
        learner = scrambled_learner(algo, "self-play")
        learner.model.use_fast_path = fast
        learner.advance()
        buffers.append(learner.model.rollout_buffer if algo == "ppo" else learner.model.replay_buffer)
    assert buffers[0].actions.tolist() == buffers[1].actions.tolist()
    for column in ("log_probs", "values", "advantages") if algo == "ppo" else ():
        assert getattr(buffers[0], column) == pytest.approx(getattr(buffers[1], column), abs=1e-4)


def test_exp_is_as_close_as_it_says():
    for x in np.linspace(-80, 80, 2001, dtype=np.float32):
        assert exp(x) == pytest.approx(np.exp(float(x)), rel=1e-5)


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_a_callback_sees_every_step_changes_nothing_and_can_stop_the_training(algo):

    class Spy(BaseCallback):
        def _on_training_start(self):
            self.events, self.endings = [], 0

        def _on_rollout_start(self):
            self.events.append("start")

        def _on_step(self):
            self.events.append("step")
            assert len(self.locals["actions"]) == len(self.locals["rewards"]) == len(self.locals["new_obs"]) == 32
            for done, info in zip(self.locals["dones"], self.locals["infos"], strict=True):
                assert done == ("terminal_observation" in info)
                self.endings += done
            return self.num_timesteps < 1000

        def _on_rollout_end(self):
            self.events.append("end")

    weights = []
    for callback in (None, spy := Spy()):
        model = learner_for(tiny_config(algo)).model.learn(640, callback)
        weights.append(torch.nn.utils.parameters_to_vector(model.policy.parameters()))
    assert torch.equal(*weights)
    assert spy.events == (["start", *["step"] * 4, "end"] * 5 if algo == "ppo" else ["start", "step", "end"] * 20)
    assert spy.endings > 10
    assert model.learn(5000, spy).num_timesteps == 1024


@pytest.mark.parametrize("fast", [True, False])
def test_frozen_weights_stay_as_they_are(fast):
    learner = learner_for(tiny_config(network={"width": 16, "depth": 3}))
    learner.model.use_fast_path, network = fast, learner.model.policy.network
    network.trunk[:2].requires_grad_(False)
    before = copy.deepcopy(network.state_dict())
    learner.advance()
    unchanged = [name for name, weight in network.state_dict().items() if torch.equal(weight, before[name])]
    assert unchanged == ["trunk.0.weight", "trunk.0.bias", "trunk.1.weight", "trunk.1.bias"]
