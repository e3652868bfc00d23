"""One peer's run in a race. A child process imports it from here, which it cannot do from the main script."""

from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from agents.logger import RunLogger
from agents.training.plan import plan_new_run
from experiments.peers.peer import Peer, train_for
from experiments.peers.stock import Stock
from experiments.peers.tuning import RECIPE, best_tuned

STOCK = "stock MaskablePPO"
PEERS = ("tuned MaskablePPO", "tuned PufferLib", STOCK)


def train_peer(name: str, overrides: list[str], seconds: float, out: Path) -> None:
    torch.set_num_threads(1)
    threadpool_limits(1)
    config = plan_new_run(RECIPE, overrides).config

    def fresh() -> Peer:
        return Stock(config) if name == STOCK else best_tuned(name.removeprefix("tuned "), config)

    fresh().advance(1)  # Compiles, off the clock.
    peer = fresh()
    with RunLogger(config.env.id, out=out, settings={"algo": name, "seed": config.seed}) as log:
        train_for(seconds, peer, log)
