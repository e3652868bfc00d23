import json
import shutil
from pathlib import Path

import pytest

from agents.system.cli import Parser


def agents_read_from(*words):
    parser = Parser("evaluate", None)
    parser.add_argument("agents", metavar="AGENT", nargs="+")
    parser.add_argument("--opponent", metavar="AGENT")
    return parser.read(words)


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("class [1]/*.py", ["class [1]/ada.py", "class [1]/ben.py"]),
        ("*/?da.py:Mine", ["class [1]/ada.py:Mine"]),
        ("*/[b-z]*.py", ["class [1]/ben.py"]),
        ("sb3:*/*.zip", ["sb3:class [1]/cy.zip"]),
        ("what?", ["what?"]),
    ],
)
def test_wildcards_are_expanded(typed, names):
    Path("class [1]").mkdir()
    for file in ("class [1]/ben.py", "class [1]/ada.py", "class [1]/cy.zip", "what?", "whats"):
        Path(file).touch()
    assert agents_read_from(typed).agents == names
    if len(names) == 1:
        assert agents_read_from("random", "--opponent", typed).opponent == names[0]
    else:
        with pytest.raises(ValueError, match="takes one agent"):
            agents_read_from("random", "--opponent", typed)


def test_evaluate_and_report_take_a_wildcard_that_no_shell_expanded(command, trained_run):
    shutil.copytree(trained_run, "runs/first")
    assert command("report", "runs/*")[0] == 0
    assert "runs/first" in Path("report/runs.csv").read_text()
    (row,) = json.loads(command("evaluate", "runs/*", "--games", 2, "--json")[1])
    assert row["agent"] == "runs/first"


@pytest.mark.parametrize("words", [["evaluate", "random"], ["arena", "random", "heuristic"], ["solve"]])
def test_a_map_without_a_game_asks_for_the_game(command, words):
    Path("mine.yaml").touch()
    status, _, error = command(*words, "--map", "mine.yaml")
    assert status == 2
    assert "--env Conquest-v0 or --env Orders-v0" in error
