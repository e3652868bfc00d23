"""A program or a script that was written against the first release's docs keeps working."""

import inspect
import json
import pkgutil
from pathlib import Path

import pytest
from released import differences, examples_in, recorded
from support import ROOT

from agents.evaluate import evaluate
from agents.solve import solve

NAMES, FLAGS = recorded("names.json"), recorded("flags.json")
PRINTED, EXAMPLES = recorded("printed.json"), recorded("examples.json")


@pytest.mark.parametrize("name", NAMES)
def test_a_name_imports_and_takes_the_released_arguments(name):
    found, then = pkgutil.resolve_name(name), NAMES[name]
    if then is None:  # It is not for calling.
        return
    signature = inspect.signature(found)
    positional = [old["name"] for old in then if old["positional"]]
    assert signature.bind_partial(*positional).arguments == {key: key for key in positional}
    signature.bind(**{old["name"]: None for old in then})
    signature.bind(**{old["name"]: None for old in then if "default" not in old})
    defaults = {old["name"]: old["default"] for old in then if "default" in old}
    assert {key: repr(signature.parameters[key].default) for key in defaults} == defaults


def test_results_keep_their_attributes():
    solution, result = solve(rules={"rolls": 2}), evaluate("random", rules={"rolls": 2}, games=2)
    for holder, attributes in [
        (solution, "game value"),
        (solution.game, "id title players rules n_actions view_space reasons"),
        (result, "agent games mean ci95 exact points_lost optimum share share_lost share_ci95 mistakes boxes"),
        (result.boxes["ones"], "mean rate"),
    ]:
        assert [name for name in attributes.split() if not hasattr(holder, name)] == []


@pytest.mark.parametrize("name", FLAGS)
def test_a_command_takes_the_released_flags(name, command):
    """With --help at the end, the flags are read and nothing is done."""
    for flag, *values in map(str.split, FLAGS[name]):
        assert command(name, flag, *["2"] * len(values), "--help")[0] == 0, flag
    assert command(name, "--never-released", "--help")[0] == 2


@pytest.mark.parametrize("line", PRINTED)
def test_a_command_prints_the_released_json(line, command):
    Path("rules.yaml").write_text("rolls: 2")
    status, output, _ = command(*line.split())
    assert status == 0
    assert not list(differences(json.loads(output), PRINTED[line], values=False))


@pytest.mark.filterwarnings("ignore:.*forfeits")
@pytest.mark.parametrize("page", EXAMPLES)
def test_the_released_examples_run(page):
    if (ROOT / page).exists() and examples_in(ROOT / page) == EXAMPLES[page]:
        pytest.skip("today's page has the same examples, and the tests of the docs run them")
    names = {"__name__": "example"}
    for example in EXAMPLES[page]:
        exec(compile(example, page, "exec"), names)
