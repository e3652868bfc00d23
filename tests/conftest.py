"""NumPy and Numba read their variables when they are imported, so this file imports them only inside fixtures."""

import gc
import os
import re

import pytest
from hypothesis import HealthCheck, settings

# What a developer may have set that would change what the tests see, or where they reach.
PERSONAL_VARIABLES = re.compile(
    r"(NUMBA|OMP|MKL|OPENBLAS|TORCH|RAY|OTEL)_.*|MPL.*|MATPLOTLIBRC|PYTHON(?!HOME$).*|XDG_.*_HOME|.*_PROXY"
    r"|LANG|LANGUAGE|LC_.*|NO_COLOR|FORCE_COLOR|COLORTERM|TERM|TTY_.*|COLUMNS|LINES",
    re.IGNORECASE,
)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Every test, and each process that it starts, gets the same environment. pytest has chosen its colours by now."""
    for name in list(filter(PERSONAL_VARIABLES.fullmatch, os.environ)):
        del os.environ[name]
    os.environ["PYTHONPATH"] = os.pathsep.join(map(str, session.config.getini("pythonpath")))
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # Tests run side by side.
    os.fsync = lambda descriptor: None  # No test cuts the power.
    gc.set_threshold(50_000)  # With torch and Numba loaded, frequent searches for garbage take a good part of the time.


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        base = tmp_path_factory.getbasetemp()
        shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base  # So that each table is solved once.
        for kind in ("cache", "config", "data"):
            patch.setenv(f"XDG_{kind.upper()}_HOME", str(shared / kind))
        yield


@pytest.fixture(autouse=True)
def no_fork_server_of_the_commands(monkeypatch):
    """A process has only one, and here it is that of `warm_children`."""
    monkeypatch.setattr("agents.lookup.isolation._FEWEST_FORKED", 10**6)


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def bluff(monkeypatch):
    """The toy game, registered as one of ours."""
    from support.toy_game import Bluff, BluffKit

    from agents.games.catalogue import KITS
    from agents.system.registry import PARTS, Part
    from general_env.registry import GAMES

    monkeypatch.setitem(PARTS["game"], Bluff.id.lower(), Part(Bluff, None))
    monkeypatch.setitem(GAMES, Bluff.id, Bluff)
    monkeypatch.setitem(KITS, Bluff.id, BluffKit)
    return Bluff.id


@pytest.fixture(scope="session")
def trained_run(tmp_path_factory):
    """A small finished run, which tests must not change."""
    from support import tiny_config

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
def warm_children(monkeypatch):
    """Child processes are forked from one that has imported everything. For tests that are not about their start."""
    from types import SimpleNamespace

    from support.processes import warm_context

    warm = warm_context()
    context = SimpleNamespace(Pipe=warm.Pipe, Process=lambda env, **how: warm.Process(**how))
    monkeypatch.setattr("agents.system.processes.get_context", lambda _: context)


@pytest.fixture
def table():
    from support.table import open_table

    with open_table() as client:
        yield client


@pytest.fixture
def waiting_agents(monkeypatch):
    """At any pace, the table's agents move only when they are hurried."""
    monkeypatch.setattr("agents.table.live._PAUSES", dict.fromkeys(("slow", "normal", "instant"), 3600))


@pytest.fixture
def small_duel():
    """The rules of a card of three boxes. Its two-player table is cached, so the coach has it from the first move."""
    from agents.solve import solve

    return solve(rules="mini", players=2).game.rules.model_dump(mode="json")


@pytest.fixture(scope="session", autouse=True)
def no_long_work_in_the_background():
    """At the table, a full card's two-player solution and any training stay under way. They would hold up the tests."""
    from agents.games.dice.duel import table_size
    from agents.games.dice.waiting import DUELS
    from agents.table.adapters import LOOKAHEADS

    put = DUELS._requests.put
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(DUELS._requests, "put", lambda game: table_size(game) < 10**6 and put(game))
        patch.setattr(LOOKAHEADS._requests, "put", lambda game: None)
        yield


@pytest.fixture
def quick_lookaheads():
    """A lookahead that trains itself in this process takes only a moment."""
    from support.lookaheads import quickly

    with quickly():
        yield


@pytest.fixture(scope="module")
def short_evaluations(trained_run):
    """`trained_run` is made first, so that its evaluations are whole in any order of the tests."""
    from support.runs import shorten_evaluations

    with pytest.MonkeyPatch.context() as patch:
        shorten_evaluations(patch)
        yield


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("agents.studies.plots._draw", lambda *_, **__: {})


@pytest.fixture
def own_registry(monkeypatch):
    """What a test registers or imports from its own files is forgotten afterwards."""
    import sys

    import gymnasium

    from agents import plugins  # noqa: F401 (ours are registered first)
    from agents.games.catalogue import KITS
    from agents.system import registry, user_code
    from agents.system.console import notice_once
    from general_env.plugins import is_users
    from general_env.registry import GAMES

    tables = [GAMES, KITS, gymnasium.registry, *registry.PARTS.values()]
    before, modules = [dict(table) for table in tables], set(sys.modules)
    for name, empty in (("_sources", {}), ("_calls", []), ("_adopted", [])):
        monkeypatch.setattr(user_code, name, empty)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def forget():
        for table, entries in zip(tables, before, strict=True):
            table.clear()
            table.update(entries)
        for name in sys.modules.keys() - modules:
            file = vars(sys.modules[name]).get("__file__")
            if file and os.path.isabs(file) and is_users(file) and not name.startswith("support"):  # noqa: PTH117
                del sys.modules[name]
        user_code._sources.clear()
        user_code._calls.clear()
        notice_once.cache_clear()

    yield forget
    forget()
