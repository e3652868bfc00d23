"""Entrants cannot affect each other."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import torch

from agents.evaluate import evaluate
from agents.system import limits

RULES = {"rolls": 1}
GAME = ("--rules", "rules.yaml", "--games", 20, "--json")
USES_HELPERS = "from helpers import pick\ndef agent(observation, mask):\n    return pick(mask)\n"

# Each move depends on a count that is kept in a helper, and on both global generators.
RESTLESS = """
import os, random
import numpy as np
import helpers
os.chdir(os.path.dirname(__file__))
def agent(observation, mask):
    helpers.moves += 1
    return np.flatnonzero(mask)[(helpers.moves + random.randrange(2) + np.random.randint(2)) % mask.sum()]
"""


@pytest.fixture(autouse=True)
def rules_file(empty_working_directory):
    Path("rules.yaml").write_text(json.dumps(RULES))


def student(name, agent=USES_HELPERS, helpers=""):
    Path("class", name).mkdir(parents=True)
    Path("class", name, "helpers.py").write_text(helpers)
    Path("class", name, "agent.py").write_text(agent)
    return f"class/{name}/agent.py"


def in_this_process(code, **keywords):
    names = {}
    exec(code, names)
    return evaluate(names["agent"], rules=RULES, games=20, **keywords)


def test_each_student_gets_their_own_score_whatever_the_others_do(command, monkeypatch, warm_children):
    monkeypatch.setattr(limits, "SECONDS_A_CALL", 1.5)
    monkeypatch.syspath_prepend(Path.cwd())  # As under `python -m`.
    Path("helpers.py").write_text("raise ImportError('the teacher has one too')")
    picks = {"ben": "mask.nonzero()[0][-1]", "cheat": "41", "crash": "os._exit(3)", "cy": "mask.argmax()"}
    for name, pick in (picks | {"asleep": "time.sleep(999)"}).items():
        student(name, helpers=f"import os, time\npick = lambda mask: {pick}")
    status, out, error = command("evaluate", "class/*/agent.py", *GAME)
    asleep, ben, cheat, crash, cy = json.loads(out)
    for name, row in {"ben": ben, "cy": cy}.items():
        assert row["mean"] == in_this_process(f"agent = lambda observation, mask: {picks[name]}").mean
    assert ben["mean"] != cy["mean"]
    assert (crash["agent"], crash["error"]) == ("class/crash/agent.py", "exited with status 3")
    assert cheat["illegal"] == 20
    assert "gave no answer" in asleep["error"]
    assert status == 2
    assert "2 of 5 agents failed" in error


@pytest.mark.parametrize("file", ["summary.json", "config.yaml"])
def test_a_damaged_run_costs_only_itself(command, trained_run, file):
    shutil.copytree(trained_run, "run")
    Path("run", file).write_text("{")
    status, out, _ = command("evaluate", "run", "random", *GAME)
    damaged, sound = json.loads(out)
    assert file in damaged["error"]
    assert (status, sound["mean"]) == (2, evaluate("random", rules=RULES, games=20).mean)


def test_a_file_scores_as_it_does_in_this_process():
    code = """
import random
import numpy as np
from general_env import Agent
class agent(Agent):
    def act(self, observation, mask, rng):
        noise = rng.random(mask.shape) + rng.spawn(1)[0].random(mask.shape)
        return ((noise + np.random.rand(*mask.shape) * random.random()) * mask).argmax(axis=1)
"""
    against = {"players": 3, "opponent": "random", "seed": 5}
    apart, here = evaluate(student("ada", code), rules=RULES, games=20, **against), in_this_process(code, **against)
    assert (apart.mean, apart.share, apart.points_lost) == (here.mean, here.share, here.points_lost)


def test_torchs_generator_is_seeded_though_it_is_imported_late():
    code = """
def agent(observation, mask):
    import torch
    return torch.multinomial(torch.tensor(mask).float(), 1)[0]
"""

    before = torch.get_rng_state()
    assert evaluate(student("ada", code), rules=RULES, games=20).score_counts == in_this_process(code).score_counts
    assert torch.equal(torch.get_rng_state(), before)


def test_an_opponent_that_is_code_starts_afresh_for_each_agent(command, warm_children):
    opponent = student("ada", RESTLESS, "moves = 0")
    out = command("evaluate", "random", "greedy", "random", "--opponent", opponent, "--players", 3, *GAME)[1]
    first, _, again = json.loads(out)
    assert first == again


def test_a_file_sees_what_the_program_has_set_in_its_helpers(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("tuned_helpers.py").write_text("PLACE = 0")
    Path("mine.py").write_text("import tuned_helpers\nagent = lambda _, mask: mask.nonzero()[0][tuned_helpers.PLACE]")
    __import__("tuned_helpers").PLACE = -1
    last = evaluate(lambda _, mask: mask.nonzero()[0][-1], games=20)
    assert evaluate("mine.py", games=20).mean == last.mean
    del sys.modules["tuned_helpers"]


def test_the_time_limit_can_be_lifted(command, monkeypatch, warm_children):
    monkeypatch.setattr(limits, "SECONDS_TO_LOAD", 0)
    Path("slow.py").write_text("agent = lambda _, mask: mask.argmax()")
    words = "evaluate", "slow.py", "random", "--games", 2
    assert "add --no-time-limit" in command(*words)[2]
    assert command(*words, "--no-time-limit")[0] == 0


def test_a_module_that_the_program_has_changed_plays_as_it_is_now(monkeypatch):
    Path("tuned.py").write_text("index = 0\nagent = lambda observation, mask: mask.nonzero()[0][index]")
    monkeypatch.syspath_prepend(Path.cwd())
    __import__("tuned").index = -1
    expected = in_this_process("agent = lambda observation, mask: mask.nonzero()[0][-1]")
    assert evaluate("tuned:agent", rules=RULES, games=20).mean == expected.mean


@pytest.mark.parametrize("once", ["", "import multiprocessing\nmultiprocessing.set_start_method('spawn')"])
def test_a_pairs_result_depends_on_neither_the_order_nor_the_others(command, once, warm_children):
    """With `once`, the entrant cannot be loaded twice in one process."""
    ada = student("ada", once + RESTLESS, "moves = 0")
    games = ("--rules", "rules.yaml", "--games", 200, "--json")
    (alone,) = json.loads(command("arena", ada, "random", *games)[1])["pairs"]
    last = json.loads(command("arena", "greedy", "random", ada, *games)[1])["pairs"][-1]
    assert (alone["a"], alone["wins"], alone["losses"]) == (last["b"], last["losses"], last["wins"])


def test_an_entrant_may_use_pools_on_its_own_functions(command):
    code = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
def twice(number):
    return 2 * number
def agent(observation, mask, tried=[]):
    if not tried:
        with multiprocessing.Pool(1) as pool:
            tried += pool.map(twice, [1])
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            tried += pool.map(twice, [2])
    assert tried == [2, 4]
    return mask.argmax()
"""
    result = json.loads(command("arena", student("ada", code), "random", *GAME)[1])
    assert (result["failed"], result["pairs"][0]["games"]) == ([], 20)


def test_an_arena_without_a_game_fails(command):
    status, out, error = command("arena", "random", "runs/none", *GAME)
    assert (status, json.loads(out)["pairs"]) == (1, [])
    assert "fewer than two entrants" in error
