"""Compares our PPO and DQN with stock MaskablePPO, which gets as many seconds as our PPO took."""

import multiprocessing
from pathlib import Path

from loky import cpu_count

from agents import report, sweep
from agents.runs.folder import RunFolder
from experiments.measuring import show_hardware
from experiments.stock import train_stock

_OUT = Path("runs/algorithms")


def main() -> None:
    sweep.main(["--config", str(Path(__file__).parent / "studies/algorithms.yaml"), "--out", str(_OUT)])
    missing = []
    for path in sorted(_OUT.glob("algo=ppo,*/seed-*/config.yaml")):
        config, summary = (ours := RunFolder(path.parent)).config(), ours.summary()
        if not (out := _OUT / f"stock,env.id={config.env.id}" / ours.path.name).exists():
            missing.append((config.env.id, config.seed, summary["seconds"], out))
    with multiprocessing.get_context("spawn").Pool(cpu_count()) as pool:
        pool.starmap(train_stock, missing, chunksize=1)
    show_hardware()
    report.main([str(_OUT), "--out", "report/algorithms"])


if __name__ == "__main__":
    main()
