"""What the two solvers share beside the turn: naming a table for the cache, and filling it on all cores."""

import hashlib
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool

import numpy as np
from loky import cpu_count

from agents.system.console import progress
from general_env.games.dice.game import DiceGame

_LAYOUT = 2  # Raise it when the meaning of a table changes.


def cache_name(kind: str, game: DiceGame) -> str:
    return f"{kind}-{_LAYOUT}-{hashlib.sha256(game.cards.tobytes()).hexdigest()[:24]}"


def solve_in_stages(
    title: str, stages: Sequence[np.ndarray], rows_a_task: int, solve: Callable[[np.ndarray], None]
) -> None:
    """Solve each stage's rows, some at a time. A stage may need those before it, but its rows not each other."""

    def counted(task: np.ndarray) -> int:
        solve(task)
        return len(task)

    done = 0
    # This pool's threads do not keep a program from ending.
    with ThreadPool(cpu_count()) as pool, progress(title, sum(map(len, stages)), lasting=False) as report:
        for rows in stages:
            for solved in pool.imap_unordered(counted, np.array_split(rows, 1 + len(rows) // rows_a_task)):
                report(done := done + solved, "")
