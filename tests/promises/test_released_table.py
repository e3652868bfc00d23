"""Each release's saved games open whole, its links still hold, and its routes answer as they did."""

import contextlib
import json
import re
from urllib.parse import urljoin, urlsplit

import numpy as np
import pytest
from json_differences import differences
from released import RELEASES, copy_of, recorded
from support.table import open_table
from table_play import PUBLIC_URL, answer_to, play_on, visitors_of

from agents.table.adapters import LOOKAHEADS

EXPORTS = {release: recorded("table/exports.json", release) for release in RELEASES}
UNFINISHED = [
    (release, number) for release in RELEASES for number, export in EXPORTS[release].items() if not export["finished"]
]


@pytest.fixture
def visitors(release):
    """Opens a copy of the release's table, shared if it has links. Gives a client for each, by its holder's name."""
    folder = copy_of("table", "data", release)
    with contextlib.ExitStack() as stack:
        if (folder / "links.json").exists():
            table = stack.enter_context(open_table(folder, shared=True, public_url=PUBLIC_URL))
            yield stack.enter_context(visitors_of(table, recorded("table/links.json", release)))
        else:
            yield {"host": stack.enter_context(open_table(folder))}


@pytest.mark.parametrize("release", RELEASES)
def test_every_game_exports_as_it_did(release, waiting_agents, visitors):
    for number, export in EXPORTS[release].items():
        assert visitors["host"].ask(f"games/{number}/export") == export


@pytest.mark.parametrize("release", RELEASES)
def test_every_route_answers_as_it_did(release, waiting_agents, visitors, monkeypatch):
    """The requests build on each other, so they go in their order. No house rules are learned, as none were then."""
    monkeypatch.setattr(LOOKAHEADS, "if_ready", LOOKAHEADS.if_at_hand)
    monkeypatch.setattr(LOOKAHEADS, "is_making", lambda game: False)
    for request in recorded("table/requests.json", release):
        path, then = request["path"], request["answer"]
        status, now = answer_to(visitors, request)
        assert status == request["status"], path
        # Titles have come to tell of house rules and, in a player's history, of the map.
        added = r", house rules( \d+)?" + r"| \([\w-]+\)" * path.startswith("players/")
        now = json.loads(re.sub(added, "", json.dumps(now)))
        # Games, agents and achievements may be added, and moves of equal worth are ranked by the last bits.
        loose = (
            ("games", "cards", "own", "agents")
            if path in ("lobby", "rules")
            else ("achievements", "moves", "mistakes", "records")
        )
        if release == "1" and then and then.get("env") == "Orders-v0":
            # Its log and its ending misled, so they keep only their form.
            assert all(line.keys() == then["log"][0].keys() for line in now["log"]) and now["log"]
            then = {key: value for key, value in then.items() if key != "log"}
            now["position"]["ending"] = now["position"].get("ending", "").removesuffix("_initiative")
        if (
            path == "sharing" and status == 200
        ):  # Behind a proxy, the token has moved behind a #, so that the proxy cannot log it.
            now["invitation"] = now["invitation"].replace("/#/", "/")
        assert not list(differences(now, then, values=request["exact"], loose=loose)), path


@pytest.mark.parametrize("release", RELEASES)
def test_the_requests_cover_every_released_route(release):
    answered = [request for request in recorded("table/requests.json", release) if request["status"] < 400]
    asked = {("GET" if request["body"] is None else "POST", request["path"]) for request in answered}
    asked |= {("GET", f"games/{number}/export") for number in EXPORTS[release]}
    paths = {(method, urlsplit(urljoin("/api/", path)).path) for method, path in asked}
    assert {(method, re.sub(r"(?<=^/enter/).*|\d+", "N", path)) for method, path in paths} == {
        (method, re.sub(r"{\w+}", "N", path)) for method, path in recorded("table/routes.json", release)
    }


@pytest.mark.parametrize(("release", "number"), UNFINISHED)
def test_an_unfinished_game_can_be_finished(release, number, visitors):
    host, earlier = visitors["host"], EXPORTS[release][number]["moves"]
    for place, seat in enumerate(host.ask(f"games/{number}")["seats"]):
        if seat.get("open"):
            host.ask(f"games/{number}/seats/{place}/agent", {"agent": "club"})
    assert play_on(visitors, number, np.random.default_rng(0))["winners"]
    export = host.ask(f"games/{number}/export")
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
