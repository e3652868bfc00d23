"""An arena that keeps its results."""

import json
from pathlib import Path

import pytest

from agents.arena import arena
from agents.lookup.versions import version_of

GAME = ("--rules", "mini", "--games", 20, "--json")
PLAYS = "import numpy as np\nagent = lambda observation, mask: mask.nonzero()[0][int(np.loadtxt('%s.txt'))]"


def student(name, place):
    Path(name).mkdir(exist_ok=True)
    Path(name, "agent.py").write_text(PLAYS % "place")
    Path(name, "place.txt").write_text(str(place))
    return f"{name}/agent.py"


def kept_pairs():
    lines = Path("cup/results.jsonl").read_text().splitlines()
    return [sorted(side["name"] for side in json.loads(line)["sides"]) for line in lines]


def test_a_late_or_changed_entrant_plays_only_its_own_pairs(command, warm_children):
    names = ["random", "greedy", student("ada", 0)]
    command("arena", *names, *GAME, "--out", "cup")
    command("arena", late := student("ben", -1), *names, *GAME, "--out", "cup")
    assert sorted(kept_pairs()[3:]) == sorted(sorted([late, name]) for name in names)
    student("ada", -1)
    grown = command("arena", late, *names, *GAME, "--out", "cup")[1]
    assert [names[2] in pair for pair in kept_pairs()[6:]] == [True] * 3
    assert grown == command("arena", late, *names, *GAME)[1]
    assert late in Path("cup/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("players", [2, 3])
def test_one_that_was_stopped_ends_with_the_same_table(command, players):
    words = "arena", "random", "beginner", "greedy", "heuristic", "--players", players, *GAME, "--out", "cup"
    whole, results = command(*words)[1], Path("cup/results.jsonl")
    results.write_bytes(results.read_bytes()[: results.stat().st_size * 2 // 3])
    _, again, remarks = command(*words)
    assert (again, "tables are kept" in remarks) == (whole, True)
    assert "was begun with 0 as its seed" in command(*words, "--seed", 3)[2]


def test_at_a_larger_table_an_offender_is_last_and_the_others_are_still_compared():
    standings = arena(["optimal", "random", lambda *_: 31], rules="mini", players=3, games=60)
    between_the_others, *against_it = standings.pairs
    assert (between_the_others.share > 0.8, [pair.share for pair in against_it]) == (True, [1, 1])
    assert standings.shares["<lambda>"] == 0


def test_an_entrants_version_follows_its_own_files_and_no_classmates():
    files = {
        "ada.py": "import helper\nbest = max(1, 2)\nweights = open(f'{best}.npy'), open('a.log', 'a')" + "#" * 10**6,
        "helper.py": "",
        "2.npy": "",
        "max.py": "",
        "a.log": "",
        "ben.onnx": "",
    }
    for name, content in files.items():
        Path(name).write_text(content)
    changed = []
    for name in files:
        before = version_of("ada.py", Path("cup"))
        Path(name).write_text(f"{files[name]}\n")
        changed += [name] * (version_of("ada.py", Path("cup")) != before)
    assert changed == ["ada.py", "helper.py", "2.npy"]
