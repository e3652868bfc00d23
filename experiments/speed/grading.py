"""A class of sixty cheap Python agents: its gradebook beside the last release's scores, and its tournament."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from agents.system.console import show_table
from experiments.versions import TODAY, environment_for

_CLASS, _GAMES, _GAMES_A_PAIR = 60, 2000, 20
_STUDENT = """from general_env import hold_action


def agent(observation, mask):
    dice = observation["dice"].tolist()
    face = max(dice, key=dice.count)
    if mask[0] and dice.count(face) < {enough}:
        return hold_action(dice, [face] * dice.count(face))
    boxes = mask[32:].nonzero()[0]
    return 31 + face if mask[31 + face] else 32 + boxes[{spare} % len(boxes)]
"""


def main(release: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("class").mkdir()

        def hand_in(number: int) -> None:
            (folder / f"class/student{number}.py").write_text(_STUDENT.format(enough=3 + number % 3, spare=number))

        def seconds(version: Path, words: str) -> float:
            started, command = time.perf_counter(), [sys.executable, "-m", *f"agents.{words}".split()]
            subprocess.run(command, cwd=folder, env=environment_for(version), capture_output=True, check=True)
            return time.perf_counter() - started

        for number in range(_CLASS):
            hand_in(number)
        for version in (TODAY, release):  # Each compiles and solves what it needs.
            seconds(version, "evaluate class/student0.py --games 2")
        scores, arena = f"evaluate class/*.py --games {_GAMES}", f"arena class/*.py --games {_GAMES_A_PAIR} --out cup"
        rows = [
            ["the last release's scores", seconds(release, scores)],
            ["the gradebook", seconds(TODAY, f"{scores} --csv grades.csv --feedback pages")],
            ["the tournament", seconds(TODAY, arena)],
        ]
        hand_in(_CLASS)
        rows.append(["the same with a late entrant", seconds(TODAY, arena)])
    show_table(["a class of 60", "seconds"], rows, numbers="{:.1f}")
