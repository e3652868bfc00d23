"""Pools of opponents, past selves, and a run's checkpoints as agents."""

import json
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3.common.callbacks import ConvertCallback
from support import random_legal, tiny_config, trainer_for, weights

from agents.registry import load_agent
from agents.train import resume, train
from general_env import Agent, make_game

pytestmark = pytest.mark.usefixtures("short_evaluations")


class Fills(Agent):
    """Records at once, in the first open box from its own on."""

    def __init__(self, game, box):
        super().__init__(game)
        self.box = box

    def act(self, observation, mask, rng):
        return 32 + (self.box + np.roll(mask[:, 32:], -self.box, axis=1).argmax(axis=1)) % 10


def test_each_game_draws_each_other_seat_and_keeps_it():
    game = make_game("general", players=3)
    envs = gymnasium.make_vec("General-v0", 2000, players=3, seat=0, opponent=[Fills(game, 0), Fills(game, 5)])
    envs.reset(seed=0)
    envs.step(np.full(2000, 32))
    filled = envs.step(np.full(2000, 33))[0]["opponents"] >= 0
    assert (filled[..., :2].all(axis=2) ^ filled[..., 5:7].all(axis=2)).all()
    assert np.bincount(filled[..., 0] @ [1, 2]) == pytest.approx(500, abs=60)


def test_with_self_in_the_pool_the_caller_plays_both_seats_of_some_games():
    envs, rng = gymnasium.make_vec("General-v0", 1000, players=2, opponent=["self", "random"]), np.random.default_rng(0)
    info = envs.reset(seed=0)[1]
    seats = [info["seat"]]
    for _ in range(6):
        seats.append((info := envs.step(random_legal(info["action_mask"], rng))[-1])["seat"])
    assert np.ptp(seats, axis=0).mean() == pytest.approx(0.5, abs=0.05)


def test_past_selves_are_replaced_in_turn():
    trainer = trainer_for(tiny_config(env={"opponent": ["self", "past"], "past_selves": 2, "past_steps": 256}))
    history = []
    for _ in range(5):
        history.append(trainer.algorithm.network.value.weight.clone())
        trainer.advance()
    kept = [agent.network.value.weight for agent in trainer.env.core.matches.opponent.members[1:]]
    assert [next(age for age, old in enumerate(history) if torch.equal(old, weight)) for weight in kept] == [4, 2]


def test_a_run_against_a_pool_holds_its_copies_and_resumes_exactly(trained_run, command):
    shutil.copytree(trained_run, "old")
    config = tiny_config(env={"opponent": ["self", "past", "random", "old@1024"], "past_steps": 128}, total_steps=512)
    whole = train(config)
    stopped = train(config, callback=ConvertCallback(lambda own, _: own["self"].num_timesteps < 256))
    shutil.rmtree("old")
    assert weights(resume(stopped)) == weights(whole)
    assert json.loads((whole / "summary.json").read_text())["config"]["env"]["opponent"][-1] == "./opponent/4"
    assert command("report", whole)[0] == 0


def test_runs_against_different_checkpoints_are_not_pooled(trained_run, command):
    for seed, step in enumerate((768, 1024)):
        train(tiny_config(env={"opponent": f"{trained_run}@{step}"}, total_steps=128, seed=seed))
    assert command("report", "runs")[0] == 0
    assert "opponent.checkpoint" in Path("report/report.md").read_text()


def test_a_checkpoint_is_an_agent(trained_run, command):
    def value_weights(name):
        return load_agent(name).network.value.weight

    assert torch.equal(value_weights(f"{trained_run}@1280"), value_weights(trained_run))
    assert torch.equal(value_weights(f"{trained_run}@1k"), value_weights(f"{trained_run}@1024"))
    assert not torch.equal(value_weights(f"{trained_run}@1024"), value_weights(trained_run))
    with pytest.raises(ValueError, match=r"no checkpoint of step 256\. It has kept those of the steps 768, 1024, 1280"):
        load_agent(f"{trained_run}@256")
    ratings = json.loads(command("arena", f"{trained_run}@*", "--games", 10, "--json")[1])["ratings"]
    assert sorted(name.rpartition("@")[2] for name in ratings) == ["1024", "1280", "768"]
