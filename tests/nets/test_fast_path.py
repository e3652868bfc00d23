"""The kernels are held to plain torch: the same outputs, moves and gradients."""

import copy

import numpy as np
import pytest
import torch
from support import scramble, tiny_config, trainer_for

from agents.config.sections import NetworkConfig
from agents.nets import categorical
from agents.nets.fast.floats import exp
from agents.nets.mlp import MLP
from agents.nets.network import Compute
from experiments.speed.products import Products
from general_env import make_game

GROUPED = {"width": 24, "depth": 3, "group_actions": True, "scale_value": True}
PLAIN = {"width": 19, "depth": 2, "layer_norm": False}


def networks(settings=GROUPED, players=1, **compute):
    """A plain network, its fast twin, and 50 observations with their masks."""
    torch.manual_seed(0)
    game = make_game("general", players=players)
    state = game.training_starts(50, np.random.default_rng(0))
    view = game.view(state, game.seat(state))
    observations = torch.tensor(game.features(view))
    plain = scramble(MLP(observations.shape[1], game, NetworkConfig(**settings), players), 0.2)
    fast = copy.deepcopy(plain)
    plain.compute, fast.compute = Compute(fast=False), Compute(**compute)
    return plain, fast, observations, torch.tensor(game.mask(view))


def gradients(network, loss, **options):
    return torch.autograd.grad(loss, list(network.parameters()), allow_unused=True, **options)


def assert_alike(found, wanted, tolerance=1e-4):
    assert [part is None for part in found] == [part is None for part in wanted]
    for one, other in zip(found, wanted, strict=True):
        assert one is None or (one - other).norm() <= tolerance * other.norm()


@pytest.mark.parametrize(
    ("settings", "players", "compute"),
    [(GROUPED, 1, {}), (GROUPED, 3, {"threads": 3}), (PLAIN, 1, {}), (GROUPED, 1, {"dtype": torch.bfloat16})],
    ids=["alone", "three seats on three threads", "no groups or LayerNorm", "bfloat16"],
)
def test_both_paths_give_the_same_outputs_and_gradients(settings, players, compute):
    plain, fast, observations, masks = networks(settings, players, **compute)
    weights, results = torch.randn(masks.shape), []
    for network in (fast, plain):
        outputs, values = network(observations, masks)
        assert (type(outputs.grad_fn).__name__ == "PassesBackward") == (network is fast)
        loss = (weights * outputs).sum() + values.square().sum()  # Illegal actions must pass no gradient on.
        results.append([outputs[masks], outputs[~masks], values, *gradients(network, loss)])
    assert_alike(*results, 0.05 if "dtype" in compute else 1e-4)


def several_passes(network, observations):
    return gradients(network, network(observations)[0].square().sum() + network(2 * observations)[1].sum())


def one_head(network, observations):
    return gradients(network, network(observations)[1].sum())


def two_backward_passes(network, observations):
    outputs, values = network(observations)
    gradients(network, outputs.sum(), retain_graph=True)
    return gradients(network, outputs.square().sum() + values.sum())


def second_derivative(network, observations):
    outputs, values = network(observations)
    first = gradients(network, outputs.square().mean() + values.square().mean(), create_graph=True)
    return gradients(network, sum(part.square().sum() for part in first))


def input_gradient(network, observations):
    inputs = observations.clone().requires_grad_()
    return torch.autograd.grad(network(inputs)[1].sum(), inputs)


@pytest.mark.parametrize("use", [several_passes, one_head, two_backward_passes, second_derivative, input_gradient])
def test_whatever_a_users_loss_does_with_autograd_works(use):
    plain, fast, observations, _ = networks()
    assert_alike(use(fast, observations), use(plain, observations), 1e-3)


def test_a_hook_on_a_layer_is_called():
    _, fast, observations, _ = networks()
    shapes = []
    fast.trunk[2].register_forward_hook(lambda layer, inputs, output: shapes.append(output.shape))
    fast(observations)
    assert shapes == [(50, 24)]


def test_the_softmax_kernels_give_the_plain_moves_statistics_and_gradient():
    plain, _, observations, masks = networks()
    logits = plain(observations, masks)[0].detach().requires_grad_()
    actions, log_probs = categorical.sample(logits, masks, np.random.default_rng(0))
    draws = torch.tensor(1 - np.random.default_rng(0).random(50, np.float32))
    torch.testing.assert_close((actions, log_probs), categorical.sample_plainly(logits, draws), rtol=1e-4, atol=1e-4)
    assert masks[range(50), actions].all() and len(set(actions.tolist())) > 10

    weights, results = torch.randn(3, 50), []
    for statistics in (categorical.statistics, categorical.statistics_plainly):
        found = torch.stack(statistics(logits, actions))
        results.append([*found, *torch.autograd.grad((weights * found).sum(), logits)])
    assert_alike(*results)


def test_exp_is_as_close_as_it_says():
    for x in np.linspace(-80, 80, 2001, dtype=np.float32):
        assert exp(x) == pytest.approx(np.exp(float(x)), rel=1e-5)


def test_the_benchmark_counts_about_the_products_of_the_plain_network():
    trainer = trainer_for(tiny_config(env={"rules": "mini"}, optimizer={"muon": False}, network={"width": 64}))
    trunk = sum(matrix.numel() for matrix in trainer.algorithm.network.hidden_matrices())
    whole = sum(weight.numel() for weight in trainer.algorithm.network.parameters())
    # A step passes forward in play, and forward and backward in the one epoch. A quarter more is the bootstrap.
    assert 2 * 3 * trunk < Products(trainer).operations < 2 * 4.25 * whole


def test_a_replaced_layer_never_reaches_the_kernels():
    game = make_game("general")
    observations = torch.tensor(game.features(game.view(game.start(3, np.random.default_rng(0)), np.zeros(3, int))))
    network = MLP(observations.shape[1], game, NetworkConfig(width=8, group_actions=True))
    network.value = torch.nn.Linear(8, 1, bias=False)
    torch.testing.assert_close(network(observations)[1], network.value(network.trunk(observations)))
    network.value, network.actions = torch.nn.Linear(8, 1), torch.nn.Linear(8, 3)
    with pytest.raises(RuntimeError, match="out of bounds"):
        network(observations)
