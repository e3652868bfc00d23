"""A table at which 300 different maps of 20 to 120 territories have been drawn. One game in ten stays unfinished."""

import time

import numpy as np
import psutil

from agents.system.console import show_table
from experiments.speed.class_at_the_table import Device, shared_table

_MAPS, _TIMES = 300, 20


def play_on(host: Device, number: int) -> None:
    rules, seats = {"map": f"generated-{20 + number % 101}-{number}"}, [{"person": "A"}, {"agent": "club"}]
    game = host.ask("games", {"env": "Conquest-v1", "rules": rules, "seats": seats})
    host.ask(f"games/{game['id']}/artwork")
    if number % 10:
        host.ask(f"games/{game['id']}/seats/0/resign", {})


def milliseconds(host: Device, path: str) -> str:
    """The median and the worst."""
    moments = [time.perf_counter(), *((host.ask(path), time.perf_counter())[1] for _ in range(_TIMES))]
    return "{:.0f}; {:.0f}".format(*1000 * np.percentile(np.diff(moments), [50, 100]))


def main() -> None:
    rows = []
    with shared_table() as (process_id, own_link, _):
        host, server = Device(own_link), psutil.Process(process_id)
        for numbers in (range(2), range(2, _MAPS)):
            for number in numbers:
                play_on(host, number)
                host.ask("lobby")  # The page asks for it at each change of screen.
            times = [milliseconds(host, path) for path in ("lobby", "scoreboard")]
            rows.append([f"after {numbers.stop} maps", *times, f"{server.memory_info().rss / 1e6:.0f}"])
    show_table(["milliseconds: median; worst", "lobby", "Scoreboard", "the server's MB"], rows)
