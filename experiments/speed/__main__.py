"""Times each game through each interface that users call, beside the last release and beside peers."""

import argparse
import functools
from collections.abc import Callable, Iterable

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from agents.system.console import say, show_table
from agents.training.building import make_trainer
from agents.training.plan import plan_new_run
from experiments.measuring import show_hardware, take_turns
from experiments.speed import (
    cases,
    class_at_the_table,
    commands,
    cores,
    duels_at_the_table,
    grading,
    looking_ahead,
    maps_at_the_table,
)
from experiments.speed.products import Products
from experiments.versions import TODAY, ask, release, worker

_RELEASE = "1.1"
_WITH_LIMITS = ("quickstart", "ppo", "dqn", "conquest-v1")

Wanted = Callable[[str], bool]


def in_process(listed: Callable[[], Iterable[cases.Case]], unit: str, wanted: Wanted, rounds: int) -> None:
    rows = []
    with worker(release(_RELEASE), "speed/worker") as old, worker(TODAY, "speed/worker") as today:
        for name, *case in (case for case in listed() if wanted(case.name)):
            turns = {"old": functools.partial(ask, old, *case), "today": functools.partial(ask, today, *case)}
            before, now = take_turns(turns, rounds).values()
            rows.append([name, f"{np.median(before):,.0f}", f"{np.median(now):,.0f}", *_ratios(now / before)])
    show_table([f"{unit} a second, on one core", _RELEASE, "today", "times", "its range"], rows)


def with_columns(wanted: Wanted, rounds: int) -> None:
    with worker(TODAY, "speed/worker") as today:
        turns = {name: functools.partial(ask, today, *case) for name, *case in cases.columns() if wanted(name)}
        rows = [[name, f"{np.median(speeds):,.0f}"] for name, speeds in take_turns(turns, rounds).items()]
    show_table(["steps a second, on one core", "today"], rows)


def limits(wanted: Wanted, rounds: int) -> None:
    """The speed if a trainer did nothing but its matrix products, at the best rate for their shapes."""
    torch.set_num_threads(1)
    threadpool_limits(1)
    rows = []
    for config in filter(wanted, _WITH_LIMITS):
        products = Products(trainer := make_trainer(plan_new_run(config, ["threads=1", "total_steps=1000M"])))
        own, limit = take_turns(
            {"own": functools.partial(products.speed, trainer), "limit": products.limit}, rounds
        ).values()
        rows.append(
            [config, f"{products.operations:,.0f}", f"{np.median(limit):,.0f}", f"{np.median(own / limit):.0%}"]
        )
    show_table(["config", "operations a step", "limit, steps a second", "share of it"], rows)


def on_two_cores(wanted: Wanted, rounds: int) -> None:
    rows = []
    for config in filter(wanted, cores.CONFIGS):
        results = [cores.speeds_on_two_cores(config, seed) for seed in range(rounds)]
        speeds = {way: np.array([result[way] for result in results]) for way in results[0]}
        separate = next(iter(speeds.values()))
        rows += [
            [f"{config}, {way}", f"{np.median(own):,.0f}", *_ratios(own / separate)] for way, own in speeds.items()
        ]
    show_table(["on two cores", "steps a second", "of two separate runs", "its range"], rows)


def whole_commands(wanted: Wanted, rounds: int) -> None:
    rows, versions = [], (release(_RELEASE), TODAY)
    with commands.workplace(versions[0]) as folder:
        for command in (command for command in commands.COMMANDS if wanted(command.name)):
            times = 1 if command.is_long else 1 + rounds
            results = np.array([[commands.timed(command, one, folder) for one in versions] for _ in range(times)])
            seconds, megabytes = results[-rounds:].T
            medians = [f"{median:.1f}" for median in np.median(seconds, axis=1)]
            peaks = ["" if np.isnan(peak) else f"{peak:.0f}" for peak in megabytes.max(axis=1)]
            rows.append([command.name, *medians, *_ratios(seconds[1] / seconds[0]), *peaks])
    show_table(["seconds", _RELEASE, "today", "share", "its range", f"peak MB, {_RELEASE}", "today"], rows)


def at_the_table(wanted: Wanted, rounds: int) -> None:
    for name, module in (("duels", duels_at_the_table), ("class", class_at_the_table), ("maps", maps_at_the_table)):
        if wanted(name):
            module.main()


def _ratios(ratios: np.ndarray) -> list[str]:
    return [f"{np.median(ratios):.2f}", f"{ratios.min():.2f} to {ratios.max():.2f}"]


_PARTS: dict[str, Callable[[Wanted, int], None]] = {
    "envs": functools.partial(in_process, cases.envs, "steps"),
    "columns": with_columns,
    "predict": functools.partial(in_process, cases.predictions, "calls"),
    "training": functools.partial(in_process, cases.training, "steps"),
    "limits": limits,
    "cores": on_two_cores,
    "commands": whole_commands,
    "table": at_the_table,
    "class": lambda wanted, rounds: grading.main(release(_RELEASE)),
    "lookahead": lambda wanted, rounds: looking_ahead.main(),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m experiments.speed", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(_PARTS)} (default: all)")
    parser.add_argument("--only", metavar="TEXT", action="append", help="the rows whose names have it; repeatable")
    parser.add_argument("--rounds", type=int, default=3, help="in which the two versions take turns (default: 3)")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(_PARTS):
        parser.error(f"there is no part {min(unknown)}")
    show_hardware()
    for part in args.parts or _PARTS:
        _PARTS[part](lambda name: any(text in name for text in args.only or [""]), args.rounds)
        say("")


if __name__ == "__main__":
    main()
