"""What a rollout holds, and its advantages."""

import numpy as np
import pytest
import torch
from support import next_rollout, scramble, tiny_config, trainer_for

from agents.learning.collecting import collect
from agents.learning.observer import Observer
from agents.learning.rollout import Rollout, to_previous_mover
from general_env.games.dice.actions import FIRST_RECORD


def one_game(steps, **env):
    """A rollout of self-play, whose values are far from 0."""
    env = {"opponent": "self", "num_envs": 1} | env
    trainer = trainer_for(tiny_config(env=env, ppo={"rollout_steps": steps}))
    scramble(trainer.algorithm.network)
    return next_rollout(trainer)


def test_advantages_change_sign_where_the_turn_passes():
    values, unused = torch.tensor([[0.5], [1], [-2], [9]]), torch.zeros(3)
    rollout = Rollout(
        **dict.fromkeys(["observations", "masks", "actions", "next_observations", "next_masks"], unused),
        seat_rewards=torch.tensor([[0.0], [0], [4]]),
        terminated=torch.tensor([False, False, True]),
        truncated=torch.zeros(3, dtype=torch.bool),
        seats_advanced=torch.tensor([0, 1, 1]),
        players=torch.full([3], 2),
        games=1,
        seat_values=values[:-1],
        next_seat_values=values[1:],
    )
    last = 4 + 2
    middle = (2 - 1) - 0.5 * last
    assert rollout.advantages(1, 0.5).tolist() == [(1 - 0.5) + 0.5 * middle, middle, last]
    assert rollout.follows.tolist() == [1, -1, 0]


def test_advantages_are_the_discounted_errors_up_to_the_end_of_the_game():
    gamma, gae_lambda, rollout = 0.9, 0.7, one_game(45)
    records = rollout.actions.numpy() >= FIRST_RECORD
    length = rollout.terminated.nonzero()[0].item() + 1
    # All from the first seat's side, so that no sign changes on the way.
    sides = (-1.0) ** (records.cumsum() - records)[:length]
    values, rewards = (sides * column.numpy()[:length] for column in (rollout.values, rollout.rewards))
    errors = rewards + gamma * np.append(values[1:], 0) - values
    expected = [errors[step:] @ (gamma * gae_lambda) ** np.arange(length - step) for step in range(length)]
    assert sides * rollout.advantages(gamma, gae_lambda).numpy()[:length] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("steps", "env"),
    [
        (100, {"players": 3, "rules": {}}),
        (400, {"id": "Conquest-v1", "players": 4, "rules": {"map": "isles", "max_turns": 9, "setup": "random"}}),
    ],
)
def test_with_more_seats_each_seats_return_is_its_own_result(steps, env):
    rollout, players = one_game(steps, exploring_starts=0, **env), env["players"]
    length = rollout.terminated.nonzero()[0].item() + 1
    passed = rollout.seats_advanced[:length].numpy()
    movers = (passed.cumsum() - passed) % players
    returns = (rollout.seat_values + rollout.seat_advantages(1, 1))[:length].numpy()
    by_seat = np.array([np.roll(row, mover) for row, mover in zip(returns, movers, strict=True)])
    assert sorted(by_seat[0] / by_seat[0].max()) == pytest.approx([-1] * (players - 1) + [1], abs=1e-3)
    assert by_seat[np.arange(length), movers] == pytest.approx(by_seat[0, movers], abs=1e-3)
    assert set(movers) == set(range(players))


@pytest.mark.parametrize("players", [2, 3])
def test_one_value_and_follows_give_the_movers_td_target_for_any_number_of_seats(players):
    rollout = one_game(70, players=players)
    targets = rollout.rewards + rollout.follows * rollout.next_seat_values[:, 0]
    assert targets == pytest.approx(rollout.values + rollout.advantages(), abs=1e-5)
    assert set(rollout.follows.tolist()) == ({-1, 0, 1} if players == 2 else {0, 1})


def test_values_go_round_a_game_that_has_fewer_seats_than_the_network():
    values = torch.tensor([[1, 2, 1, 2], [1, 2, 3, 1], [1, 2, 3, 4]])
    rotated = to_previous_mover(values, torch.tensor([1, 1, 1]), torch.tensor([2, 3, 4]))
    assert rotated.tolist() == [[2, 1, 2, 1], [3, 1, 2, 3], [4, 1, 2, 3]]


def test_each_row_is_followed_by_the_next_step_of_its_own_game():
    trainer = trainer_for(tiny_config())
    rollout, network = next_rollout(trainer), scramble(trainer.algorithm.network)
    assert torch.equal(rollout.next_observations[:-32], rollout.observations[32:])
    rollout = next_rollout(trainer)
    torch.testing.assert_close(rollout.next_seat_values, network(rollout.next_observations)[1])
    assert np.array_equal(rollout.next_masks[-32:], trainer.env.masks)


def test_a_truncated_game_is_bootstrapped_from_its_last_position_and_not_from_the_next_game():
    trainer = trainer_for(tiny_config(env={"exploring_starts": 0, "num_envs": 2}))
    algorithm, trainer.env.core.most_steps = trainer.algorithm, 3
    network = scramble(algorithm.network)
    rollout = collect(trainer.env, 5, algorithm.act, lambda seen: network(seen)[1], algorithm.device, Observer())
    assert rollout.truncated.tolist() == [False] * 4 + [True] * 2 + [False] * 4
    assert not torch.equal(rollout.next_observations[4:6], rollout.observations[6:8])
    expected = rollout.rewards[4:6] + network(rollout.next_observations[4:6])[1][:, 0] - rollout.values[4:6]
    torch.testing.assert_close(rollout.advantages(1, 1)[4:6], expected)


def test_among_three_a_wrapper_shapes_every_reward_that_the_learner_goes_by(own_registry):
    from gymnasium.wrappers.vector import TransformReward

    from agents.plugins import register

    register("wrapper", "tenfold", lambda envs: TransformReward(envs, lambda rewards: 10 * rewards))
    env = {"players": 3, "opponent": "self", "rules": "mini", "wrappers": ["tenfold"]}
    trainer = trainer_for(tiny_config(env=env, ppo={"rollout_steps": 30}))
    rollout = next_rollout(trainer)
    assert not rollout.seats_advanced.any()  # So no other seat's column reaches the mover's.
    assert set((rollout.rewards / trainer.game.reward_scale).tolist()) == {-10, 0, 10}


def test_a_forecast_takes_its_share_of_each_next_value():
    values, unused = torch.tensor([[1.0], [2], [3]]), torch.zeros(2)
    rollout = Rollout(
        **dict.fromkeys(["observations", "masks", "actions", "next_observations", "next_masks"], unused),
        **dict.fromkeys(["terminated", "truncated"], torch.zeros(2, dtype=torch.bool)),
        seat_rewards=torch.zeros(2, 1),
        seats_advanced=torch.tensor([0, 1]),
        players=torch.full([2], 2),
        games=1,
        seat_values=values[:-1],
        next_seat_values=values[1:],
        next_forecasts=torch.tensor([[10.0], [-1]]),
    )
    last = -(0.75 * 3 + 0.25 * -1) - 2
    assert rollout.seat_advantages(1, 0.5, 0.25)[:, 0].tolist() == [0.75 * 2 + 0.25 * 10 - 1 + 0.5 * 0.75 * last, last]


def test_a_fallen_seat_has_nothing_to_come():
    rules = {"map": "generated-8-1", "setup": "random", "defence_dice": 1, "min_reinforcements": 20}
    rollout = one_game(400, id="Conquest-v1", rules=rules, players=4, exploring_starts=0)
    out, scale = rollout.seats_out, 2
    assert out.any() and not out[:, 0].any()
    assert not rollout.seat_values[out].any() and rollout.seat_values[~out].all()
    assert not rollout.seat_advantages(1, 0.9, 0.1)[out].any()
    running = ~rollout.terminated[:-1]
    chances = (rollout.next_forecasts[:-1] / scale + 1) / 2 * ~out[1:]
    assert chances[running].sum(dim=1).numpy() == pytest.approx(1)


def test_ppo_fits_its_values_with_their_own_lambda_and_the_forecasts_share_of_the_moment(monkeypatch):
    ppo = {"gae_lambda": 0.5, "value_lambda": 0.9, "forecast_start": 0.1, "forecast_end": 0.3, "gamma": 1}
    env = {"id": "Conquest-v1", "rules": {"map": "isles"}, "players": 2, "opponent": "self"}
    trainer = trainer_for(tiny_config(ppo=ppo, env=env))
    algorithm, rollout, batches = trainer.algorithm, next_rollout(trainer), []
    algorithm.progress = 0.5
    usual_loss = algorithm.loss
    monkeypatch.setattr(algorithm, "loss", lambda *batch: batches.append(batch) or usual_loss(*batch))
    algorithm.update(rollout)
    _, rows, advantages, returns = batches[0]
    torch.testing.assert_close(advantages, rollout.seat_advantages(1, 0.5, 0.2)[rows, 0])
    torch.testing.assert_close(returns, (rollout.seat_values + rollout.seat_advantages(1, 0.9, 0.2))[rows])
