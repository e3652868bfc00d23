import copy
import json
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import pytest
import stable_baselines3
import torch
from support import ROOT, learner_for, tiny_config, weights
from support.process_trees import process_tree

from agents.evaluate import evaluate
from agents.plugins import LearningRule, register
from agents.train import resume, train

pytestmark = pytest.mark.usefixtures("own_registry", "short_evaluations")
EXAMPLE = ROOT / "examples/a2c.py"


def config(algo, **changes):
    settings = tiny_config(env={"rules": "mini"} | changes.pop("env", {}), total_steps=512, checkpoint_steps=128)
    del settings["ppo"]
    return settings | {"algo": algo} | changes


class QLearning(LearningRule):
    def setup(self):
        self.target, self.seen = copy.deepcopy(self.network), []
        self.extras = {"scale": torch.ones(1, requires_grad=True), "heads": [torch.nn.Linear(1, 1)]}
        self.own = torch.optim.Adam([self.extras["scale"], *self.extras["heads"][0].parameters()], 0.1)

    def choose(self, outputs, masks):
        return torch.where(torch.rand(len(masks)) < 0.5, masks.float().multinomial(1)[:, 0], outputs.argmax(1))

    def update(self, rollout):
        self.seen = [*self.seen[-1:], (rollout.observations, rollout.actions)]
        with torch.no_grad():
            targets = rollout.rewards + rollout.follows * self.target(rollout.next_observations, rollout.next_masks)[
                0
            ].amax(1)
        taken = self.network(rollout.observations)[0].gather(1, rollout.actions[:, None])[:, 0]
        self.descend(((taken - targets) ** 2).mean() + self.network(self.seen[0][0])[1].square().mean())
        self.own.zero_grad()
        self.extras["heads"][0](self.extras["scale"]).square().sum().backward()
        self.own.step()
        self.descend(self.extras["scale"].item() * self.network(rollout.observations)[1].mean() + taken.detach().sum())
        if len(self.seen) == 2 and self.progress > 0.6:
            self.target.load_state_dict(self.network.state_dict())


def test_the_example_learns_is_killed_resumes_and_stands_beside_ppo_in_a_report(command):
    base = config(
        "a2c",
        total_steps=40_000,
        checkpoint_steps=4000,
        env={"num_envs": 250},
        evaluation={"steps": 40_000, "games": 10},
    )
    Path("a2c.json").write_text(json.dumps(base))
    words = "--code", EXAMPLE, "--config", "a2c.json", "--out"
    with process_tree("-m", "agents.train", *map(str, words), "runs/a2c", stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and len(list(Path("runs/a2c/checkpoints").glob("step*"))) < 2:
            time.sleep(0.01)
        process.kill()
        assert process.wait() == -signal.SIGKILL
    assert "Give --code a2c.py" in command("train", "--resume", "runs/a2c")[2]
    assert command("train", "--code", EXAMPLE, "--resume", "runs/a2c")[0] == 0
    assert command("train", *words, "whole")[0] == 0
    assert weights("runs/a2c") == weights("whole")
    assert evaluate("runs/a2c", games=10).exact > 2 * evaluate("random", rules="mini", games=500).mean
    train(config("ppo"), out="runs/ppo")
    out = command("report", "runs")[1]
    assert all(f"\n{name} " in out for name in ("a2c", "ppo"))


@pytest.mark.parametrize(
    ("value", "changes"),
    [
        (QLearning, {"env": {"opponent": "self"}}),
        (partial(stable_baselines3.A2C, n_steps=4), {"env": {"opponent": "past"}}),
        (stable_baselines3.DQN, {"own": {"buffer_size": 200, "learning_starts": 300, "target_update_interval": 96}}),
    ],
    ids=["a rule with a state", "stock A2C", "stock DQN"],
)
@pytest.mark.filterwarnings("ignore:.*forfeits")
def test_a_run_in_two_parts_ends_as_a_whole_one(value, changes):
    from stable_baselines3.common.callbacks import ConvertCallback

    register("algo", "own", value)
    halfway = ConvertCallback(lambda own, _: own["self"].num_timesteps < 256)
    stopped = train(config("own", **copy.deepcopy(changes)), callback=halfway)
    assert json.loads((stopped / "summary.json").read_text())["steps"] == 256
    assert weights(resume(stopped)) == weights(train(config("own", **copy.deepcopy(changes))))
    assert evaluate(stopped, games=5).games == 5


def test_a_rollouts_advantages_are_ppos_in_self_play():
    class Keep(LearningRule):
        def update(self, rollout):
            kept.append(rollout)

    kept = []
    register("algo", "keep", Keep)
    learner = learner_for(config("keep", env={"opponent": "self"}, keep={"rollout_steps": 30}))
    learner.model.rollout_buffer.gamma, learner.model.rollout_buffer.gae_lambda = 0.9, 0.7
    learner.advance()
    assert set(kept[0].follows.tolist()) == {-1, 0, 1}
    assert kept[0].advantages(0.9, 0.7).numpy() == pytest.approx(
        learner.model.rollout_buffer.advantages.ravel(), abs=1e-5
    )
    assert torch.equal(kept[0].next_observations[:-32], kept[0].observations[32:])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["algo=a2c", "a2c.entrpy=1"], "unknown key 'entrpy'. Did you mean 'entropy'"),
        (["algo=a2c", "a2c.entropy=high"], "a2c.entropy"),
        (["algo=a2c", "ppo.epochs=2"], "ppo.epochs contradicts 'algo: a2c'"),
        (["a2c.entropy=1"], "the section 'a2c' is for 'algo: a2c'"),
        (["algo=stock-ppo", "stock-ppo.n_step=1"], "Did you mean 'n_steps'"),
        (["algo=stock-ppo", "env.opponent=self"], "a stock class takes both seats' rewards"),
    ],
)
def test_its_section_is_checked_like_ours(command, words, cause):
    status, _, error = command("train", "--code", EXAMPLE, "--config", "quickstart", *words)
    assert (status, cause in error) == (2, True), error


def test_a_state_that_no_checkpoint_can_hold_is_refused_before_training():
    class Leaky(QLearning):
        def setup(self):
            self.queue = set()

    register("algo", "leaky", Leaky)
    with pytest.raises(ValueError, match=r"self\.queue holds set\(\)"):
        train(config("leaky"))
    assert not Path("runs").exists()
