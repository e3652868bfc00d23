"""The lookahead through each interface, beside `optimal`, which reads a table and plays for points.

Where no table exists, `columnwise` stands in its place.
"""

import contextlib
import functools
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from agents.evaluate import evaluate
from agents.games.catalogue import KITS
from agents.registry import load_agent
from agents.system.console import show_table
from agents.table.database import Database
from agents.table.host import Host
from agents.table.roster import Roster
from general_env.registry import make_game

_TABLES = (
    ("General-v0", 1),
    ("General-v0", 2),
    ("Yahtzee-v0", 1),
    ("Yahtzee-v0", 2),
    ("Yahtzee-v0", 4),
    ("Yatzy-v0", 8),
    ("Escalero-v0", 2),
    ("TripleYahtzee-v0", 1),
)


def main() -> None:
    rows = []
    for env_id, players in _TABLES:
        game, rng, row = make_game(env_id, players=players), np.random.default_rng(0), [f"{env_id} for {players}"]
        peer = "optimal" if KITS[env_id].can_seat(game, "optimal") else "columnwise"
        agents = [load_agent(name, env_id, players=players) for name in ("lookahead", peer)]
        for games in (1, 1024):
            view = game.view(state := game.training_starts(games, rng), game.seat(state))
            row += [f"{_milliseconds(functools.partial(agent.predict, view)):.2f}" for agent in agents]
        scoring = functools.partial(evaluate, "heuristic", env_id, players=players, games=400)
        rows.append([*row, f"{_milliseconds(scoring, times=1):.0f}"])
    headings = ["milliseconds", "one position", "optimal", "1,024 positions", "optimal", "evaluate, 400 games"]
    show_table(headings, rows)
    hints = _hints_in_a_game("Yahtzee-v0", 4)
    show_table(["milliseconds", "median", "worst"], [["a hint, Yahtzee for four", np.median(hints), max(hints)]])


def _hints_in_a_game(env_id: str, players: int) -> list[float]:
    """The milliseconds of a hint before each of a person's moves, each of which follows it."""
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Database(Path(folder))) as database:
        host, times = Host(database, Roster(Path(folder)), np.random.default_rng(0)), []
        saved = host.new_game(
            make_game(env_id, players=players), [{"person": "A"}, *[{"agent": "club"}] * (players - 1)]
        )
        host.warm_up(saved.id)
        while (saved := host.move_agents(saved, skip=True)).mover is not None:
            if not (move := saved.adapter.forced_move(saved.position)):
                started, move = time.perf_counter(), host.hint(saved.id, saved.version)["moves"][0]["move"]
                times.append(1000 * (time.perf_counter() - started))
            saved, _ = host.move(saved.id, saved.version, move)
        return times


def _milliseconds(call: Callable[[], object], times: int = 5) -> float:
    """The median, after one call that is not counted."""
    moments = [(call(), time.perf_counter())[1] for _ in range(times + 1)]
    return 1000 * float(np.median(np.diff(moments)))
