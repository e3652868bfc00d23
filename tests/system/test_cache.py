import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from agents.system import cache

BUILDER = """
import sys, time, numpy
from agents.system.cache import cached_floats

def build():
    print("building", flush=True)
    sys.stdin.readline()
    return numpy.ones(100, "float32")

print(cached_floats("shared", 100, build).sum())
"""


@pytest.fixture(autouse=True)
def folder(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    return Path("cache/general-rl")


def builds(name):
    """Whether asking for the table had to build it."""
    calls = []
    table = cache.cached_floats(name, 100, lambda: calls.append(1) or np.arange(100, dtype=np.float32))
    assert table.tolist() == list(range(100))
    return bool(calls)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: b"\x01" + data[1:]])
def test_a_table_is_built_once_and_again_when_damaged(folder, damage, capfd):
    assert [builds("a"), builds("a")] == [True, False]
    (folder / "a.table").write_bytes(damage((folder / "a.table").read_bytes()))
    assert [builds("a"), builds("a")] == [True, False]
    assert "is damaged" in capfd.readouterr().err


def test_the_least_recently_used_table_makes_room_and_leftovers_go(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 1000)
    for age, name in enumerate("ab"):
        builds(name)
        os.utime(folder / f"{name}.table", (age, age))
    (folder / ".killed.table.partial").touch()
    builds("a")
    builds("c")
    assert {path.name for path in folder.iterdir()} - {"build.lock"} == {"a.table", "c.table"}


def test_without_a_writable_cache_it_works_from_memory(capfd):
    Path("cache").touch()
    assert builds("a")
    assert "stays in memory" in capfd.readouterr().err


@pytest.mark.parametrize("first_is_killed", [False, True])
def test_two_processes_build_one_table_once(first_is_killed):
    def start():
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([sys.executable, "-c", BUILDER], text=True, **pipes)

    with start() as first:
        assert first.stdout.readline() == "building\n"
        with start() as second:
            assert "Waiting for another process" in second.stderr.readline()
            if first_is_killed:
                first.kill()
            first.communicate(timeout=100)
            assert second.communicate(timeout=100)[0] == "building\n" * first_is_killed + "100.0\n"
