"""Users' algorithms: learning rules, whole algorithms that plan, and stock classes."""

import copy
import dataclasses
import json
import random
from collections import deque
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import stable_baselines3
import torch
from support import ROOT, curve, trainer_for, weights
from support.runs import own_config as config
from support.runs import train_in_two_parts

from agents.evaluate import evaluate
from agents.plugins import Algorithm, LearningRule, register
from agents.registry import load_agent
from agents.system.user_code import run_file
from agents.train import resume, train
from general_env import Agent

pytestmark = pytest.mark.usefixtures("own_registry", "short_evaluations")
A2C, AFTERSTATES = ROOT / "examples/a2c.py", ROOT / "examples/afterstates.py"


@dataclasses.dataclass
class Tally:
    updates: int = 0


class QLearning(LearningRule):
    """It keeps a state of every kind, and its loss depends on all of it."""

    def setup(self):
        self.target, self.replay, self.tally = copy.deepcopy(self.network), deque(maxlen=2), Tally()
        self.extras = {"scale": torch.ones(1, requires_grad=True), "heads": [torch.nn.Linear(1, 1)], "met": set()}
        self.optimizer = torch.optim.Adam([self.extras["scale"], *self.extras["heads"][0].parameters()], 0.1)
        self.rng, self.games = np.random.default_rng(1), self.game.start(2, np.random.default_rng(0))

    def choose(self, outputs, masks):
        return torch.where(torch.rand(len(masks)) < 0.5, masks.float().multinomial(1)[:, 0], outputs.argmax(1))

    def update(self, rollout):
        self.replay.append(rollout)
        self.extras["met"].add(int(rollout.actions[0]))
        self.tally.updates += 1
        self.games = self.game.training_starts(2, self.rng) if self.tally.updates == 1 else self.games
        with torch.no_grad():
            best_next = self.target(rollout.next_observations, rollout.next_masks)[0].amax(1)
        taken = self.network(rollout.observations)[0].gather(1, rollout.actions[:, None])[:, 0]
        self.descend(((taken - rollout.rewards - rollout.follows * best_next) ** 2).mean())
        self.optimizer.zero_grad()
        self.extras["heads"][0](self.extras["scale"]).square().sum().backward()
        self.optimizer.step()
        aim = self.extras["scale"].item() + self.rng.random() + random.random() + np.random.random()
        aim += (sum(self.extras["met"]) + self.tally.updates + self.game.scores(self.games).sum()) / 100
        self.descend((self.network(self.replay[0].observations)[1] - aim).square().mean())
        if self.tally.updates == 2:
            self.target.load_state_dict(self.network.state_dict())


@pytest.mark.parametrize(
    ("value", "changes"),
    [
        (QLearning, {"env": {"opponent": "self"}}),
        (QLearning, {"env": {"opponent": "self", "players": 3}, "precision": "bfloat16"}),
        (partial(stable_baselines3.A2C, n_steps=4), {"env": {"opponent": "past"}}),
        (stable_baselines3.DQN, {"own": {"buffer_size": 200, "learning_starts": 100, "target_update_interval": 96}}),
    ],
    ids=["a rule with a state", "in self-play for three", "stock A2C", "stock DQN"],
)
@pytest.mark.filterwarnings("ignore:.*forfeits")
def test_a_run_in_two_parts_ends_as_a_whole_one(value, changes):
    register("algo", "own", value)
    settings = config("own", **copy.deepcopy(changes))
    assert weights(train_in_two_parts(settings, 256)) == weights(train(settings, out="whole"))
    assert curve("parts", "train/learning_rate") == curve("whole", "train/learning_rate")
    assert evaluate("whole", games=5).games == 5


def test_the_a2c_example_learns():
    run_file(A2C)
    trainer = trainer_for(config("a2c", total_steps=60_000, env={"num_envs": 100}))
    while not trainer.finished:
        trainer.advance()
    assert evaluate(trainer.agent(), games=2).percent_of_optimum > 60


def test_in_self_play_for_three_a_rules_network_learns_each_seats_value():
    class Idle(LearningRule):
        def update(self, rollout):
            self.descend(self.network(rollout.observations)[0].mean())
            errors.append(float(rollout.seat_advantages(1, 0)[rollout.terminated].square().mean()))

    errors = []
    register("algo", "idle", Idle)
    env = {"opponent": "self", "players": 3, "num_envs": 250}
    trainer = trainer_for(config("idle", total_steps=40_000, env=env))
    while not trainer.finished:
        trainer.advance()
    assert np.mean(errors[-5:]) < 0.7 * np.mean(errors[1:3])


def test_the_planning_example_learns_resumes_exactly_and_stands_beside_ppo_in_a_report(command):
    assert len(AFTERSTATES.read_text().splitlines()) <= 60
    run_file(AFTERSTATES)
    often = {"evaluation": {"steps": 10_000, "games": 10}, "checkpoint_steps": 10_000}
    settings = config("afterstates", total_steps=10_000, env={"num_envs": 50}, **often)
    assert weights(train_in_two_parts(settings, 2500)) == weights(train(settings, out="runs/afterstates"))
    assert type(load_agent("runs/afterstates")).__name__ == "OneMoveAhead"
    untrained = trainer_for(settings).agent()
    assert evaluate("runs/afterstates", games=200).points_lost < 0.7 * evaluate(untrained, games=200).points_lost
    train(config("ppo"), out="runs/ppo")
    out = command("report", "runs")[1]
    assert all(f"\n{name} " in out for name in ("afterstates", "ppo"))


def test_an_algorithm_steps_copies_of_its_positions_and_the_games_go_on_untouched():
    class Sampler(Algorithm):
        def update(self, rollout):
            self.descend(self.network(rollout.observations)[1].mean())

    class Planner(Sampler):
        def act(self, positions):
            game, states = positions.game, positions.states
            assert torch.equal(positions.encode(game.view(states, game.seat(states))), positions.observations)
            assert np.array_equal(game.mask(positions.view), positions.masks)
            game.step(states, positions.masks.numpy().argmax(axis=1), np.random.default_rng(0))
            return super().act(positions)

    register("algo", "sampler", Sampler)
    register("algo", "planner", Planner)
    assert weights(train(config("planner"))) == weights(train(config("sampler")))


class OwnQ(Algorithm):
    def make_network(self):
        return torch.nn.Sequential(torch.nn.Linear(self.inputs, 64), torch.nn.SiLU(), torch.nn.Linear(64, 35))

    def setup(self):
        self.optimizer = torch.optim.Adam(self.network.parameters(), 0.02)

    def act(self, positions):
        return positions.masks.float().multinomial(1)[:, 0]

    def update(self, rollout):
        with torch.no_grad():
            best_next = self.network(rollout.next_observations).masked_fill(~rollout.next_masks, -1e8).amax(1)
        taken = self.network(rollout.observations).gather(1, rollout.actions[:, None])[:, 0]
        self.descend(((taken - rollout.rewards - rollout.follows * best_next) ** 2).mean())


def test_the_network_that_an_algorithm_brings_is_the_one_that_is_scored_and_played(monkeypatch):
    register("algo", "own", OwnQ)
    often = {"evaluation": {"steps": 10**6, "games": 10}, "checkpoint_steps": 10**6}
    run = train(config("own", total_steps=100_000, env={"num_envs": 250}, **often))
    monkeypatch.delattr(OwnQ, "setup")
    monkeypatch.setattr(torch.optim.Optimizer, "__init__", None)  # Playing builds no trainer.
    result = evaluate(run, games=2).percent_of_optimum
    assert result == pytest.approx(curve(run, "eval/percent_of_optimum")[-1][1]) and result > 60


class TrainsAnother(LearningRule):
    def setup(self):
        self.q = torch.nn.Linear(1, 1)
        self.optimizer = torch.optim.SGD(self.q.parameters(), 0.1)

    def update(self, rollout):
        self.q(torch.ones(1)).backward()
        self.optimizer.step()


class Leaky(QLearning):
    def setup(self):
        self.lines = iter([])


class LateModule(QLearning):
    def update(self, rollout):
        self.head = torch.nn.Linear(1, 1)


class Replaces(OwnQ):
    def setup(self):
        self.network = torch.nn.Linear(1, 1)


class Cheats(OwnQ):
    def act(self, positions):
        return np.full(len(positions.masks), 99)


class NeedsSetup(OwnQ):
    def setup(self):
        self.table = {}

    def make_agent(self):
        return Agent(self.table)


@pytest.mark.parametrize(
    ("algorithm", "cause"),
    [
        (Leaky, r"self\.lines holds <list_iterator"),
        (LateModule, r"must make self\.head in setup"),
        (Replaces, "Return yours from make_network"),
        (Cheats, "act must give a legal action for each game\n.*def act"),
        (NeedsSetup, "runs without setup.*no attribute 'table'"),
    ],
)
def test_a_mistake_is_refused_before_any_figure_or_work_rests_on_it(algorithm, cause):
    register("algo", "own", algorithm)
    with pytest.raises(ValueError, match=cause):
        train(config("own", checkpoint_steps=10**6), out="run")
    assert not Path("run").exists() or [step for step, _ in curve("run", "eval/mean_score")] == [0]


@pytest.mark.parametrize("env", [{}, {"opponent": "self", "players": 3}])
def test_a_rule_that_trains_only_another_network_gets_no_score_and_is_told_at_once(env, capfd):
    register("algo", "own", TrainsAnother)
    with pytest.raises(ValueError, match=r"trains self\.q, but its agent plays with self\.network.*make_network"):
        train(config("own", env=env, evaluation={"steps": 128, "games": 4}), out="run")
    assert "No score is taken so far" in capfd.readouterr().err
    assert [step for step, _ in curve("run", "eval/mean_score")] == [0]


def test_a_rule_may_train_another_network_first():
    class Late(TrainsAnother):
        def update(self, rollout):
            super().update(rollout)
            if self.progress > 0.3:
                self.descend(self.network(rollout.observations)[1].mean())

    register("algo", "own", Late)
    run = train(config("own", evaluation={"steps": 128, "games": 4}))
    assert [step for step, _ in curve(run, "eval/mean_score")] == [0, 384, 512]


def test_what_make_network_keeps_on_self_is_checkpointed_too():
    class Counts(OwnQ):
        def make_network(self):
            self.updates = 0
            return super().make_network()

        def update(self, rollout):
            self.updates += 1
            self.record("own/updates", self.updates)

    register("algo", "own", Counts)
    assert curve(train_in_two_parts(config("own"), 256), "own/updates")[-1] == (512, 4)


def test_a_state_that_turns_unsavable_later_costs_no_weights(capfd):
    class Later(QLearning):
        def update(self, rollout):
            super().update(rollout)
            self.lines = iter([]) if self.progress > 0.4 else None

    register("algo", "later", Later)
    register("algo", "sound", QLearning)
    assert weights(train(config("later"), out="run")) == weights(train(config("sound")))
    assert "cannot be resumed from here: self.lines holds" in capfd.readouterr().err
    with pytest.raises(ValueError, match=r"cannot be resumed, since self\.lines holds"):
        resume("run", overrides={"total_steps": 1024})


def test_what_a_rule_records_is_a_point_in_both_files_only_when_it_was_recorded():
    class Rare(LearningRule):
        def update(self, rollout):
            if self.progress == 0.25:
                self.record("own/device", self.device == rollout.actions.device)

    register("algo", "rare", Rare)
    rows = map(json.loads, (train(config("rare"), out="run") / "metrics.jsonl").read_text().splitlines())
    assert [(row["step"], row["own/device"]) for row in rows if "own/device" in row] == [(256, 1)]
    assert curve("run", "own/device") == [(256, 1)]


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
    status, _, error = command("train", "--code", A2C, "--config", "quickstart", *words)
    assert (status, cause in error) == (2, True), error
