"""How long the table takes to answer a move and then its hint, beside a request for a static file.

A real server holds 10,000 finished games, while 20 people play duels against `selfplay` at once.
"""

import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from agents.solve import solve
from agents.system.console import show_table
from agents.table.database import Database

_STORED, _AT_ONCE = 10_000, 20
_MEAN_PAUSE = 0.5  # Seconds between a player's requests, which is quicker than anyone plays.


class Player:
    def __init__(self, port: int, number: int, pause: float) -> None:
        self._port, self._name, self._pause, self._rng = port, f"Player {number}", pause, np.random.default_rng(number)
        self.moves: list[float] = []
        self.files: list[float] = []

    def play(self) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", self._port)
        game = self._ask("/api/games", {"env": "general", "seats": [{"person": self._name}, {"agent": "selfplay"}]})
        hint: Any = None
        while game["mover"] is not None:
            time.sleep(self._rng.uniform(0, 2 * self._pause))
            path, at = f"/api/games/{game['id']}", {"version": game["version"]}
            if game["mover"]:
                game = self._ask(f"{path}/advance", at | {"skip": True})
            else:
                started = time.perf_counter()
                game = self._ask(f"{path}/moves", at | {"move": game["formality"] or hint["moves"][0]["move"]})
                if game["mover"] == 0 and not game["formality"]:
                    hint = self._ask(f"{path}/hint", {"version": game["version"]})
                self.moves.append(time.perf_counter() - started)
                started = time.perf_counter()
                self._ask("/texts/en.json", None)
                self.files.append(time.perf_counter() - started)
            self._ask(f"{path}/chart", None)  # As the page does.

    def _ask(self, path: str, body: object) -> Any:
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        self._connection.request(method, path, text, {"content-type": "application/json"})
        response = self._connection.getresponse()
        answer = json.load(response)
        if response.status != 200:
            raise SystemExit(answer)
        return answer


def copy_finished_game(folder: Path) -> None:
    """Fill the database with copies of the one game that has been played."""
    with closing(Database(folder)) as database, database.transaction(write=True) as db:
        (game,) = db.execute("SELECT id FROM games WHERE finished IS NOT NULL").fetchone()
        db.execute("CREATE TEMP TABLE copies (copy)")
        db.executemany("INSERT INTO copies VALUES (?)", [(game + number,) for number in range(1, _STORED)])
        for table, key in (("games", "id"), ("moves", "game"), ("results", "game"), ("hints", "game")):
            others = ", ".join(column["name"] for column in db.execute(f"PRAGMA table_info({table})").fetchall()[1:])
            db.execute(f"INSERT INTO {table} SELECT copy, {others} FROM copies, {table} WHERE {key} = ?", (game,))


def main() -> None:
    solve(players=2)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        words = [sys.executable, "-m", "agents.play", "--no-browser", "--port", "0", "--data", folder]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                port = int(re.findall(r":(\d+)/", server.stdout.readline())[0])
                Player(port, 0, 0).play()
                copy_finished_game(Path(folder))
                for label, pause in (("half a second apart", _MEAN_PAUSE), ("without any pause", 0)):
                    players = [Player(port, number, pause) for number in range(_AT_ONCE)]
                    with ThreadPoolExecutor(_AT_ONCE) as pool:
                        list(pool.map(Player.play, players))
                    for what, attribute in (("a move with its hint", "moves"), ("a static file", "files")):
                        times = 1000 * np.concatenate([getattr(player, attribute) for player in players])
                        rows.append(
                            [f"{what}, {label}", *(f"{ms:.1f}" for ms in np.percentile(times, [50, 95, 99, 100]))]
                        )
            finally:
                server.terminate()
    show_table(["milliseconds", "median", "95%", "99%", "worst"], rows)
