"""What the one-player solver finds for each bundled card, and what solving the largest ones takes."""

import os
import subprocess
import tempfile
import time

import numpy as np

from agents.games.dice.exact import mean_of_random_play
from agents.games.dice.small_cards import is_small
from agents.games.dice.solver import can_solve, optimal_values, solve_between_turns
from agents.system.console import say, show_table
from experiments.measuring import show_hardware, watch_python
from general_env import make_game
from general_env.games.dice.game import DiceGame
from general_env.games.dice.rules import DiceRules
from general_env.registry import RulesArgument

_JOKERS = {f"yahtzee, joker: {joker}": {"joker": joker} for joker in ("free", "none")}


def _game(rules: RulesArgument) -> DiceGame:
    game = make_game("Yahtzee-v0", rules=rules)
    assert isinstance(game, DiceGame)
    return game


def figures(rules: RulesArgument) -> list[str]:
    game = _game(rules)
    value, started = optimal_values(game).value, time.perf_counter()
    solve_between_turns(game)
    seconds = time.perf_counter() - started
    return [f"{value:.10f}", f"{mean_of_random_play(game):.4f}" if is_small(game) else "", f"{seconds:.2f}"]


def whole_commands() -> list[list[object]]:
    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as compiled:
        environment = os.environ | {"XDG_CACHE_HOME": cache, "NUMBA_CACHE_DIR": compiled}
        for start in ("first, with nothing compiled", "second"):
            command = "-m", "agents.solve", "--env", "Yahtzee-v0"
            seconds, megabytes = watch_python(*command, env=environment, stdout=subprocess.DEVNULL)
            rows.append([start, seconds, np.max(megabytes)])
    return rows


def main() -> None:
    show_hardware()
    cards = {name: name for name in DiceRules.named_files() if can_solve(_game(name))} | _JOKERS
    rows = ([name, *figures(rules)] for name, rules in cards.items())
    show_table(["", "best mean score", "random play", "seconds to solve"], rows)
    say("\nThe whole of `python -m agents.solve --env Yahtzee-v0`:\n")
    show_table(["start", "seconds", "peak MB"], whole_commands(), numbers="{:.1f}")


if __name__ == "__main__":
    main()
