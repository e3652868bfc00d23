"""Takes the docs' screenshots of the table, with Chromium: python -m experiments.table_figure [NAME ...]."""

import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from agents.games.adapter import Data
from agents.solve import solve
from agents.table.addresses import listen
from agents.table.database import Database
from agents.table.host import Host
from agents.table.room import Room
from agents.table.roster import Roster
from agents.table.server import make_server
from general_env import Game, make_game

# For each screenshot: the game, the opponent, and a test of whether a position is worth a picture.
_SCENES: dict[str, tuple[Callable[[], Game], str, Callable[[Data], bool]]] = {
    "table": (lambda: solve(players=2).game, "selfplay", lambda shown: shown["rounds_done"] >= 6 and shown["roll"]),
    "conquest": (
        lambda: make_game("Conquest-v0", rules={"setup": "random"}),
        "club",
        lambda shown: shown["prompt"]["turns"] < 197 and shown["phase"] == "target",
    ),
    "orders": (
        lambda: make_game("Orders-v0", rules={"map": "island"}),
        "club",
        lambda shown: (
            shown["prompt"]["round"] == 2 and shown["phase"] == "turn" and shown["sides"][0]["commanders"] < 4
        ),
    ),
}


def set_the_scene(host: Host, name: str) -> int:
    """Play up to a position worth a picture. The person's seat makes the moves that the opponent would make."""
    make, opponent, is_ready = _SCENES[name]
    saved = host.new_game(make(), [{"person": "Player"}, {"agent": opponent}])
    host.warm_up(saved.id)
    while saved.mover or not is_ready(host.show(saved)["position"]):
        as_an_agent = replace(saved, seats=[saved.seats[1]] * 2)
        at = saved.id, saved.version
        saved = host.advance(*at) if saved.mover else host.move(*at, host._agents_move(as_an_agent)[0])[0]
    return saved.id


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, closing(Database(Path(folder))) as database, listen(0) as listener:
        host = Host(database, Roster(Path(folder)), np.random.default_rng(0))
        address, server = f"http://127.0.0.1:{listener.getsockname()[1]}/", make_server(Room(host), listener)
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            for name in sys.argv[1:] or _SCENES:
                page = browser.new_page(viewport={"width": 1280, "height": 860}, locale="en", reduced_motion="reduce")
                page.goto(f"{address}#/game/{set_the_scene(host, name)}")
                page.get_by_role("button", name="Hint").click()
                page.wait_for_selector(".ranking", timeout=120_000)
                for die in page.locator(".die.suggested").all():
                    die.click()
                page.screenshot(path=Path(__file__).parent.parent / f"docs/images/{name}.png")


if __name__ == "__main__":
    main()
