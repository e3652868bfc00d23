"""A study with a user's code: when it reuses a run, and what it leaves as a lone run would have it."""

import json
from pathlib import Path

import pytest
import torch
from gymnasium.wrappers.vector import NormalizeReward
from released import run_with_its_code
from stable_baselines3.common.callbacks import BaseCallback
from support import weights
from support.runs import own_config, report_rows, summary_of

from agents.plugins import register
from agents.studies.runner import Runner
from agents.studies.segments import recipe_of, train_segment, train_segment_elsewhere
from agents.studies.study import Study
from agents.system.user_code import UserCode
from agents.train import train
from agents.training.plan import plan_new_run

pytestmark = pytest.mark.usefixtures("own_registry", "short_evaluations")
NO_CODE = UserCode((), ())

SCRIPT = """
from agents.plugins import LearningRule, register

SCALE = 1

def loss(values):
    return SCALE * values.mean()

class Rule(LearningRule):
    def update(self, rollout):
        self.descend(loss(self.network(rollout.observations)[1]))

register("algo", "own", Rule)
"""


class InQuarters:
    """Trains in this process, and resumes after each quarter, as a search and a Ray cluster do."""

    slots, segments = 1, 4

    def train(self, recipe, folder, until, threads):
        train_segment(NO_CODE, recipe, folder, until)


def runner_and_job(config):
    Path("base.json").write_text(json.dumps(config))
    study = Study({"base": "base.json"}, Path("study"))
    return Runner(study, InQuarters()), study.grid_jobs()[0]


@pytest.mark.parametrize(
    ("old", "new", "is_stale"),
    [
        ("SCALE = 1", "SCALE = 2", True),
        ("values.mean()", "values.sum()", True),
        ("Rule)\n", "Rule)\nSCALE = 2\n", True),
        ("SCALE = 1", "# A remark.\nSEEDS = [0, 1]\nSCALE = 1", False),
    ],
    ids=["a constant", "a helper", "a constant that is set after registering", "what the rule does not use"],
)
def test_an_edit_to_what_a_scripts_rule_uses_makes_its_runs_stale(old, new, is_stale, own_registry):
    def run_script(text):
        own_registry()
        Path("script.py").write_text(text)
        exec(compile(text, Path("script.py").resolve(), "exec"), {"__name__": "__main__", "__file__": "script.py"})
        return runner_and_job(own_config("own", total_steps=128))

    runner, job = run_script(SCRIPT)
    assert runner.train(job, 1)
    runner, job = run_script(SCRIPT.replace(old, new))
    assert runner.is_outdated(job) == is_stale


def test_a_wrappers_state_and_a_callbacks_stop_outlast_the_resumes_that_nobody_asked_for(command, no_plots):
    class Stops(BaseCallback):
        def _on_step(self):
            return self.n_calls < 7

    register("wrapper", "normal", NormalizeReward)
    register("callback", "stops", Stops)
    config = own_config("ppo", env={"wrappers": "normal"}, callbacks="stops")
    runner, job = runner_and_job(config)
    runner.finish(job)
    assert summary_of("study/base/seed-0")["steps"] == 256
    assert weights("study/base/seed-0") == weights(train(config))
    command("report", "study")
    assert report_rows("runs.csv")[0]["finished"] == "True"


def test_runs_of_one_code_from_two_releases_form_one_setting(command, no_plots):
    old, _ = run_with_its_code("1.1", "rule-with-state")
    new = train(old / "config.yaml", overrides={"seed": 1})
    assert command("report", old, new)[0] == 0
    assert len({row["setting"] for row in report_rows("runs.csv")}) == 1


def test_a_run_on_ray_takes_no_gpu_since_none_is_reserved(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr("agents.config.schema._GPU_WORTHY_WEIGHTS", 1)
    files = train_segment_elsewhere(NO_CODE, recipe_of(plan_new_run(own_config("ppo"))), {}, 128)
    assert json.loads(files["summary.json"])["device"] == "cpu"
