"""The score against seconds of training, on one thread: ours, the first release's, and three peers'.

Each peer gets as many seconds as the release took on the same seed. Finished runs are kept, so a race can be resumed.
"""

import argparse
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from agents.logger import RunLogger
from agents.runs.custom_code import CustomCode
from agents.runs.folder import RunFolder
from agents.studies.comparisons import read_comparisons
from agents.system.console import say
from agents.system.processes import ChildProcess
from agents.training.plan import plan_new_run
from experiments.measuring import show_hardware
from experiments.peers.peer import Peer, train_for
from experiments.peers.stock import Stock
from experiments.peers.tuning import best_tuned, tune
from experiments.race_results import draw_race, show_race
from experiments.versions import TODAY, environment_for, first_release

_OURS, _RELEASE, _STOCK = "quickstart", "first release", "stock MaskablePPO"
_PEERS = ("tuned MaskablePPO", "tuned PufferLib", _STOCK)
_OVERRIDES = ("threads=1", "device=cpu", "evaluation.steps=100k", "evaluation.games=2000")


def main() -> None:
    parser = argparse.ArgumentParser("python -m experiments.race", description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="how many (default: 1)")
    parser.add_argument("--jobs", type=int, default=1, help="how many seeds race at once (default: 1)")
    parser.add_argument("--env", default="General-v0", choices=["General-v0", "Wuerfelpoker-v0"])
    parser.add_argument("--bfloat16", action="store_true", help="race the first release alone, both in bfloat16")
    parser.add_argument("--tune", choices=["all", "new"], help="run the trials in peers/trials.yaml instead")
    args = parser.parse_args()
    if args.tune:
        return tune(only_new=args.tune == "new")

    precision, peers = ("bfloat16", ()) if args.bfloat16 else ("float32", _PEERS)
    names, folder = (_OURS, _RELEASE, *peers), Path("runs/race", precision, args.env)
    versions = {_OURS: TODAY, _RELEASE: first_release()}

    def race(seed: int) -> None:
        for name in names:
            if (out := folder / name / f"seed-{seed}").exists():
                continue
            say(f"Training {out}")
            shutil.rmtree(unfinished := out.with_name(f".{out.name}"), ignore_errors=True)
            overrides = [f"env.id={args.env}", f"seed={seed}", f"precision={precision}", *_OVERRIDES]
            if name in versions:
                _train_version(versions[name], overrides, unfinished)
            else:
                seconds = RunFolder(folder / _RELEASE / out.name).summary()["seconds"]
                (child := ChildProcess()).call(_train_peer, name, overrides, seconds, unfinished)
                child.close()
            unfinished.rename(out)

    with ThreadPoolExecutor(args.jobs) as pool:
        list(pool.map(race, range(args.seeds)))
    # One at a time, since a report would take equal settings of the two versions for one.
    entrants = {
        name: read_comparisons(folder / name / f"seed-{seed}" for seed in range(args.seeds))[0] for name in names
    }
    show_hardware()
    show_race(entrants, _RELEASE)
    if args.env == "General-v0" and peers:
        draw_race(entrants, TODAY / "docs/images/race.png")
    return None


def _train_version(version: Path, overrides: list[str], out: Path) -> None:
    command = [sys.executable, "-m", "agents.train", "--config", "quickstart", "--out", str(out)]
    subprocess.run([*command, *overrides], check=True, env=environment_for(version), stdout=subprocess.DEVNULL)


def _train_peer(name: str, overrides: list[str], seconds: float, out: Path) -> None:
    torch.set_num_threads(1)
    threadpool_limits(1)
    config = plan_new_run("quickstart", overrides, CustomCode()).config

    def fresh() -> Peer:
        return Stock(config) if name == _STOCK else best_tuned(name.removeprefix("tuned "), config)

    fresh().advance(1)  # Compiles, off the clock.
    peer = fresh()
    with RunLogger(config.env.id, out=out, settings={"algo": name, "seed": config.seed}) as log:
        train_for(seconds, peer, log)


if __name__ == "__main__":
    main()
