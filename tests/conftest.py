import os

import pytest
from hypothesis import HealthCheck, settings
from support import tiny_config
from support.toy_game import Bluff, BluffKit

from agents.games.catalogue import KITS
from general_env.registry import GAMES

# Tests run side by side, so each keeps to one core.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        base = tmp_path_factory.getbasetemp()
        shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base  # So that each table is solved once.
        patch.setenv("XDG_CACHE_HOME", str(shared / "cache"))
        yield


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def bluff(monkeypatch):
    """The toy game, registered as one of ours."""
    monkeypatch.setitem(GAMES, Bluff.id, Bluff)
    monkeypatch.setitem(KITS, Bluff.id, BluffKit)
    return Bluff.id


@pytest.fixture(scope="session")
def trained_run(tmp_path_factory):
    """A small finished run, which tests must not change."""
    from agents.train import train

    return train(tiny_config(), out=tmp_path_factory.mktemp("trained") / "run")


@pytest.fixture
def command(capfd):
    """Runs a command in this process, and gives its status, standard output and standard error."""
    import importlib

    from agents.system.cli import run

    def call(name, *words):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            run(importlib.import_module(f"agents.{name}").main, [str(word) for word in words])
        return (stop.value.code, *capfd.readouterr())

    return call


@pytest.fixture
def table():
    from support.table import open_table

    with open_table() as client:
        yield client


@pytest.fixture
def solved_duel():
    """General's two-player table is in the cache, so the coach has it from the first move."""
    from agents.solve import solve

    return solve(players=2)
