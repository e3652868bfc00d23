import json
from pathlib import Path

import pytest

from agents.scoring.standings import Pair, Standings
from agents.system import limits

STUDENTS = {
    "ada": "def agent(observation, mask):\n    print('hello')\n    return mask.argmax()",
    "cheat": "def agent(observation, mask):\n    return 31",
    "crash": "def agent(observation, mask):\n    return 1 // 0",
    "exit": "import os\ndef agent(observation, mask):\n    os._exit(3)",
    "quit": "import sys\nsys.exit()",
    "typo": "def agent(:",
}


def test_a_class_tournament_outlives_its_entrants(command, warm_children):
    Path("class").mkdir()
    for name, code in STUDENTS.items():
        Path(f"class/{name}.py").write_text(code)
    status, out, _ = command("arena", "greedy", "class/*.py", "class/no-run", "--games", 11, "--json")
    result = json.loads(out)
    assert status == 0
    assert [(Path(p["a"]).stem, Path(p["b"]).stem, p["games"], p["wins"]) for p in result["pairs"]] == [
        ("greedy", "ada", 11, 11),
        ("greedy", "cheat", 11, 11),
        ("ada", "cheat", 11, 11),
    ]
    assert list(result["ratings"]) == ["greedy", "class/ada.py", "class/cheat.py"]
    causes = {Path(entry["agent"]).stem: entry["error"] for entry in result["failed"]}
    expected = {
        "crash": "ZeroDivisionError",
        "exit": "status 3",
        "quit": "SystemExit",
        "typo": "SyntaxError",
        "no-run": "no such folder",
    }
    assert causes.keys() == expected.keys()
    assert all(expected[name] in cause for name, cause in causes.items())


def test_an_entrant_that_never_answers_fails(command, monkeypatch, warm_children):
    monkeypatch.setattr(limits, "SECONDS_A_CALL", 0.2)
    Path("stuck.py").write_text("import time\ndef agent(observation, mask):\n    time.sleep(999)")
    status, out, _ = command("arena", "random", "stuck.py", "greedy", "--games", 2)
    assert status == 0
    assert "stuck.py gave no answer" in out
    assert "random v greedy" in out


def test_ratings_are_on_the_elo_scale():
    rated = Standings(
        [Pair("a", "b", 10**6, 0, 10**5), Pair("b", "c", 10**6, 0, 10**5), Pair("a", "c", 10**6, 0, 10**4)]
    ).ratings
    assert rated == pytest.approx({"a": 1900, "b": 1500, "c": 1100}, abs=0.2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["greedy"], "at least two"),
        (["greedy", "optimall"], "Did you mean 'optimal'"),
        (["greedy", "*.py"], "no file matches"),
    ],
)
def test_mistakes_are_refused(command, words, message):
    status, _, error = command("arena", *words)
    assert status == 2
    assert message in error
