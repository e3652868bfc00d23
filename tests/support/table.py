"""A real table on 127.0.0.1, with seeded dice, and a client that plays at it."""

import asyncio
import base64
import contextlib
import json
import ssl
import threading
from pathlib import Path
from types import SimpleNamespace

import httpx
import numpy as np
import uvicorn.server

from agents.table import live, roster
from agents.table.addresses import listen, url_of
from agents.table.database import Database
from agents.table.host import Host
from agents.table.room import Room
from agents.table.roster import Roster
from agents.table.server import make_server

# To stop, uvicorn sleeps twice for a tenth of a second, which is longer than most tests at the table take.
uvicorn.server.asyncio = SimpleNamespace(**vars(asyncio) | {"sleep": lambda seconds: asyncio.sleep(seconds / 10)})
live._PAUSES["normal"] = 3600  # So agents move only when a test hurries them, or chooses another pace.
roster._STRENGTH_GAMES = roster._WITHOUT_A_SOLVER = 10  # Each visit to New game has the levels measured.
_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # No test speaks HTTPS, so no client needs to load certificates.


class Client(httpx.Client):
    def __init__(self, port, host=None, token=None):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        address = f"http://127.0.0.1:{port}/api/"
        super().__init__(base_url=address, headers=headers, trust_env=False, timeout=200, verify=_TLS)
        self.port, self.host, self.token = port, host, token

    def ask(self, path, body=None):
        response = self.get(path) if body is None else self.post(path, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def guest(self, name):
        """A client for a new guest, at the table of which this is the host."""
        with Client(self.port, token=self.ask("sharing")["invitation"].rpartition("/")[2]) as invited:
            return Client(self.port, self.host, invited.ask("guests", {"name": name})["token"])

    def new_game(self, *seats, env="General-v0", **rules):
        """A seat is a person's name, an agent's key in a list, or None for an open one."""
        seats = [
            {"person": seat} if isinstance(seat, str) else {"agent": seat[0]} if seat else {"open": True}
            for seat in seats
        ]
        return self.ask("games", {"env": env, "rules": rules, "seats": seats})

    def move(self, game, **move):
        return self.ask(f"games/{game['id']}/moves", {"version": game["version"], "move": move})

    def upload(self, name, text, env="General-v0", **selected):
        content = base64.b64encode(text.encode()).decode()
        return self.ask("rules", {"env": env, "rules": selected, "name": name, "content": content})

    def hint(self, game):
        return self.ask(f"games/{game['id']}/hint", {"version": game["version"]})

    def finish(
        self, game, choose=lambda game: {"record": next(iter(game["position"]["offers"]))}, until=lambda game: False
    ):
        """Play to the end, or until a person is to move for whom `until` holds."""
        while game["mover"] is not None:
            if "agent" in game["seats"][game["mover"]]:
                game = self.ask(f"games/{game['id']}/advance", {"version": game["version"], "skip": True})
            elif until(game):
                break
            else:
                game = self.move(game, **(game["formality"] or choose(game)))
        return game

    def arrange(self, game, **changes):
        """Put a position on the table, behind the server's back."""
        position = self.host.load(game["id"]).position | {"thrown": True} | changes
        with self.host.database.transaction(write=True) as db:
            db.execute("UPDATE games SET position = ? WHERE id = ?", (json.dumps(position), game["id"]))
        return self.ask(f"games/{game['id']}")


LINE = {"territories": {name: {"at": [x, 0], "borders": "BABCDE"[x]} for x, name in enumerate("ABCDEF")}}


def first_choice(game):
    return game["position"]["choices"][0]["move"]


@contextlib.contextmanager
def open_table(folder="data", shared=False, public_url=None, port=0):
    with listen(port) as listener, contextlib.closing(Database(Path(folder))) as database:
        host = Host(database, Roster(Path("runs")), np.random.default_rng(0))
        room = Room(host, url_of(listener, public_url) if shared else None, behind_proxy=bool(public_url))
        server = make_server(room, listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        client = Client(listener.getsockname()[1], host, room.access and room.access.links.token_of("host"))
        client.room = room
        thread.start()
        try:
            with client:
                yield client
        finally:
            server.should_exit = True
            thread.join()
