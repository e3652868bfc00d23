"""PPO and DQN: that they learn, and what they learn from."""

import gc
import weakref

import numpy as np
import pytest
import torch
from support import learner_for, tiny_config

from agents.evaluate import evaluate
from general_env.games.dice.actions import FIRST_RECORD

pytestmark = pytest.mark.filterwarnings("error:.*forfeits")  # A learner never tries an illegal move.


@pytest.mark.parametrize(
    ("algo", "settings"), [("ppo", {"rollout_steps": 4, "batch_size": 256}), ("dqn", {"batch_size": 256})]
)
def test_each_trainer_learns(algo, settings):
    network = {"width": 64, "depth": 2}
    learner = learner_for(
        {"algo": algo, algo: settings, "env": {"num_envs": 256}, "network": network, "total_steps": 150_000}
    )
    learner.agent.sweepable = False
    assert evaluate(learner.agent, games=300).mean < 60
    while not learner.finished:
        learner.advance()
    assert evaluate(learner.agent, games=300).mean > 110


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_self_play_learns_the_toy_game_from_both_seats(bluff, algo):
    config = tiny_config(algo, env={"id": bluff, "rules": {}, "opponent": "self", "num_envs": 64}, total_steps=20_000)
    learner = learner_for(config)
    while not learner.finished:
        learner.advance()
    cards = np.array([[0], [4], [0], [4]])
    view = {"card": cards, "their_card": [-1], "seat": [[0], [0], [1], [1]], "swapping": [0], "over": [0]}
    assert learner.agent.predict(view)[0].tolist() == [1, 0, 1, 0]  # It swaps the lowest card, and keeps the highest.


def test_advantages_change_sign_where_the_turn_passes():
    config = tiny_config(env={"opponent": "self", "num_envs": 1}, ppo={"rollout_steps": 3, "gae_lambda": 0.5})
    buffer = learner_for(config).model.rollout_buffer
    buffer.passed[:, 0], buffer.values[:, 0], buffer.rewards[:, 0] = [0, 1, 1], [0.5, 1, -2], [0, 0, 4]
    buffer.compute_returns_and_advantage(torch.tensor([9.0]), dones=np.array([True]))
    last = 4 + 2
    middle = (2 - 1) - 0.5 * last
    assert buffer.advantages[:, 0].tolist() == [(1 - 0.5) + 0.5 * middle, middle, last]


@pytest.mark.parametrize("env", [{"players": 3}, {"id": "Conquest-v1", "players": 4, "rules": {"map": "isles"}}])
def test_with_more_seats_each_seats_return_is_its_own_result(env):
    steps, players = 6000 if "id" in env else 100, env["players"]
    settings = {"rollout_steps": steps, "batch_size": steps, "gae_lambda": 1}
    learner = learner_for(tiny_config(env={"rules": {}} | env | DUEL | {"exploring_starts": 0}, ppo=settings))
    learner.model.policy.network.apply(scramble)
    learner.advance()
    buffer = learner.model.rollout_buffer
    length = np.flatnonzero(buffer.episode_starts[1:, 0])[0] + 1
    movers = (buffer.passed[:length, 0].cumsum() - buffer.passed[:length, 0]) % players
    returns = np.column_stack([buffer.returns[:length], buffer.rival_returns[:length, 0]]) / buffer.reward_scale
    by_seat = np.array([np.roll(row, mover) for row, mover in zip(returns, movers, strict=True)])
    assert sorted(by_seat[0]) == pytest.approx([-1] * (players - 1) + [1], abs=1e-3)
    assert by_seat[np.arange(length), movers] == pytest.approx(by_seat[0, movers], abs=1e-3)
    assert set(movers) == set(range(players))


@pytest.mark.parametrize(("barrier", "pull"), [(0, 0), (0.1, 0.05)])
def test_the_log_barrier_pulls_on_a_move_that_entropy_has_given_up(barrier, pull):
    learner = learner_for(tiny_config(ppo={"log_barrier": barrier}, network={"group_actions": False}))
    policy, mask = learner.model.policy, torch.zeros(1, 42)
    mask[0, :2] = 1
    policy.network.actions.bias.data[1] = -30
    policy.evaluate_actions(torch.tensor(learner.model._last_obs[:1]), torch.zeros(1).long(), mask)[2].backward()
    assert policy.network.actions.bias.grad[:3].tolist() == pytest.approx([-pull, pull, 0], abs=1e-6)


@pytest.mark.parametrize("replay_steps", [1, 3])
def test_a_batch_as_large_as_the_replay_buffer_holds_each_sample_once(replay_steps):
    size = 50 * replay_steps
    learner = learner_for({"algo": "dqn", "env": {"num_envs": 50}, "dqn": {"replay_steps": replay_steps}})
    buffer = learner.model.replay_buffer
    for _ in range(replay_steps):
        learner.advance()
        assert buffer.draw(size).observations.any(1).all()  # No slot that is still empty.
    buffer.rewards[:] = np.arange(size).reshape(replay_steps, 50)
    assert sorted(buffer.draw(size).rewards.flatten().tolist()) == list(range(size))


def test_a_rollout_is_freed_without_the_cycle_collector():
    learner = learner_for(tiny_config())
    gc.disable()
    try:
        learner.advance()
        observations = weakref.ref(learner.model._last_obs)
        learner.advance()
        learner.advance()
        assert observations() is None
    finally:
        gc.enable()


DUEL = {"opponent": "self", "num_envs": 1}
STEPS = 45  # A duel with two throws a turn ends within 40.


def test_a_rollouts_advantages_are_its_discounted_errors_up_to_the_end_of_the_game():
    gamma, gae_lambda = 0.9, 0.7
    settings = {"rollout_steps": STEPS, "batch_size": STEPS, "gamma": gamma, "gae_lambda": gae_lambda}
    learner = learner_for(tiny_config(env=DUEL, ppo=settings))
    learner.model.policy.network.apply(scramble)
    learner.advance()
    buffer = learner.model.rollout_buffer
    records = buffer.actions.ravel() >= FIRST_RECORD
    length = np.flatnonzero(records)[19] + 1
    # All from the first seat's side, so that no sign changes on the way.
    sides = (-1.0) ** (records.cumsum() - records)[:length]
    values, rewards = (sides * column.ravel()[:length] for column in (buffer.values, buffer.rewards))
    errors = rewards + gamma * np.append(values[1:], 0) - values
    expected = [errors[step:] @ (gamma * gae_lambda) ** np.arange(length - step) for step in range(length)]
    assert sides * buffer.advantages.ravel()[:length] == pytest.approx(expected, abs=1e-5)
    assert sides * buffer.returns.ravel()[:length] == pytest.approx(expected + values, abs=1e-5)


def test_dqn_aims_at_the_target_networks_value_of_its_own_best_legal_move():
    learner = learner_for(tiny_config("dqn", env=DUEL, dqn={"replay_steps": STEPS, "batch_size": STEPS, "gamma": 0.9}))
    for _ in range(STEPS):
        learner.advance()
    model, buffer = learner.model, learner.model.replay_buffer
    model.policy.apply(scramble)
    with torch.no_grad():
        now = model.q_net(torch.tensor(buffer.observations[:, 0])).numpy()
        own, slow = (
            net(torch.tensor(buffer.next_observations[:, 0])).numpy() for net in (model.q_net, model.q_net_target)
        )
    errors = []
    for step, action in enumerate(buffer.actions.ravel()):
        legal, target = np.flatnonzero(buffer.next_masks[step, 0]), buffer.rewards[step, 0]
        assert (legal[0] < FIRST_RECORD) == (action >= FIRST_RECORD)  # Only a new turn has a throw left.
        if not buffer.dones[step, 0]:
            target += 0.9 * (-1 if action >= FIRST_RECORD else 1) * slow[step, legal[own[step, legal].argmax()]]
        errors.append(target - now[step, action])
    assert buffer.dones.any()
    model.train(1, STEPS)
    assert learner.metrics()["train/loss"] == pytest.approx(np.mean(np.square(errors)), rel=1e-4)


def test_dqns_target_network_follows_by_tau():
    learner = learner_for(tiny_config("dqn", dqn={"replay_steps": 8, "batch_size": 32, "tau": 0.25}))
    learner.model.policy.apply(scramble)
    own, slow = (flat_weights(net) for net in (learner.model.q_net, learner.model.q_net_target))
    learner.advance()
    assert flat_weights(learner.model.q_net_target) == pytest.approx(0.25 * own + 0.75 * slow, abs=1e-6)


def scramble(module):
    """A new network's values are near 0 and its target's are the same, which would hide a wrong term."""
    for parameter in module.parameters(recurse=False):
        torch.nn.init.normal_(parameter, std=0.3)


def flat_weights(network):
    return torch.nn.utils.parameters_to_vector(network.parameters()).detach().numpy()
