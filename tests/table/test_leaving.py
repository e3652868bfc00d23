"""However the table is left, its games are in the one file, and are found again."""

import contextlib
import io
import os
import re
import shutil
import signal
import sqlite3
import sys
import threading
from pathlib import Path

import pytest
from support import processes
from support.table import Client, open_table


def moves_in_a_copy():
    shutil.copyfile("data/table.sqlite", "copy.sqlite")
    with contextlib.closing(sqlite3.connect("copy.sqlite")) as copy:
        return [move for (move,) in copy.execute("SELECT move FROM moves")]


def printed(process, pattern):
    log = Path(f"{process.pid}.log")
    processes.wait_for(lambda: not process.is_alive() or (log.exists() and re.search(pattern, log.read_text())))
    return re.search(pattern, log.read_text())


def type_and_wait(text):
    reader, writer = os.pipe()
    os.write(writer, text.encode())
    sys.stdin = os.fdopen(reader)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("place", ["browser", "terminal"])
def test_after_a_signal_the_one_file_holds_every_game(place, number):
    words = ["--data", "data", "--players", 1]
    if place == "terminal":
        process = processes.start(*words, "--terminal", command="play", before=(type_and_wait, "ones\n"))
        assert printed(process, "Round 2")
    else:
        process = processes.start(*words, "--no-browser", "--port", 0, command="play")
        with Client(printed(process, r"127\.0\.0\.1:(\d+)")[1]) as table:
            table.move(table.move(table.ask("games/1"), throw=True), record="ones")
    os.kill(process.pid, number)
    status, output = processes.finish(process)
    assert ['"record": "ones"' in move for move in moves_in_a_copy()] == [True]
    assert (status, "Traceback" in output) == (128 + number, False)


def test_closing_one_of_two_tables_leaves_its_games_in_the_file(table):
    table.new_game("Bo")
    with open_table() as other:
        other.move(other.move(other.new_game("Ada"), throw=True), record="ones")
    assert len(moves_in_a_copy()) == 1


def test_an_unfinished_game_behind_many_newer_ones_is_offered_and_resumed(table, command, monkeypatch):
    table.new_game("Ada")
    for _ in range(21):
        table.new_game("Bo", rolls=2)
    assert [game["id"] for game in table.ask("lobby")["unfinished"]] == list(range(22, 0, -1))
    monkeypatch.setattr(sys, "stdin", io.StringIO(""))
    assert command("play", "--terminal", "--data", "data", "--players", 1)[1].startswith("General: Ada\n")


def test_the_database_opens_where_connect_takes_keywords_alone(monkeypatch):
    """So it does from Python 3.15."""
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda database, **keywords: connect(database, **keywords))
    with open_table() as table:
        assert table.host.database.connection.execute("PRAGMA busy_timeout").fetchone()[0] == 2000


def solve_for_ever():
    from agents.table.host import Host

    Host.warm_up = lambda host, game_id: threading.Event().wait()


def test_ctrl_c_does_not_wait_for_a_compile_or_a_solve():
    process = processes.start("--data", "data", "--no-browser", "--port", 0, command="play", before=(solve_for_ever,))
    with Client(printed(process, r"127\.0\.0\.1:(\d+)")[1]) as table:
        table.move(table.move(table.ask("games/1"), throw=True), record="ones")
    os.kill(process.pid, signal.SIGINT)
    assert (processes.finish(process)[0], len(moves_in_a_copy())) == (128 + signal.SIGINT, 1)
