"""What the one-player solver finds, and how long it takes."""

import time
from pathlib import Path

from agents.games.dice.solver import best_choice, random_choice, sweep
from agents.system.console import show_table
from experiments.measuring import show_hardware
from general_env import BOXES, make_game
from general_env.games.dice.game import DiceGame


def figures(game: object) -> dict[str, str]:
    assert isinstance(game, DiceGame)
    started = time.perf_counter()
    best = sweep(game, best_choice)
    seconds = time.perf_counter() - started
    values = {"best mean score": best.value, "random play": sweep(game, random_choice).value}
    values |= {f"only {name} open": best.cards[1 << box] for box, name in enumerate(BOXES)}
    return {name: f"{value:.6f}" for name, value in values.items()} | {"seconds to solve": f"{seconds:.2f}"}


def main() -> None:
    columns = {
        "General": figures(make_game("General-v0")),
        "Würfelpoker": figures(make_game("Wuerfelpoker-v0")),
        "Bozó": figures(make_game("General-v0", rules=Path(__file__).parent / "rules/bozo.yaml")),
    }
    show_hardware()
    show_table(
        ["", *columns],
        ([name, *(column[name] for column in columns.values())] for name in columns["General"]),
    )


if __name__ == "__main__":
    main()
