"""A damaged game, option or run costs only itself, and is named."""

import contextlib
import io
import json
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

from agents.table.roster import Roster
from general_env import BOXES

# What is left of a column's text, in SQL.
CUT = "substr({0}, 1, length({0}) / 2)"
REMAINS = {
    ("games", "rules"): "substr({0}, 1, 2) || CAST(x'c3' AS TEXT)",
    ("games", "seats"): "'[]'",
    ("games", "position"): "'{{}}'",
    ("moves", "position"): "'[]'",
    ("moves", "move"): "'{{}}'",
    ("moves", "thought"): "''",
}


@pytest.fixture
def play(command, monkeypatch):
    def run(*words, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return command("play", "--terminal", "--data", "data", *words)

    return run


def change(statement):
    with contextlib.closing(sqlite3.connect("data/table.sqlite")) as db, db:
        assert db.execute(statement).rowcount


def damage(game, table, column, remains=CUT):
    """Of the moves it takes the first, which the log no longer shows."""
    which = f"id = {game['id']}" if table == "games" else f"game = {game['id']} AND number = 1"
    change(f"UPDATE {table} SET {column} = {remains.format(column)} WHERE {which}")


def nine_boxes(table, name):
    game = table.new_game(name, rolls=2)
    for box in BOXES[:9]:
        for move in ({"throw": True}, {"record": box}):
            game = table.host.show(table.host.move(game["id"], game["version"], move)[0])
    return game


@pytest.mark.parametrize("column", REMAINS, ids=".".join)
def test_a_damaged_unfinished_game_is_named_passed_over_and_discarded(table, play, column):
    sound = table.move(table.new_game("Ada", rolls=2), throw=True)
    damage(game := nine_boxes(table, "Bo"), *column, REMAINS[column])
    named = f"game {game['id']} is damaged, in its {column[1] if column[0] == 'games' else 'moves'}"
    status, out, error = play()
    assert (status, out.startswith("General, house rules: Ada\n"), error.count(named)) == (0, True, 1)
    lobby = table.ask("lobby")
    assert sorted(listed["id"] for listed in lobby["unfinished"] + lobby["damaged"]["games"]) == [1, game["id"]]
    for route in ("", "/chart", "/export"):
        response = table.get(f"games/{game['id']}{route}")
        assert (response.status_code, named in response.json()["reason"]) == (410, True)
    table.ask(f"games/{game['id']}/discard", {})
    assert table.get(f"games/{game['id']}").status_code == 404
    assert table.ask("games/1") | {"earned": []} == sound


@pytest.mark.parametrize("column", REMAINS, ids=".".join)
def test_a_damaged_finished_game_leaves_the_history_and_the_practice_of_others(table, column):
    _, game = (table.finish(table.new_game("Ada", rolls=2)) for _ in range(2))
    before = table.ask("players/1")
    damage(game, *column)
    assert (table.ask("players/1"), table.ask("lobby")["last_seated"]) == (before, "Ada")
    assert "game 2 is damaged" in table.get("games/2/review").json()["reason"]
    practice = table.ask("players/1/mistake")
    assert table.post("games/1/discard", json={}).status_code == 422
    table.ask("games/2/discard", {})
    after = table.ask("players/1")
    assert (after["games"], table.ask("players/1/mistake")) == (before["games"][1:], practice)
    assert 0 < after["mistakes"] == practice["left"] < before["mistakes"]


@pytest.mark.parametrize("value", ['"sl', "", "7"])
def test_a_damaged_option_has_its_default_and_the_others_stay(table, play, value):
    chosen = table.ask("options", {"pace": "slow", "language": "de"})
    change(f"UPDATE options SET value = '{value}' WHERE name = 'pace'")
    status, out, error = play("--players", 1)
    assert (status, "Das Spiel ist gespeichert" in out, "option 'pace'" in error) == (0, True, True)
    lobby = table.ask("lobby")
    assert (lobby["options"], lobby["damaged"]["options"]) == (chosen | {"pace": "normal"}, ["pace"])
    table.ask("options", {"pace": "normal"})
    assert table.ask("lobby")["damaged"]["options"] == []


def test_a_summary_without_its_game_costs_that_run_alone(table, trained_run):
    for name in ("bad", "good"):
        shutil.copytree(trained_run, f"runs/{name}")
    summary = json.loads(Path("runs/bad/summary.json").read_text())
    del summary["env"]
    Path("runs/bad/summary.json").write_text(json.dumps(summary))
    lobby = table.ask("lobby")
    assert [agent["name"] for agent in lobby["games"][0]["agents"] if agent["group"] == "own"] == ["good"]
    assert ["bad/summary.json" in run["reason"] for run in lobby["damaged"]["runs"]] == [True]


def first_turn(table, game):
    """What the agent in the first seat plays, and why, from dice that are always the same."""
    game = table.arrange(game, dice=[1, 2, 2, 5, 6])
    table.ask(f"games/{game['id']}/advance", {"version": game["version"]})
    with table.host.database.transaction() as db:
        return tuple(db.execute("SELECT move, thought FROM moves WHERE game = ?", (game["id"],)).fetchone())


@pytest.mark.parametrize("harm", ["cut", "emptied", "missing"])
def test_each_damaged_file_of_a_run_gives_the_same_play_or_is_named(table, trained_run, play, harm):
    shutil.copytree(trained_run, "runs/mine")
    kinds = ("config.yaml", "model.safetensors", "summary.json", "checkpoints/step-*", "events.*")
    files = [max(Path("runs/mine").glob(kind)) for kind in kinds]
    key = next(agent["key"] for agent in table.ask("lobby")["games"][0]["agents"] if agent["name"] == "mine")
    seats = [[key], "Ada", "Bo"]  # With three, no duel needs solving.
    request = {"env": "General-v0", "rules": {"rolls": 2}, "seats": [{"agent": key}]}
    right = first_turn(table, table.new_game(*seats, rolls=2)), first_turn(table, table.ask("games", request))
    seated = [table.new_game(*seats, rolls=2) for _ in files]
    opponent = ["--opponent", "runs/mine", "--players", 3]
    right_table = play(*opponent)[1]

    for path, game in zip(files, seated, strict=True):
        whole = path.read_bytes()
        path.unlink() if harm == "missing" else path.write_bytes(whole[: len(whole) // 2 * (harm == "cut")])
        table.host.roster = Roster(Path("runs"))  # As after a restart, with no agent loaded.
        table.ask("lobby")
        seat, turn = table.ask(f"games/{game['id']}")["seats"][0], first_turn(table, game)
        assert (path.name in seat["why_gone"]) if seat["gone"] else (turn == right[0]), (path, seat)
        new = table.post("games", json=request)
        assert (first_turn(table, new.json()) == right[1]) if new.is_success else (path.name in new.text), path
        status, out, error = play(*opponent)
        assert (status, out) == (0, right_table) or (status, path.name in error) == (2, True), (path, error)
        path.write_bytes(whole)
