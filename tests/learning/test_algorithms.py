"""PPO and DQN: that they learn, and what they learn from."""

import copy
import gc
import weakref

import numpy as np
import pytest
import torch
from support import next_rollout, scramble, tiny_config, trainer_for

from agents.evaluate import evaluate
from general_env.games.dice.actions import FIRST_RECORD

pytestmark = pytest.mark.filterwarnings("error:.*forfeits")  # A learner never tries an illegal move.

DUEL = {"opponent": "self", "num_envs": 1}
STEPS = 45  # A duel with two throws a turn ends within 40.


def flat_weights(network):
    return torch.nn.utils.parameters_to_vector(network.parameters()).detach().numpy()


def trained(config):
    trainer = trainer_for(config)
    while not trainer.finished:
        trainer.advance()
    return trainer.agent()


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_each_trainer_learns(algo):
    env, network = {"num_envs": 256, "rules": "mini"}, {"width": 32, "depth": 2}
    config = {"algo": algo, algo: {"batch_size": 256}, "env": env, "network": network, "total_steps": 60_000}
    assert evaluate(trainer_for(config).agent(), games=2).percent_of_optimum < 50
    assert evaluate(trained(config), games=2).percent_of_optimum > 70


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_self_play_learns_the_toy_game_from_both_seats(bluff, algo):
    env = {"id": bluff, "rules": {}, "opponent": "self", "num_envs": 64}
    agent = trained(tiny_config(algo, env=env, total_steps=20_000))
    cards = np.array([[0], [4], [0], [4]])
    view = {"card": cards, "their_card": [-1], "seat": [[0], [0], [1], [1]], "swapping": [0], "over": [0]}
    assert agent.predict(view)[0].tolist() == [1, 0, 1, 0]  # It swaps the lowest card, and keeps the highest.


def test_ppos_loss_is_the_clipped_objective_with_the_value_loss_and_the_entropy_bonus():
    settings = {"clip_range": 0.1, "value_weight": 0.3, "entropy_start": 0.2, "log_barrier": 0.7}
    trainer = trainer_for(tiny_config(ppo=settings))
    rollout, ppo = next_rollout(trainer), trainer.algorithm
    scramble(ppo.network)
    rows, advantages, returns = torch.arange(0, 128, 2), torch.randn(64), torch.randn(64, 1)
    loss, figures = ppo.loss(rollout, rows, advantages, returns)
    terms = []
    for row, advantage, target in zip(rows, advantages, returns, strict=True):
        logits, value = ppo.network(rollout.observations[row, None])
        legal = rollout.masks[row].nonzero()[:, 0].tolist()
        policy = torch.distributions.Categorical(logits=logits[0, legal])
        ratio = policy.probs[legal.index(rollout.actions[row])] / rollout.log_probs[row].exp()
        gain = advantage * (min(ratio, 1.1) if advantage > 0 else max(ratio, 0.9))
        terms.append(-gain + 0.3 * (value - target) ** 2 - 0.2 * (policy.entropy() + 0.7 * policy.logits.mean()))
    assert 0 < figures["clip_fraction"] < 1
    assert loss.item() == pytest.approx(sum(terms).item() / 64, rel=1e-3)


def test_ppo_learns_from_each_row_once_an_epoch_with_its_advantage_and_return(monkeypatch):
    trainer = trainer_for(tiny_config(ppo={"batch_size": 50, "epochs": 2, "gamma": 0.9, "gae_lambda": 0.6}))
    rollout, ppo, batches = next_rollout(trainer), trainer.algorithm, []
    loss = ppo.loss
    monkeypatch.setattr(ppo, "loss", lambda *given: batches.append(given[1:]) or loss(*given))
    ppo.update(rollout)
    rows, advantages, returns = map(torch.cat, zip(*batches, strict=True))
    assert [len(batch[0]) for batch in batches] == [50, 50, 28] * 2
    assert sorted(rows[:128].tolist()) == sorted(rows[128:].tolist()) == list(range(128)) != rows[:128].tolist()
    assert torch.equal(advantages, rollout.advantages(0.9, 0.6)[rows])
    assert torch.equal(returns[:, 0], advantages + rollout.values[rows])


@pytest.mark.parametrize("replay_steps", [1, 3])
def test_a_batch_as_large_as_the_replay_buffer_holds_each_sample_once(replay_steps):
    size, rng = 50 * replay_steps, np.random.default_rng(0)
    trainer = trainer_for({"algo": "dqn", "env": {"num_envs": 50}, "dqn": {"replay_steps": replay_steps}})
    replay = trainer.algorithm.replay
    for _ in range(replay_steps + 1):
        trainer.advance()
        assert replay.sample(size, rng).masks.any(1).all()  # No slot that is still empty.
    replay.columns["actions"][:] = torch.arange(size)
    assert sorted(replay.sample(size, rng).actions.tolist()) == list(range(size))


def test_dqn_aims_at_the_target_networks_value_of_its_own_best_legal_move():
    trainer = trainer_for(tiny_config("dqn", env=DUEL, dqn={"replay_steps": STEPS, "batch_size": STEPS, "gamma": 0.9}))
    for _ in range(STEPS):
        trainer.advance()
    dqn = trainer.algorithm
    network, target, batch = scramble(dqn.network), scramble(dqn.target), dqn.replay.sample(STEPS, dqn.rng)
    with torch.no_grad():
        now = network.q_values(batch.observations)[0]
        own, slow = (each.q_values(batch.next_observations)[0] for each in (network, target))
    errors = []
    for step, action in enumerate(batch.actions):
        legal, aim = batch.next_masks[step].nonzero()[:, 0], batch.rewards[step]
        assert (legal[0] < FIRST_RECORD) == (action >= FIRST_RECORD)  # Only a new turn has a throw left.
        if not batch.terminated[step]:
            aim = aim + 0.9 * (-1 if action >= FIRST_RECORD else 1) * slow[step, legal[own[step, legal].argmax()]]
        errors.append(aim - now[step, action])
    assert batch.terminated.any()
    assert dqn.loss(batch).item() == pytest.approx(np.mean(np.square(errors)), rel=1e-4)


def test_dqns_target_network_follows_by_tau_and_nothing_is_learned_in_the_warm_up():
    trainer = trainer_for(tiny_config("dqn", dqn={"tau": 0.25, "warmup_steps": 32}))
    dqn = trainer.algorithm
    own, slow = flat_weights(scramble(dqn.network)), flat_weights(dqn.target)
    trainer.advance()
    assert flat_weights(dqn.target) == pytest.approx(0.25 * own + 0.75 * slow, abs=1e-6)
    assert (flat_weights(dqn.network) == own).all()
    trainer.advance()
    assert (flat_weights(dqn.network) != own).any()


def test_a_gradient_is_clipped_to_the_largest_norm():
    algorithm = trainer_for(tiny_config(optimizer={"muon": False, "max_grad_norm": 0.5})).algorithm
    bias = algorithm.network.value.bias
    for slope, clipped in ((0.4, 0.4), (-3, -0.5)):
        algorithm.descend(slope * bias.sum())
        assert bias.grad.item() == pytest.approx(clipped)


def test_frozen_weights_stay_as_they_are():
    trainer = trainer_for(tiny_config(network={"width": 16, "depth": 3}))
    network = trainer.algorithm.network
    network.trunk[:2].requires_grad_(False)
    before = copy.deepcopy(network.state_dict())
    trainer.agent()
    trainer.advance()
    unchanged = [name for name, weight in network.state_dict().items() if torch.equal(weight, before[name])]
    assert unchanged == ["trunk.0.weight", "trunk.0.bias", "trunk.1.weight", "trunk.1.bias"]


def test_a_rollout_is_freed_without_the_cycle_collector():
    trainer = trainer_for(tiny_config())
    gc.disable()
    try:
        observations = weakref.ref(next_rollout(trainer).observations)
        trainer.advance()
        assert observations() is None
    finally:
        gc.enable()
