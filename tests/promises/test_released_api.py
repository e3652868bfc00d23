"""A program or a script that was written against a release's docs keeps working."""

import ast
import inspect
import json
import pkgutil
from pathlib import Path

import pytest
from json_differences import differences
from released import entries_of, examples_in, recorded
from support import ROOT

from agents.arena import arena
from agents.evaluate import evaluate
from agents.solve import solve, tabular_model


@pytest.mark.parametrize(("release", "name"), entries_of("names.json"))
def test_a_name_imports_and_takes_the_released_arguments(release, name):
    found, then = pkgutil.resolve_name(name), recorded("names.json", release)[name]
    if then is None:  # It is not for calling.
        return
    signature = inspect.signature(found)
    positional = [old["name"] for old in then if old["positional"]]
    assert signature.bind_partial(*positional).arguments == {key: key for key in positional}
    signature.bind(**{old["name"]: None for old in then})
    signature.bind(**{old["name"]: None for old in then if "default" not in old})
    defaults = {old["name"]: old["default"] for old in then if "default" in old}
    if name == "general_env.Agent.predict":  # It was ignored, and None now gives what False gave.
        defaults["deterministic"] = "None"
    assert {key: repr(signature.parameters[key].default) for key in defaults} == defaults


def test_results_keep_their_attributes():
    solution, result = solve(rules="mini"), evaluate("random", rules="mini", games=2)
    standings = arena(["random", "greedy"], rules="mini", games=2)
    for holder, attributes in [
        (solution, "game value"),
        (solution.game, "id title players rules n_actions view_space reasons boxes"),
        (result, "agent games mean ci95 exact points_lost optimum share share_lost share_ci95 mistakes boxes"),
        (result, "points_lost_ci95 fair_share"),
        (result.boxes["sixes"], "mean rate"),
        (standings, "pairs ratings ratings_ci95 cycles shares failed"),
        (standings.pairs[0], "a b games wins ties losses share ci95"),
        (tabular_model(rules="mini"), "game observations mask rewards transitions start"),
    ]:
        assert [name for name in attributes.split() if not hasattr(holder, name)] == []


@pytest.mark.parametrize(("release", "name"), entries_of("flags.json"))
def test_a_command_takes_the_released_flags(release, name, command):
    """With --help at the end, the flags are read and nothing is done."""
    for flag, *values in map(str.split, recorded("flags.json", release)[name]):
        assert command(name, flag, *["2"] * len(values), "--help")[0] == 0, flag
    assert command(name, "--never-released", "--help")[0] == 2


@pytest.mark.parametrize(("release", "line"), entries_of("printed.json"))
def test_a_command_prints_the_released_json(release, line, command):
    Path("rules.yaml").write_text("rolls: 2")
    status, output, _ = command(*line.split())
    assert status == 0
    assert not list(differences(json.loads(output), recorded("printed.json", release)[line], values=False))


def without_comments(examples):
    return [ast.dump(ast.parse(example)) for example in examples]


@pytest.mark.filterwarnings("ignore:.*forfeits")
@pytest.mark.parametrize(("release", "page"), entries_of("examples.json"))
def test_the_released_examples_run(release, page, own_registry, short_evaluations):
    then, now = recorded("examples.json", release)[page], examples_in(ROOT / page) if (ROOT / page).exists() else []
    if without_comments(now[: len(then)]) == without_comments(then):
        pytest.skip("today's page begins with the same examples, and the tests of the docs run them")
    names = {"__name__": "example"}
    for example in then:
        exec(compile(example, page, "exec"), names)
