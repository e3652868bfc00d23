"""What each process of a run sets up: its trainer, and its threads."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from loky import cpu_count

from agents.learning.devices import choose_device
from agents.learning.ranks import Ranks
from agents.learning.trainer import Trainer
from agents.runs.folder import RunFolder
from agents.system.console import notice
from agents.system.threads import scoring_on
from agents.training.plan import Plan


def make_trainer(
    plan: Plan,
    first_weights: tuple[dict[str, Any], RunFolder] | None = None,
    ranks: Ranks | None = None,
    threads: int = 1,
) -> Trainer:
    """The plan's trainer, with its dataset and its callbacks, if it has any."""
    config, recording = plan.config, None
    if config.dataset:
        from agents.interop.datasets import read_recording  # Only now, since Minari is optional.

        recording = read_recording(config.dataset, config.env.game())
    opponents = [one if isinstance(one, str) else Path(str(one)) for one in plan.opponents]
    device = choose_device(config, plan.may_use_gpus)
    trainer = Trainer(
        config,
        plan.parts,
        opponents,
        device=device,
        first_weights=first_weights,
        recording=recording,
        ranks=ranks,
        threads=threads,
    )
    if callbacks := plan.parts.all("callback"):
        from agents.interop.sb3.callbacks import Callbacks  # Only now, since nothing else here needs that library.

        trainer.observer = Callbacks(callbacks, trainer)
    return trainer


@contextlib.contextmanager
def computing_on(threads: int, cores: int = 1) -> Iterator[None]:
    """`threads` are this process's in training. The others wait for its evaluations, which take all `cores`."""
    if cores > cpu_count():
        notice(f"threads is {cores}, but only {cpu_count()} cores can be used here, so this will be slow.")
    before = torch.get_num_threads()
    with scoring_on(cores):
        torch.set_num_threads(threads)
        try:
            yield
        finally:
            torch.set_num_threads(before)
