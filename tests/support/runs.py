import csv
import dataclasses
import json
from pathlib import Path

from support import tiny_config

from agents.games.catalogue import KITS

_SHORT_BASELINES = {}


def quick_config(algo="ppo", **changes):
    """Four updates of a game with one throw a turn."""
    env = {"num_envs": 8, "rules": {"rolls": 1}} | changes.pop("env", {})
    steps = 32 if algo == "ppo" else 8
    often = {"checkpoint_steps": 2 * steps, "log_steps": steps, "evaluation": {"steps": 2 * steps, "games": 4}}
    return tiny_config(algo, env=env, **{"total_steps": 4 * steps} | often | changes)


def summary_of(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def edit_summary(folder, *without, **changes):
    kept = {key: value for key, value in summary_of(folder).items() if key not in without}
    Path(folder, "summary.json").write_text(json.dumps(kept | changes))


def report_rows(name="results.csv"):
    with Path("report", name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def record_ends(events):
    """Where each record of a TensorBoard file ends."""
    ends = [0]
    while ends[-1] < len(events):
        ends.append(ends[-1] + 16 + int.from_bytes(events[ends[-1] : ends[-1] + 8], "little"))
    return ends[1:]


def shorten_evaluations(patch):
    """A last evaluation plays 6 games, and the baselines' results from so few are kept apart."""
    for name, kit in KITS.items():
        patch.setitem(KITS, name, dataclasses.replace(kit, games=6))
    patch.setattr("agents.training.curves._BASELINE_RESULTS", _SHORT_BASELINES, raising=False)
