"""Users' features, wrappers, policies and callbacks, by name."""

import contextlib
import csv
import importlib
import json
from pathlib import Path

import numpy as np
import pytest
from support import board, python, tiny_config, weights

from agents.plugins import register
from agents.studies.runner import Runner
from agents.studies.study import Study
from agents.sweep import sweep
from agents.system.processes import ChildProcess
from agents.system.registry import find, lookup
from agents.system.user_code import for_workers, run_file
from agents.train import train

pytestmark = pytest.mark.usefixtures("own_registry", "short_evaluations", "warm_children")

IDEAS = """
import numpy as np
from agents.plugins import register
from idea_helpers import faces

def counts(observation):
    return np.hstack([faces(observation["dice"]), observation["roll"], observation["scorecard"] < 0])

register("features", "counts", counts)
"""
HELPERS = "import numpy as np\ndef faces(dice):\n    return (dice[:, :, None] == np.arange(1, 7)).sum(axis=1)\n"
MORE = """
import numpy as np
from gymnasium.wrappers.vector import TransformReward
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback
from agents.plugins import register

class Narrow(MaskableActorCriticPolicy):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, net_arch=[8], **kwargs)

class Spy(BaseCallback):
    def _on_step(self):
        self.logger.record("spy/most", float(self.locals["rewards"].max()))
        return True

register("wrapper", "zero", lambda envs: TransformReward(envs, np.zeros_like))
register("wrapper", "plus", lambda envs: TransformReward(envs, lambda rewards: rewards + 2))
register("policy", "narrow", Narrow)
register("callback", "spy", Spy)
"""
SMALL = {"env": {"rules": "mini"}, "total_steps": 256}


@pytest.fixture(autouse=True)
def files():
    for name, text in {"ideas.py": IDEAS, "idea_helpers.py": HELPERS, "more.py": MORE}.items():
        Path(name).write_text(text)
    Path("tiny.json").write_text(json.dumps(tiny_config(**SMALL)))
    variants = {"ours": {}, "idea": {"env.observation": "counts", "label": "My idea"}}
    Path("study.json").write_text(json.dumps({"base": "tiny.json", "variants": variants}))


def test_named_parts_train_resume_and_play_and_say_which_code_they_need(command, own_registry):
    code = "--code", "ideas.py", "--code", "more.py"
    named = "env.observation=counts", "env.wrappers=[zero, plus]", "network.policy=narrow", "callbacks=spy"
    assert command("train", *code, "--config", "tiny.json", "--out", "run", *named)[0] == 0
    assert {event.value for event in board("run").Scalars("spy/most")} == {2}
    assert json.loads(Path("run/summary.json").read_text())["code"]["policy narrow"]["file"] == "more.py"
    assert command("train", *code, "--resume", "run", "total_steps=512")[0] == 0
    own_registry()
    status, _, error = command("evaluate", "run")
    assert (status, "needs the features 'counts', which ideas.py registered. Give --code ideas.py" in error) == (
        2,
        True,
    )
    assert command("report", "run")[0] == 0
    assert command("arena", *code, "run@*", "random", "--games", 10)[0] == 0


def test_edited_code_is_remarked_on_and_refused_if_it_acts_differently(command, own_registry):
    assert (
        command("train", "--code", "ideas.py", "--config", "tiny.json", "--out", "run", "env.observation=counts")[0]
        == 0
    )
    edits = {
        "\n# A remark.\n": (0, False),
        "\nunused = 1\n": (0, True),
        "\nfaces = lambda dice: 2 * dice[:, [0] * 6]\n": (2, True),
    }
    for edit, expected in edits.items():
        own_registry()
        Path("ideas.py").write_bytes((IDEAS + edit).replace("\n", "\r\n").encode("utf-8-sig"))
        status, _, error = command("evaluate", "--code", "ideas.py", "run", "--games", 5)
        assert (status, "has been edited since" in error) == expected


def test_a_study_runs_the_code_in_its_workers_and_notices_an_edit(command, own_registry):
    words = "sweep", "--code", "ideas.py", "--config", "study.json"
    assert command(*words)[0] == 0
    assert "2 were finished before" in command(*words)[1]
    own_registry()
    Path("idea_helpers.py").write_text(HELPERS.replace("sum(axis=1)", "sum(axis=1) / 5"))
    _, out, error = command(*words)
    assert "1 were finished before" in out
    assert "My-idea/seed-0 came from other settings or code" in error
    own_registry()
    assert command("report", "runs/study")[0] == 0
    with Path("report/runs.csv").open(encoding="utf-8-sig") as file:
        assert sorted(row["setting"] for row in csv.DictReader(file)) == ["My idea", "ours"]


def test_unedited_code_that_acts_differently_is_neither_kept_by_a_study_nor_pooled(command):
    register("features", "scaled", lambda observation: observation["dice"] / float(Path("knob").read_text()))
    named = {"env.observation": "scaled"}
    for seed, knob in enumerate("12"):
        Path("knob").write_text(knob)
        train("tiny.json", overrides=named | {"seed": seed}, out=f"study/base/seed-{seed}")
    assert command("report", "study")[0] == 0
    assert "behaviour" in Path("report/report.md").read_text()
    study = Study({"base": "tiny.json", "overrides": named, "seeds": [0, 1]}, Path("study"))
    assert [Runner(study, None).is_outdated(job) for job in study.grid_jobs()] == [True, False]


def test_a_worker_that_cannot_see_the_files_gets_copies():
    run_file("ideas.py")
    for name in ("ideas.py", "idea_helpers.py"):
        Path(name).unlink()
    with contextlib.closing(ChildProcess()) as worker:
        worker.call(for_workers().run)
        assert worker.call(find, "features", "counts").origin == find("features", "counts").origin


def test_a_part_that_a_script_registers_reaches_the_workers():
    scale = 3
    register("features", "scaled", lambda observation: observation["dice"] / scale)
    folder = sweep({"base": "tiny.json", "overrides": {"env.observation": "scaled"}}, out="study")
    assert weights(folder / "base/seed-0") == weights(train("tiny.json", overrides={"env.observation": "scaled"}))


def test_runs_with_different_labels_are_never_pooled(command):
    folders = [
        train("tiny.json", overrides={"label": label, "seed": seed}) for seed, label in enumerate(("a b", "c", "c"))
    ]
    assert folders[0].name.endswith("-a-b")
    assert command("report", "runs")[0] == 0
    with Path("report/results.csv").open(encoding="utf-8-sig") as file:
        assert {row["setting"]: row["runs"] for row in csv.DictReader(file) if row["runs"]} == {"a b": "1", "c": "2"}


@pytest.mark.parametrize(
    ("code", "words", "parts"),
    [
        ("", ["env.observation=count"], ["unknown features 'count'", "Did you mean 'counts'", "--code"]),
        ("", ["callbacks=[spy]"], ["unknown callback 'spy'", "callbacks=[spy]"]),
        ("", ["algo=a2c"], ["unknown algo 'a2c'", "--code"]),
        ("", ["env.id=Pig-v0"], ["unknown game 'Pig-v0'", "--code"]),
        ("register('features', 'counts', len)", [], ["twice, first in ideas.py, line 9", "bad.py, line 2: register("]),
        ("register('features', 'flat', len)", [], ["is one of ours", "bad.py, line 2"]),
        ("register('feature', 'x', len)", [], ["Did you mean 'features'", "bad.py, line 2"]),
        ("register('algo', 'seed', len)", [], ["is taken", "bad.py, line 2"]),
        ("x = 1 / 0", [], ["bad.py failed to load: ZeroDivisionError", "bad.py, line 2: x = 1 / 0"]),
        ("def (", [], ["SyntaxError", "bad.py, line 2"]),
        (
            "register('features', 'x', lambda seen: seen['dice'].T)",
            ["env.observation=x"],
            ["not (5, 2)", "bad.py, line 2"],
        ),
        (
            "register('features', 'x', lambda seen: seen['die'])",
            ["env.observation=x"],
            ["KeyError: 'die'", "bad.py, line 2"],
        ),
        ("register('wrapper', 'x', lambda envs: envs.nothing)", ["env.wrappers=x"], ["nothing", "bad.py, line 2"]),
        ("register('callback', 'x', lambda: 3)", ["callbacks=x"], ["BaseCallback, not 3", "bad.py, line 2"]),
        (
            "",
            ["env.observation=counts", "network.group_actions=true"],
            ["begin with game.features", "ideas.py, line 6"],
        ),
    ],
)
def test_a_mistake_gives_its_cause_and_the_users_line_before_any_folder_is_made(command, code, words, parts):
    Path("bad.py").write_text(f"from agents.plugins import register\n{code}\n")
    status, _, error = command("train", "--code", "ideas.py", "--code", "bad.py", "--config", "tiny.json", *words)
    assert status == 2
    assert [part for part in parts if part not in error] == [], error
    assert not Path("runs").exists()


def test_an_installed_package_registers_through_its_entry_point():
    Path("mine-1.dist-info").mkdir()
    Path("mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    Path("mine-1.dist-info/entry_points.txt").write_text("[general_rl.plugins]\nmine = ideas\n")
    script = "from agents.system.registry import lookup; print(lookup('features', 'counts').value.__name__)"
    assert python("-c", script).stdout == "counts\n"


def test_features_that_begin_with_ours_keep_the_grouped_outputs():
    register("features", "more", lambda observation, game: np.hstack([game.features(observation), observation["roll"]]))
    folder = train("tiny.json", overrides={"env.observation": "more", "network.group_actions": True})
    from agents.registry import load_agent

    assert load_agent(folder).model.policy.network.actions.out_features == 210 + 3


def test_a_digest_covers_a_file_that_registers_through_a_function(own_registry):
    digests = set()
    for scale in (1, 2):
        own_registry()
        text = f"from agents.plugins import register\nK = {scale}\ndef f(): register('features', 'k', len)\nf()"
        Path("wrapped.py").write_text(text)
        run_file("wrapped.py")
        digests.add(find("features", "k").origin.digest)
    assert len(digests) == 2


def test_a_part_in_a_package_reaches_a_worker(monkeypatch):
    Path("lab").mkdir()
    for name, text in {
        "__init__": "",
        "idea_helpers": HELPERS,
        "ideas": IDEAS.replace("from idea_", "from .idea_"),
    }.items():
        Path("lab", f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(Path.cwd())
    importlib.import_module("lab.ideas")
    with contextlib.closing(ChildProcess()) as worker:
        worker.call(for_workers().run)
        assert worker.call(lookup, "features", "counts").value.__module__ == "lab.ideas"
