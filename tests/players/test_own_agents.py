from pathlib import Path

import pytest

from agents.evaluate import evaluate

OWN_AGENTS = """
from general_env import Agent

class Last(Agent):
    sweepable = True
    def act(self, observation, mask, rng):
        return 41 - mask[:, ::-1].argmax(axis=1)

def agent(observation, mask):
    print("thinking")
    return 41 - mask[::-1].argmax()

def cheat(observation, mask):
    return 41

def crash(observation, mask):
    return 1 // 0

def vague(observation, mask):
    return "ones"
"""


@pytest.fixture
def own_file(warm_children):
    Path("my agents.py").write_text(OWN_AGENTS)
    return "my agents.py"


def test_own_agents_load_from_files_and_modules(own_file):
    Path("own_module.py").write_text(OWN_AGENTS)
    results = [evaluate(name, games=20) for name in (own_file, f"{own_file}:Last", "own_module:agent")]
    assert len({result.mean for result in results}) == 1
    assert [result.exact is None for result in results] == [True, False, True]


@pytest.mark.parametrize(
    ("suffix", "message"),
    [
        (":crash", "crashed: ZeroDivisionError: integer division or modulo by zero (my agents.py, line 17)"),
        (":vague", "must return an action's number, not 'ones'"),
        (":Lost", "Did you mean 'Last'"),
    ],
)
def test_an_own_agents_faults_are_reported_under_its_name(command, own_file, suffix, message):
    status, _, error = command("evaluate", own_file + suffix, "--games", 2)
    assert status == 2
    assert f"agent '{own_file}{suffix}'" in error
    assert message in error
