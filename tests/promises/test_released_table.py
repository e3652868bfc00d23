"""The first release's saved games open whole, and its routes answer as they did."""

import re

import numpy as np
import pytest
from released import any_move, copy_of, differences, recorded
from support.table import open_table

EXPORTS, REQUESTS = recorded("table/exports.json"), recorded("table/requests.json")


@pytest.fixture
def old_table():
    with open_table(copy_of("table", "data")) as table:
        yield table


def test_every_game_exports_as_it_did(old_table):
    for number, export in EXPORTS.items():
        assert old_table.ask(f"games/{number}/export") == export


def test_every_route_answers_as_it_did(old_table):
    """The requests build on each other, so they go in their order."""
    for request in REQUESTS:
        path, body = request["path"], request["body"]
        response = old_table.get(path) if body is None else old_table.post(path, json=body)
        assert response.status_code == request["status"], path
        # Games, agents and achievements may be added, and moves of equal worth are ranked by the last bits.
        loose = ("games", "agents") if path == "lobby" else ("achievements", "moves", "mistakes")
        now, then = response.json(), request["answer"]
        if then and then.get("env") == "Orders-v0":  # Its log and its ending misled, so they keep only their form.
            assert all(line.keys() == then["log"][0].keys() for line in now["log"]) and now["log"]
            then = {key: value for key, value in then.items() if key != "log"}
            now["position"]["ending"] = now["position"].get("ending", "").removesuffix("_initiative")
        assert not list(differences(now, then, values=request["exact"], loose=loose)), path


def test_the_requests_cover_every_released_route():
    answered = [request for request in REQUESTS if request["status"] == 200]
    asked = {("GET" if request["body"] is None else "POST", request["path"]) for request in answered}
    asked |= {("GET", f"games/{number}/export") for number in EXPORTS}
    assert {(method, re.sub(r"\d+", "N", f"/api/{path}")) for method, path in asked} == {
        (method, re.sub(r"{\w+}", "N", path)) for method, path in recorded("table/routes.json")
    }


@pytest.mark.parametrize("number", [number for number, export in EXPORTS.items() if not export["finished"]])
def test_an_unfinished_game_can_be_finished(number, old_table):
    rng, earlier = np.random.default_rng(0), EXPORTS[number]["moves"]
    assert old_table.finish(old_table.ask(f"games/{number}"), lambda game: any_move(game, rng))["winners"]
    export = old_table.ask(f"games/{number}/export")
    assert export["finished"]
    assert export["moves"][: len(earlier)] == earlier


@pytest.mark.parametrize(
    ("now", "values", "found"),
    [
        ({"a": [1, 2], "added": 0}, True, []),
        ({"a": [1, 3]}, True, ["/a/1 was 2, and is 3"]),
        ({"a": [1]}, True, ["/a was [1, 2], and is [1]"]),
        ({"a": [7]}, False, []),
        ({"a": ["1"]}, False, ["/a has nothing like 1", "/a has nothing like 2"]),
        ({"b": [1, 2]}, False, ["/a is gone"]),
    ],
)
def test_the_comparison_of_answers_allows_additions_alone(now, values, found):
    assert list(differences(now, {"a": [1, 2]}, values=values)) == found
