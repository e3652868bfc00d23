"""Carrying out a plan: the trainer, its folder and its log, put together."""

import contextlib
import dataclasses
import math
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from agents.console import notice
from agents.evaluation import Evaluation
from agents.learning.loading import readable_form
from agents.learning.loop import train_to_end, write_state
from agents.learning.models import load_weights
from agents.learning.parts import Parts
from agents.learning.run_folder import RunFolder, new_run_folder
from agents.learning.trainer import Trainer
from agents.run_log import RunLog
from agents.run_plans import Plan
from agents.signals import deferred_signals
from general_env.errors import UserError
from general_env.machine import usable_cores


@dataclasses.dataclass(frozen=True)
class Outcome:
    folder: Path
    results: list[Evaluation]  # The trained agent's, then the baselines'. Empty if nothing was left to train.


def start_run(plan: Plan, out: Path | None, until: float = math.inf) -> Outcome:
    """`until` is a step at which to save and return early."""
    config = plan.config
    with _threads(config.threads), tempfile.TemporaryDirectory() as scratch:
        # From copies, since the runs that it depends on may themselves still be training.
        recipe = RunFolder(Path(scratch))
        plan.write_to(recipe)
        if source := plan.copies.get("opponent"):
            readable_form(config.env.game(), source.config(), Parts(), str(source))
        trainer = _trainer(dataclasses.replace(plan, opponent=recipe.path / "opponent") if source else plan)
        if source := plan.copies.get("init_from"):
            readable_form(trainer.game, source.config(), plan.parts, str(source))
            load_weights(trainer.model, RunFolder(recipe.path / "init_from").weights(), source)

        def fill(folder: RunFolder) -> None:
            for path in recipe.path.iterdir():
                shutil.move(path, folder.path)
            write_state(trainer, folder, {})

        label = f"{config.env.id.partition('-')[0].lower()}-{config.algo}"
        with deferred_signals() as signals, new_run_folder(out, label, fill) as folder:
            return _train(plan, trainer, folder, {}, signals, until)


def resume_run(plan: Plan, folder: RunFolder, until: float = math.inf) -> Outcome:
    """The caller holds the folder's lock."""
    if (checkpoint := folder.newest_checkpoint()) is None:
        raise UserError(f"{folder} has no checkpoint left. Start a new run from its weights with init_from={folder}")
    with _threads(plan.config.threads):
        trainer = _trainer(plan)
        try:
            trainer.restore(checkpoint)
        except (LookupError, ValueError, RuntimeError, TypeError) as error:
            raise UserError(f"the checkpoints of {folder} do not fit its config.yaml. Was that edited?") from error
        with deferred_signals() as signals:
            if plan.config != folder.config():
                folder.write_config(plan.config)
            return _train(plan, trainer, folder, checkpoint["results"], signals, until)


def _trainer(plan: Plan) -> Trainer:
    trainer = Trainer(plan.config, plan.parts, plan.opponent)
    trainer.agent.name = f"this run ({plan.config.algo})"
    return trainer


def _train(
    plan: Plan, trainer: Trainer, folder: RunFolder, results: dict[str, float], signals: list[int], until: float
) -> Outcome:
    config, steps = plan.config, trainer.steps
    threads = f"{config.threads} thread{'s' * (config.threads > 1)}"
    notice(
        f"{config.algo.upper()} on {trainer.game}, {f'from step {steps:,} to ' if steps else ''}"
        f"{config.total_steps:,} steps, on {trainer.model.device} with {threads} and {trainer.precision}, in {folder}"
    )
    log = RunLog(folder.path, trainer.game, config.evaluation.games, first_step=steps + 1 if steps else 0)
    log.latest = results
    with contextlib.closing(log):
        train_to_end(trainer, folder, log, signals, plan.resume_words, until)
    return Outcome(folder.path, [log.last_evaluation, *log.baseline_results] if log.last_evaluation else [])


@contextlib.contextmanager
def _threads(count: int) -> Iterator[None]:
    if count > usable_cores():
        notice(f"threads is {count}, but only {usable_cores()} cores can be used here, so this will be slow.")
    before = torch.get_num_threads()
    with threadpool_limits(1, "blas"):  # NumPy's, which only the evaluations use.
        torch.set_num_threads(count)
        try:
            yield
        finally:
            torch.set_num_threads(before)
