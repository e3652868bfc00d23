"""Takes docs/images/table.png: a duel after six rounds, with a hint. It needs Chromium on PATH."""

import shutil
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from agents.solve import solve
from agents.table.database import Database
from agents.table.host import Host
from agents.table.roster import Roster
from agents.table.server import listen, make_server

_ROUNDS = 6


def play_some_rounds(host: Host) -> None:
    game = host.new_game(solve(players=2).game, [{"person": "Player"}, {"agent": "selfplay"}])
    while game["position"]["rounds_done"] < _ROUNDS or game["formality"]:
        at = game["id"], game["version"]
        if game["mover"]:
            game = host.advance(*at)
        else:
            game = host.move(*at, game["formality"] or host.hint(*at)["moves"][0]["move"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, closing(Database(Path(folder))) as database, listen(0) as listener:
        host = Host(database, Roster(Path(folder)), np.random.default_rng(0))
        play_some_rounds(host)
        address, server = f"http://127.0.0.1:{listener.getsockname()[1]}/", make_server(host, listener)
        threading.Thread(target=server.run, args=([listener],), daemon=True).start()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 800}, locale="en", reduced_motion="reduce")
            page.goto(address)
            page.get_by_role("button", name="Hint").click()
            page.wait_for_selector(".ranking")
            for die in page.locator(".die.suggested").all():
                die.click()
            page.screenshot(path=Path(__file__).parent.parent / "docs/images/table.png")


if __name__ == "__main__":
    main()
