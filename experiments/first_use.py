"""The seconds from `agents.play` to its page, and to its first game, with empty caches of compiled code and tables."""

import http.client
import os
import re
import subprocess
import sys
import tempfile
import time

from agents.system.console import show_table
from experiments.measuring import show_hardware


def seconds_to_start(env_id: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        words = (
            sys.executable,
            "-m",
            "agents.play",
            "--no-browser",
            "--port",
            "0",
            "--data",
            f"{folder}/data",
            "--env",
            env_id,
        )
        empty = os.environ | dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"), f"{folder}/cache")
        started, seconds = time.perf_counter(), []
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=empty) as server:
            try:
                assert server.stdout
                ((address, game),) = re.findall(r"//(.*)/#/game/(\d+)", server.stdout.readline())
                for path in ("/", f"/api/games/{game}"):
                    (connection := http.client.HTTPConnection(address)).request("GET", path)
                    if (status := connection.getresponse().status) != 200:
                        raise SystemExit(f"{path} was answered with {status}")
                    seconds.append(f"{time.perf_counter() - started:.1f}")
            finally:
                server.kill()
    return seconds


def main() -> None:
    show_hardware()
    rows = [[env_id, *seconds_to_start(env_id)] for env_id in ("General-v0", "Conquest-v1", "Orders-v0")]
    show_table(["seconds", "to the page", "to the game"], rows)


if __name__ == "__main__":
    main()
