"""The chain of schema scripts, with a further script as a later release would add it."""

import contextlib
import shutil
import signal
from pathlib import Path

import pytest
from support import python

from agents.table import database, people

KILLED_MIDWAY = """
import os, pathlib, sqlite3
from agents.table import database

def connect(*args, real=sqlite3.connect, **kwargs):
    connection = real(*args, **kwargs)
    connection.set_trace_callback(lambda statement: "CREATE TABLE later" in statement and os.kill(os.getpid(), 9))
    return connection

database.SCHEMA, sqlite3.connect = pathlib.Path("schema"), connect
database.Database(pathlib.Path("data"))
"""


def contents():
    with contextlib.closing(database.Database(Path("data"))) as opened, opened.transaction(write=True) as db:
        people.seat_for(db, "Ada")
        return db.execute("PRAGMA user_version").fetchone()[0], [
            dict(row) for row in db.execute("SELECT * FROM players")
        ]


@pytest.fixture
def before():
    version, rows = contents()
    shutil.copytree(database.SCHEMA, "schema")
    script = "ALTER TABLE players ADD colour DEFAULT 'red';\nUPDATE players SET name = 'Bo';\nCREATE TABLE later (a);\n"
    Path(f"schema/{version + 1}.sql").write_text(script)
    return version, rows


def test_a_newer_release_upgrades_the_file_once(before, monkeypatch):
    version, (ada,) = before
    monkeypatch.setattr(database, "SCHEMA", Path("schema"))
    assert contents() == contents() == (version + 1, [ada | {"name": "Bo", "colour": "red"}])


def test_an_upgrade_that_is_killed_midway_leaves_the_file_as_it_was(before):
    assert python("-c", KILLED_MIDWAY).returncode == -signal.SIGKILL
    assert contents() == before
