"""Each command from its start to its end, with the peak memory of its largest process."""

import contextlib
import http.client
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from experiments.measuring import watch_python
from experiments.versions import environment_for


class Command(NamedTuple):
    name: str
    words: str  # After `python -m agents.`
    empties: tuple[str, ...] = ()  # The variables that name the caches without which it starts.
    is_long: bool = False  # Then it runs once, and else once more than there are rounds.


_ALL_CACHES = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")
_QUICKSTART = "train --config quickstart --out out"

COMMANDS = [
    Command("a run of 4,000 steps", f"{_QUICKSTART} total_steps=4000"),
    Command("quickstart, the first time ever", _QUICKSTART, _ALL_CACHES, is_long=True),
    Command("quickstart, later", _QUICKSTART, is_long=True),
    Command("evaluate a run", "evaluate run"),
    Command("an arena of a run and two baselines", "arena run heuristic greedy"),
    Command("an arena of three baselines", "arena optimal heuristic greedy"),
    Command("evaluate on a map", "evaluate heuristic --env Conquest-v1 --opponent random --games 400"),
    Command("a sweep of two short runs", "sweep --config study.yaml --out out"),
    Command("report", "report run --out out"),
    Command("record a film", "record run --gif out.gif"),
    Command("export", "export run --onnx out.onnx"),
    Command("solve Yahtzee", "solve --env Yahtzee-v0", ("XDG_CACHE_HOME",)),
    Command("solve General for two", "solve --players 2", ("XDG_CACHE_HOME",), is_long=True),
    *(
        Command(f"the table's first game ever of {env_id}", f"play --env {env_id}", _ALL_CACHES, is_long=True)
        for env_id in ("General-v0", "Conquest-v1")
    ),
]


@contextlib.contextmanager
def workplace(release: Path) -> Iterator[Path]:
    """A folder with a study, and with a run that the release has trained, so that both versions read the same."""
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("study.yaml").write_text("seeds: [0, 1]\noverrides: {total_steps: 4000}")
        timed(Command("", "train --config quickstart --out run total_steps=200k"), release, folder)
        yield folder


def timed(command: Command, version: Path, folder: Path) -> tuple[float, float]:
    """Its seconds, and its peak megabytes."""
    for made in folder.glob("out*"):
        shutil.rmtree(made) if made.is_dir() else made.unlink()
    environment = environment_for(version) | dict.fromkeys(command.empties, str(folder / "out-cache"))
    del environment["OMP_NUM_THREADS"]
    words = "-m", *f"agents.{command.words}".split()
    if command.words.startswith("play"):
        return _seconds_to_a_game(words, environment, folder), float("nan")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    seconds, megabytes = watch_python(*words, env=environment, cwd=folder, **quiet)
    return seconds, megabytes.max()


def _seconds_to_a_game(words: tuple[str, ...], environment: dict[str, str], folder: Path) -> float:
    started, flags = time.perf_counter(), ("--no-browser", "--port", "0", "--data", str(folder / "out-data"))
    with subprocess.Popen(
        [sys.executable, *words, *flags], stdout=subprocess.PIPE, text=True, env=environment
    ) as server:
        try:
            assert server.stdout
            ((address, game),) = re.findall(r"//(.*)/#/game/(\d+)", server.stdout.readline())
            (connection := http.client.HTTPConnection(address)).request("GET", f"/api/games/{game}")
            if (status := connection.getresponse().status) != 200:
                raise SystemExit(f"the game was answered with {status}")
            return time.perf_counter() - started
        finally:
            server.kill()
