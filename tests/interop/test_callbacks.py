"""Stable-Baselines3's callbacks in our trainer: what they see, what they record, and their state on a resume."""

import csv
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from gymnasium.wrappers.vector import NormalizeReward, TransformReward
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from seeded_play import agents_moves
from stable_baselines3.common.callbacks import BaseCallback, CallbackList, CheckpointCallback, LogEveryNTimesteps
from stable_baselines3.common.logger import CSVOutputFormat, Image, configure
from support import board, curve, weights
from support.runs import logged, own_config, summary_of, train_in_two_parts

from agents.plugins import register
from agents.registry import load_agent
from agents.train import resume, train
from agents.vec_env import make_vec_env

pytestmark = pytest.mark.usefixtures("own_registry", "short_evaluations")


class StopsAtCall(BaseCallback):
    def __init__(self, call):
        super().__init__()
        self.call = call

    def _on_step(self):
        return self.n_calls < self.call


@pytest.mark.parametrize(("algo", "steps_a_rollout"), [("ppo", 4), ("dqn", 1), ("stock", 4)])
def test_a_callback_sees_one_training_with_every_step_and_changes_nothing(algo, steps_a_rollout):
    class Spy(BaseCallback):
        def _on_training_start(self):
            self.events, self.endings, self.remaining = [self.locals["total_timesteps"]], 0, []

        def _on_rollout_start(self):
            self.events.append("start")
            self.remaining.append(self.model._current_progress_remaining)

        def _on_step(self):
            self.events.append("step")
            assert len(self.locals["actions"]) == len(self.locals["rewards"]) == len(self.locals["new_obs"]) == 32
            assert (self.num_timesteps, self.model._total_timesteps) == (32 * self.n_calls, 512)
            for done, info in zip(self.locals["dones"], self.locals["infos"], strict=True):
                assert done == ("terminal_observation" in info) == ("episode" in info)
                self.endings += done
            return True

        def _on_rollout_end(self):
            self.events.append("end")

        def _on_training_end(self):
            self.events.append(self.num_timesteps)

    register("algo", "stock", partial(MaskablePPO, n_steps=4, n_epochs=1))
    spy, rollouts = Spy(), 16 // steps_a_rollout
    assert weights(train(own_config(algo), callback=spy)) == weights(train(own_config(algo)))
    assert spy.events == [512, *["start", *["step"] * steps_a_rollout, "end"] * rollouts, 512]
    assert spy.remaining == pytest.approx(1 - np.arange(rollouts) / rollouts)
    assert spy.endings > 32


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_stock_callbacks_evaluate_and_save_the_trained_weights(algo):
    judge = MaskableEvalCallback(make_vec_env("General-v0", num_envs=2, rules="mini"), eval_freq=6, warn=False)
    last_step = own_config(algo)["total_steps"] // 32
    run = train(own_config(algo), overrides={"total_steps": 512}, callback=[judge], out="run")
    assert [step for step, _ in curve(run, "eval/mean_reward")] == list(logged(run, "eval/mean_reward")) == [192, 384]

    class Saves(CheckpointCallback):
        def _on_training_end(self):
            self.model.save("last.zip")

    run = train(own_config(algo), callback=Saves(last_step, "saved"))
    assert Path("saved/rl_model_512_steps.zip").is_file()
    assert agents_moves(load_agent("sb3:last.zip", rules="mini")) == agents_moves(load_agent(run))


class Sets(BaseCallback):
    def __init__(self, **attributes):
        super().__init__()
        self.attributes = attributes

    def _on_step(self):
        if self.n_calls == 1:
            vars(self.model).update(self.attributes)
        return True


def test_what_a_callback_sets_on_the_model_takes_effect_or_is_refused():
    register("callback", "sets", partial(Sets, n_epochs=2, ent_coef=0.5, vf_coef=0.1, clip_range=lambda _: 0.01))
    same = {"ppo.epochs": 2, "ppo.entropy_start": 0.5, "ppo.entropy_end": 0.5, "ppo.value_weight": 0.1}
    run = train_in_two_parts(own_config("ppo", callbacks="sets"), 256)
    assert weights(run) == weights(train(own_config("ppo"), overrides=same | {"ppo.clip_range": 0.01}))
    with pytest.raises(ValueError, match=r"sets model\.target_kl, which ppo would ignore"):
        train(own_config("ppo"), callback=Sets(target_kl=0.1))


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_the_model_shows_the_training_as_it_is(algo):
    class Reads(LogEveryNTimesteps):
        def _on_rollout_end(self):
            model = self.model
            if algo == "ppo":
                assert sum(len(batch.actions) for batch in model.rollout_buffer.get(50)) == 128
            else:
                targets.add(model.q_net_target.value.bias.item())
            rates.append(model.ent_coef if algo == "ppo" else model.exploration_rate)

    rates, targets, tag = [], set(), "train/ent_coef" if algo == "ppo" else "rollout/exploration_rate"
    run = train(own_config(algo), callback=Reads(256))
    assert rates[-1] == logged(run, tag)[512]
    assert algo == "ppo" or len(targets) > 10


class Records(BaseCallback):
    def _on_training_start(self):
        self.logger.output_formats.append(CSVOutputFormat("own.csv"))
        self.seen = {}

    def _on_step(self):
        self.logger.record_mean("own/mean_call", self.n_calls)
        self.logger.record("own/word", "text")
        self.logger.record("own/picture", Image(np.zeros((1, 2, 2)), "CHW"), exclude="csv")
        self.seen[self.num_timesteps] = [
            self.logger.name_to_value.get(tag) for tag in ("eval/points_lost", "train/loss")
        ]
        return True


def test_a_callbacks_figures_join_the_runs_and_it_sees_the_others():
    run = train(own_config("ppo", evaluation={"steps": 256, "games": 4}), callback=(callback := Records()), out="run")
    means = {128: 2.5, 256: 6.5, 384: 10.5, 512: 14.5}  # Each of the four calls since the last point.
    assert dict(curve(run, "own/mean_call")) == logged(run, "own/mean_call") == means
    assert logged(run, "own/word")[128] == "text"
    assert board(run).Tags()["images"] == ["own/picture"]
    assert [step for step, _ in curve(run, "train/loss")] == [128, 256, 384, 512]  # Each once.
    assert callback.seen[288] == [logged(run, "eval/points_lost")[256], logged(run, "train/loss")[256]]
    with Path("own.csv").open() as file:
        rows = list(csv.DictReader(file))
    for tag in ("own/mean_call", "train/loss", "eval/points_lost"):
        assert [float(row[tag]) for row in rows if row[tag]] == list(logged(run, tag).values())


def test_a_callback_that_brings_its_own_logger_still_reaches_the_run():
    class Configures(Records):
        def _on_training_start(self):
            self.model.set_logger(configure("own", ["csv"]))
            self.seen = {}

    assert list(logged(train(own_config("ppo"), callback=Configures()), "own/mean_call")) == [128, 256, 384, 512]
    assert "eval/mean_score" in Path("own/progress.csv").read_text()


def test_an_open_run_of_weights_and_biases_gets_every_figure(monkeypatch):
    rows = []
    monkeypatch.setitem(sys.modules, "wandb", SimpleNamespace(run=SimpleNamespace(log=rows.append)))
    run = train(own_config("ppo"), callback=Records())
    for tag in ("own/mean_call", "train/loss", "eval/mean_score"):
        assert {row["global_step"]: row[tag] for row in rows if tag in row} == logged(run, tag)


def noisy(envs):
    rng = np.random.default_rng(0)
    return TransformReward(envs, lambda rewards: rewards + rng.random(len(rewards)))


@pytest.mark.parametrize("wrapper", [NormalizeReward, noisy])
def test_a_wrapper_keeps_its_state_on_a_resume(wrapper):
    register("wrapper", "own", wrapper)
    settings = own_config("ppo", env={"wrappers": "own"})
    assert weights(train_in_two_parts(settings, 256)) == weights(train(settings))


def test_a_callback_keeps_its_state_and_what_it_has_recorded_on_a_resume():
    register("callback", "records", Records)
    register("callback", "stops", lambda: CallbackList([StopsAtCall(10)]))
    settings = own_config("ppo", callbacks=["records", "stops"], log_steps=384)
    run = train_in_two_parts(settings, 256)
    assert (summary_of(run)["steps"], summary_of(run)["stopped_by_callback"]) == (384, True)
    assert logged(run, "own/mean_call") == {384: 6.5}
    assert weights(run) == weights(train(settings))


def test_a_resume_goes_on_after_a_stop_with_the_settings_of_the_callback_that_it_is_given():
    run = train(own_config("ppo"), callback=StopsAtCall(3))
    assert summary_of(run)["steps"] == 128
    assert summary_of(resume(run, callback=StopsAtCall(10)))["steps"] == 384
    assert weights(resume(run)) == weights(train(own_config("ppo")))
    assert not summary_of(run)["stopped_by_callback"]
