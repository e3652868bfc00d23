"""Nothing is lost, and nobody is let in."""

import contextlib
import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.table import Client

from agents.table import database


def test_a_move_sent_many_times_is_made_once(table):
    game = table.move(table.new_game("Ada"), throw=True)
    request = {"version": game["version"], "move": {"hold": []}}
    with ThreadPoolExecutor(8) as pool:
        statuses = pool.map(lambda _: table.post("games/1/moves", json=request).status_code, range(8))
    assert sorted(statuses) == [200] + [409] * 7
    assert table.ask("games/1")["position"]["roll"] == 2


@contextlib.contextmanager
def served_by_the_command():
    words = [sys.executable, "-m", "agents.play", "--no-browser", "--port", "0", "--data", "data", "--players", "1"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            port, game = re.search(r"http://127\.0\.0\.1:(\d+)/#/game/(\d+)", server.stdout.readline()).groups()
            with Client(port) as client:
                yield client, client.ask(f"games/{game}")
        finally:
            server.kill()


def test_a_killed_server_goes_on_from_the_same_dice():
    with served_by_the_command() as (table, game):
        before = table.move(table.move(game, throw=True), hold=[1])
    with served_by_the_command() as (table, game):
        assert game | {"earned": []} == before


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ({"record": "ones"}, "already filled"),
        ({"record": "yacht"}, "unknown box"),
        ({"hold": [0]}, "no throw is left"),
        ({"hold": [0, 1, 2, 3, 4]}, "throws nothing"),
        ({"hold": [5]}, "less than 5"),
        ({"hold": [0, 0]}, "different places"),
        ({"hold": "01"}, "valid list"),
        ({"throw": True}, "already thrown"),
        ({"hold": [], "record": "twos"}, "one of"),
        ({"record": "twos", "dice": [2] * 5}, "Extra inputs"),
        ([], "valid dictionary"),
    ],
)
def test_a_bad_move_gets_its_reason_and_changes_nothing(table, move, reason):
    game = table.arrange(table.new_game("Ada"), roll=3, cards=[{"ones": 0}])
    response = table.post("games/1/moves", json={"version": 0, "move": move})
    assert response.status_code == 422
    assert reason in response.json()["reason"]
    assert table.ask("games/1") == game


def test_nobody_moves_out_of_turn_or_claims_points(table):
    table.new_game(["club"], "Ada", "Bo")
    assert "agent's turn" in table.post("games/1/moves", json={"version": 0, "move": {"throw": True}}).text
    game = table.ask("games/1/advance", {"version": 0, "skip": True})
    at = {"version": game["version"]}
    assert (table.ask("games/1/advance", at), table.post("games/1/hint", json=at).status_code) == (game, 422)
    assert [table.get(path).status_code for path in ("games/1/review", "games/2", f"games/{2**70}")] == [422, 404, 422]
    game = table.move(table.arrange(game, dice=[1, 2, 2, 3, 3]), record="ones", points=500)
    assert game["scores"][1] == 1


def test_requests_name_no_paths_and_no_code(table, trained_run):
    Path("mine.py").write_text("open('sprung', 'w')")
    Path("rules.yaml").write_text("rolls: 2")
    good = {"env": "General-v0", "seats": [{"person": "Ada"}]}
    agents = (
        {"seats": [{"agent": name}]} for name in ("mine.py", "mine:agent", str(trained_run), "selfplay", "optimal-duel")
    )
    names = ({"seats": [{"person": name}]} for name in ("", "a" * 41, "red\x1b[31m", "\u202eAda"))
    others = (
        {"rules": "rules.yaml"},
        {"env": "mine:General-v0"},
        {"seats": []},
        {"seats": [{"person": "Ada"}, {"person": "ADA"}]},
    )
    for bad in (*agents, *names, *others):
        assert table.post("games", json=good | bad).status_code == 422
    assert not Path("sprung").exists()
    assert table.ask("lobby")["players"] == []
    name = "<b>Bobby'); DROP TABLE games;--"
    assert table.new_game(name)["seats"][0]["name"] == name


def test_foreign_and_large_requests_are_refused(table):
    own = {"origin": f"http://127.0.0.1:{table.port}"}
    assert table.post("options", json={"coach": False}, headers=own).status_code == 200
    foreign = (
        {"host": "example.test"},
        {"origin": "http://example.test"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    )
    for headers in (*foreign, {"origin": "http://127.0.0.1:1"}, {"host": f"localhost.example.test:{table.port}"}):
        assert table.post("options", json={"coach": True}, headers=headers).status_code == 403
    as_json = {"content-type": "application/json"}
    for content, status in ((b" " * 20_000, 413), (iter([b"{}"]), 411), (b"{", 422), (b"[" * 10_000, 400)):
        assert table.post("options", content=content, headers=as_json).status_code == status
    assert table.ask("lobby")["options"]["coach"] is False
    script = table.get(f"http://127.0.0.1:{table.port}/main.js")
    assert script.headers["content-type"].startswith("text/javascript")
    assert "default-src 'self'" in script.headers["content-security-policy"]


@pytest.mark.parametrize("header", ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via"])
def test_a_table_that_is_not_shared_refuses_what_a_proxy_has_forwarded(table, header):
    answer = table.get("lobby", headers={header: "192.0.2.1"})
    assert (answer.status_code, "--share" in answer.text) == (403, True)


def test_a_busy_or_full_disk_refuses_the_move_cleanly(table):
    def refusal(game):
        response = table.post(
            "games/1/moves", json={"version": game["version"], "move": game["formality"] or {"hold": []}}
        )
        return response.status_code == 503 and table.ask("games/1") == game and response.json()["reason"]

    game, connection = table.new_game("Ada", rolls=6), table.host.database.connection
    connection.execute("PRAGMA busy_timeout = 10")
    with contextlib.closing(sqlite3.connect("data/table.sqlite", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "locked" in refusal(game)
    connection.execute("PRAGMA max_page_count = 1")  # SQLite's own way to be full: no page beyond those in use.
    with pytest.raises(AssertionError, match="disk is full"):
        table.finish(
            game,
            lambda game: {"hold": []} if game["position"]["can_throw"] else {"record": min(game["position"]["offers"])},
        )
    game = table.ask("games/1")
    assert game["log"][-1]["move"] == table.ask("games/1/export")["moves"][-1]["move"]
    connection.execute("PRAGMA max_page_count = 100000")
    assert table.finish(game)["winners"] == [0]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 4", "schema is version 4"),
        ("PRAGMA application_id = 0", "another program"),
        (None, "not a database"),
    ],
)
def test_a_database_that_is_not_ours_to_open_is_left_alone(command, statement, message):
    path = Path("data", database.FILE_NAME)
    with contextlib.closing(database.Database(path.parent)) as opened:
        opened.connection.execute(statement or "")
    if not statement:
        path.write_text("Dear diary, " * 100)
    before = path.read_bytes()
    status, _, error = command("play", "--terminal", "--players", 1, "--data", "data")
    assert (status, path.read_bytes()) == (2, before)
    assert message in error


def test_a_taken_port_is_named(command, table):
    status, _, error = command("play", "--no-browser", "--port", table.port, "--data", "other")
    assert status == 2
    assert f"port {table.port} is already in use" in error
    assert not Path("other").exists()
