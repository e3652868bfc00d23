import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from support import DICE_GAMES, curve, learner_for, tiny_config, weights

from agents.lookup.resolving import agent_for
from agents.registry import load_agent
from agents.scoring.measuring import measure
from agents.train import resume, train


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
    buffer.signs[:, 0], buffer.values[:, 0], buffer.rewards[:, 0] = [1, -1, -1], [0.5, 1, -2], [0, 0, 4]
    buffer.compute_returns_and_advantage(torch.tensor([9.0]), dones=np.array([True]))
    last = 4 + 2
    middle = (2 - 1) - 0.5 * last
    assert buffer.advantages[:, 0].tolist() == [(1 - 0.5) + 0.5 * middle, middle, last]


def test_a_run_against_another_run_keeps_a_copy_and_logs_its_shares(trained_run):
    rival = shutil.copytree(trained_run, "rival")
    folder = train(tiny_config(env={"opponent": rival, "observation": "flat"}, total_steps=128))
    shutil.rmtree(rival)
    resume(folder, overrides={"total_steps": 256})
    assert weights(folder / "opponent") == weights(trained_run)
    agent = load_agent(folder)
    share = measure(agent.game, agent, agent_for("greedy", agent.game)).share
    assert curve(folder, "eval/share/greedy")[-1] == (256, pytest.approx(share))
    with pytest.raises(
        ValueError, match=r"trained on General-v0 for 2 players.*, and cannot read .* General-v0 for 1 player"
    ):
        load_agent(folder, players=1)


def test_an_opponent_that_is_code_must_be_typed_again(command):
    Path("mine.py").write_text("def agent(observation, mask):\n    return mask.argmax()\n")
    Path("c.json").write_text(json.dumps(tiny_config(total_steps=128, env={"rules": {"rolls": 1}})))
    assert command("train", "--config", "c.json", "env.opponent=mine.py", "--out", "run")[0] == 0
    status, _, error = command("train", "--resume", "run", "total_steps=256")
    assert status == 2
    assert "type it on the command line: env.opponent=mine.py" in error
    assert "keeps its opponent" in command("train", "--resume", "run", "total_steps=256", "env.opponent=greedy")[2]
    assert command("train", "--resume", "run", "total_steps=256", "env.opponent=mine.py")[0] == 0


@pytest.mark.parametrize("env_id", DICE_GAMES)
def test_the_shipped_agent_beats_the_heuristic(env_id):
    agent = load_agent("selfplay", env_id)
    assert measure(agent.game, agent, agent_for("heuristic", agent.game)).share_ci95[0] > 0.52
