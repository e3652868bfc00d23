import json
import shutil
from pathlib import Path

import pytest
from support import curve, tiny_config, weights

from agents.lookup.resolving import agent_for
from agents.registry import load_agent
from agents.scoring.measuring import measure
from agents.train import resume, train

pytestmark = pytest.mark.usefixtures("short_evaluations")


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
