"""A class at a shared table: 40 guests each move twice a second against an agent, while one asks for hints on `world`.

Each guest asks what the page would ask, and the agents move at once. It listens on loopback alone.
"""

import contextlib
import http.client
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from agents.solve import solve
from agents.system.console import say, show_table

_GUESTS, _SECONDS, _BETWEEN_MOVES = 40, 30, 0.5


class Device:
    def __init__(self, link: str) -> None:
        self.connection, self.token = http.client.HTTPConnection(urlsplit(link).netloc), link.rpartition("/")[2]

    def ask(self, path: str, body: object = None) -> Any:
        headers = {"content-type": "application/json", "authorization": f"Bearer {self.token}"}
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body))
        self.connection.request(method, f"/api/{path}", sent, headers)
        answer = json.load(response := self.connection.getresponse())
        if response.status != 200:
            raise SystemExit(f"{path}: {answer}")
        return answer


class Guest(Device):
    def __init__(self, invitation: str, number: int) -> None:
        super().__init__(invitation)
        self._person, self._rng = {"person": f"Guest {number}"}, np.random.default_rng(number)
        self.token = self.ask("guests", {"name": self._person["person"]})["token"]
        self.seconds: list[float] = []
        self.sent: dict[int, list[Any]] = {}  # For each game, the moves that chose something.

    def play_dice(self, until: float) -> None:
        game, due = None, time.monotonic() + self._rng.uniform(0, _BETWEEN_MOVES)
        while due < until:
            if game is None or game["mover"] is None:
                game = self.ask("games", {"env": "General-v0", "seats": [self._person, {"agent": "selfplay"}]})
            path, shown = f"games/{game['id']}", game["position"]
            if game["mover"]:
                game = self.ask(f"{path}/next?after={game['version']}")
                self.ask(f"{path}/chart")
                continue
            move = game["formality"] or ({"hold": [0]} if shown["can_throw"] else {"record": min(shown["offers"])})
            time.sleep(max(due - time.monotonic(), 0))
            started, due = time.monotonic(), due + _BETWEEN_MOVES
            game = self.ask(f"{path}/moves", {"version": game["version"], "move": move})
            self.seconds.append(time.monotonic() - started)
            self.sent.setdefault(game["id"], []).extend([move] * ("throw" not in move))

    def ask_for_hints(self, until: float) -> None:
        game = self.ask("games", {"env": "Conquest-v1", "seats": [self._person, {"agent": "club"}]})
        while (started := time.monotonic()) < until or not self.seconds:
            self.ask(f"games/{game['id']}/hint", {"version": game["version"]})
            self.seconds.append(time.monotonic() - started)
            time.sleep(max(1 - self.seconds[-1], 0))  # As often as a guest may.

    def games_that_differ(self) -> int:
        """Those whose stored moves are not exactly the ones that were sent."""

        def stored(game: int) -> list[Any]:
            own = (played["move"] for played in self.ask(f"games/{game}/export")["moves"] if played["seat"] == 0)
            return [{key: move[key] for key in ("hold", "record") if key in move} for move in own]

        self.connection.close()  # The server may have dropped it while it idled. The next request opens another.
        return sum(stored(game) != moves for game, moves in self.sent.items())


def run_class(invitation: str, first: int, size: int, seconds: float) -> list[Guest]:
    asker, *players = guests = [Guest(invitation, first + number) for number in range(size + 1)]
    until = time.monotonic() + seconds
    with ThreadPoolExecutor(len(guests)) as pool:
        for task in [pool.submit(asker.ask_for_hints, until), *(pool.submit(one.play_dice, until) for one in players)]:
            task.result()
    return guests


@contextlib.contextmanager
def shared_table() -> Iterator[tuple[int, str, str]]:
    """A new table's process id, its host's link and its invitation."""
    with tempfile.TemporaryDirectory() as folder:
        words = "-m", "agents.play", "--share", "127.0.0.1", "--no-browser", "--port", "0", "--data", folder
        with subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                own_link, invitation = (server.stdout.readline().split()[-1] for _ in range(2))
                yield server.pid, own_link, invitation
            finally:
                server.terminate()


def main() -> None:
    solve(players=2)
    with shared_table() as (_, own_link, invitation):
        Device(own_link).ask("options", {"pace": "instant"})
        run_class(invitation, 100, 1, _SECONDS)  # A whole game, so that all is loaded.
        asker, *players = run_class(invitation, 0, _GUESTS, _SECONDS)
        differing = sum(guest.games_that_differ() for guest in players)
    moves = [seconds for guest in players for seconds in guest.seconds]
    rows = [
        [what, len(times), *(f"{1000 * seconds:.0f}" for seconds in np.percentile(times, [50, 95, 99, 100]))]
        for what, times in (("dice moves", moves), ("hints on world", asker.seconds))
    ]
    show_table(["milliseconds", "requests", "median", "95%", "99%", "worst"], rows)
    say(f"In {differing} of {sum(len(guest.sent) for guest in players)} games, a move was lost or made twice.")
