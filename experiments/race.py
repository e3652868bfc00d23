"""The score against seconds of training, on one thread: ours, the first release's, and three peers'.

Each peer gets as many seconds as the release took on the same seed. Finished runs are kept, so a race can be resumed.
"""

import argparse
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from agents.runs.folder import RunFolder
from agents.studies.comparisons import read_comparisons
from agents.system.console import say
from agents.system.processes import ChildProcess
from experiments.measuring import show_hardware
from experiments.peers.racing import PEERS, train_peer
from experiments.peers.tuning import tune
from experiments.race_results import draw_race, show_race
from experiments.versions import TODAY, environment_for, release

_OURS, _RELEASE = "quickstart", "first release"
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

    precision, peers = ("bfloat16", ()) if args.bfloat16 else ("float32", PEERS)
    names, folder = (_OURS, _RELEASE, *peers), Path("runs/race", precision, args.env)
    versions = {_OURS: TODAY, _RELEASE: release("1.0")}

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
                (child := ChildProcess()).call(train_peer, name, overrides, seconds, unfinished)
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


if __name__ == "__main__":
    main()
