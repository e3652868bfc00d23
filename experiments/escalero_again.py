"""Escalero's best plain sum by a second method: plain NumPy, written from the rules, which shares no code with ours."""

import itertools
import time
from collections import Counter

import numpy as np

from agents.games.dice.solver import solve_between_turns
from agents.system.console import show_table
from experiments.measuring import show_hardware
from general_env import make_game
from general_env.games.dice.game import DiceGame

_BOXES, _COLUMNS, _AT_ONCE = 10, 3, 256
_HANDS = list[tuple[int, ...]](itertools.combinations_with_replacement(range(1, 7), 5))
_HOLDS = [hold for size in range(5) for hold in itertools.combinations_with_replacement(range(1, 7), size)]


def points(dice: tuple[int, ...], served: bool) -> list[int]:
    counts = sorted(Counter(dice).values())
    made = [dice in ((1, 2, 3, 4, 5), (2, 3, 4, 5, 6)), counts == [2, 3], counts[-1] >= 4, counts == [5]]
    prizes = (25, 35, 45, 80) if served else (20, 30, 40, 50)
    return [*(face * dice.count(face) for face in range(1, 7)), *np.multiply(made, prizes)]


def chances_of_hands() -> np.ndarray:
    """(holds, hands)"""
    chances = np.zeros((len(_HOLDS), len(_HANDS)))
    for index, hold in enumerate(_HOLDS):
        for thrown in itertools.product(range(1, 7), repeat=5 - len(hold)):
            chances[index, _HANDS.index(tuple(sorted(hold + thrown)))] += 6.0 ** -len(thrown)
    return chances


def best_plain_sum() -> float:
    """A position says how many boxes of each row are open, as a number in base 4."""
    chances, steps = chances_of_hands(), (_COLUMNS + 1) ** np.arange(_BOXES)
    within = [[index for index, hold in enumerate(_HOLDS) if Counter(hold) <= Counter(hand)] for hand in _HANDS]
    scores = np.array([[points(hand, served) for hand in _HANDS] for served in (False, True)])
    values = np.zeros((_COLUMNS + 1) ** _BOXES)
    counts = np.arange(len(values))[:, np.newaxis] // steps % (_COLUMNS + 1)
    for boxes_left in range(1, _BOXES * _COLUMNS + 1):
        due = np.flatnonzero(counts.sum(axis=1) == boxes_left)
        for part in np.array_split(due, 1 + len(due) // _AT_ONCE):
            later = np.where(counts[part] > 0, values[part[:, np.newaxis] - steps], -np.inf).T
            recorded = (scores[..., np.newaxis] + later).max(axis=2)  # (plain or served, hands, positions)
            plain, served = recorded
            for _ in range(2):
                holds = chances @ plain
                holds[0] = chances[0] @ served  # Any throw of all five is served.
                plain, served = np.maximum(recorded, [holds[own].max(axis=0) for own in within])
            values[part] = chances[0] @ served
    return float(values[-1])


def by_our_solver() -> float:
    game = make_game("Escalero-v0", players=1)
    assert isinstance(game, DiceGame)
    return float(solve_between_turns(game)[-1])


def main() -> None:
    show_hardware()
    rows = []
    for name, method in (("our solver", by_our_solver), ("plain NumPy", best_plain_sum)):
        started = time.perf_counter()
        rows.append([name, f"{method():.10f}", f"{time.perf_counter() - started:.1f}"])
    show_table(["", "best mean score", "seconds"], rows)


if __name__ == "__main__":
    main()
