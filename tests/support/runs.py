import csv
import dataclasses
import json
from pathlib import Path

from support import tiny_config

from agents.games.catalogue import KITS
from agents.scoring.measuring import measure
from agents.system.registry import find

_SHORT_BASELINES = {}


def quick_config(algo="ppo", **changes):
    """Four updates of a game with one throw a turn."""
    env = {"num_envs": 8, "rules": {"rolls": 1}} | changes.pop("env", {})
    steps = 32 if algo == "ppo" else 8
    often = {"checkpoint_steps": 2 * steps, "log_steps": steps, "evaluation": {"steps": 2 * steps, "games": 4}}
    return tiny_config(algo, env=env, **{"total_steps": 4 * steps} | often | changes)


def own_config(algo, **changes):
    """512 steps on the mini card, for any algorithm."""
    env = {"rules": "mini"} | changes.pop("env", {})
    settings = tiny_config("dqn" if algo == "dqn" else "ppo", env=env, total_steps=512, checkpoint_steps=128)
    if algo not in settings:
        del settings["ppo"]
    if (part := find("algo", algo)) and part.value.__name__ != "Stock" and part.value.brings_own_network():
        del settings["network"]
    return settings | {"algo": algo} | changes


def train_in_two_parts(config, pause, out="parts"):
    """Saves at the step `pause` and resumes, as a search or a Ray cluster does."""
    from agents.train import resume
    from agents.training.launch import start_run
    from agents.training.plan import plan_new_run

    start_run(plan_new_run(config), Path(out), pause)
    assert summary_of(out)["steps"] == pause
    return resume(out)


def logged(folder, tag):
    """A curve in metrics.jsonl, by step."""
    rows = map(json.loads, Path(folder, "metrics.jsonl").read_text().splitlines())
    return {row["step"]: row[tag] for row in rows if tag in row}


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
    """A run's last evaluation plays 6 games, and is exact only on a tiny card. Its baselines are kept apart."""

    def exact_if_quick(game, *agents, sweep, **how):
        return measure(game, *agents, sweep=sweep and len(getattr(game, "boxes", ())) <= 4, **how)

    patch.setattr("agents.training.evaluations.measure", exact_if_quick)
    patch.setattr("agents.training.evaluations.cached_result", lambda key, work: work())
    for name, kit in KITS.items():
        patch.setitem(KITS, name, dataclasses.replace(kit, games=6))
    patch.setattr("agents.training.evaluations._BASELINE_RESULTS", _SHORT_BASELINES, raising=False)
