"""Carrying out a plan: the learner, its folder and its curves, put together."""

import contextlib
import dataclasses
import math
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch
from loky import cpu_count
from threadpoolctl import threadpool_limits

from agents.learning.learner import Learner
from agents.learning.loading import readable_form
from agents.learning.models import load_weights
from agents.runs.custom_code import CustomCode
from agents.runs.folder import RunFolder, new_run_folder
from agents.runs.upgrades import upgraded
from agents.scoring.measuring import Evaluation
from agents.system.console import notice
from agents.system.signals import deferred_signals
from agents.training.curves import CurveWriter
from agents.training.loop import train_to_end, write_state
from agents.training.plan import Plan
from general_env.errors import UserError


@dataclasses.dataclass(frozen=True)
class Outcome:
    folder: Path
    results: list[Evaluation]  # The trained agent's, then the baselines'. Empty if nothing was left to train.


def start_run(plan: Plan, out: Path | None, until: float = math.inf) -> Outcome:
    """Train a new run. `until` is a step at which to save and return early."""
    config = plan.config
    with _threads(config.threads), tempfile.TemporaryDirectory() as scratch:
        # From copies, since the runs that it depends on may themselves still be training.
        recipe = RunFolder(Path(scratch))
        plan.write_to(recipe)
        if source := plan.copies.get("opponent"):
            readable_form(config.env.game(), source.config(), CustomCode(), str(source))
        learner = _learner(dataclasses.replace(plan, opponent=recipe.path / "opponent") if source else plan)
        if source := plan.copies.get("init_from"):
            readable_form(learner.game, source.config(), plan.custom, str(source))
            load_weights(learner.model, RunFolder(recipe.path / "init_from").weights(), source)

        def fill(folder: RunFolder) -> None:
            for path in recipe.path.iterdir():
                shutil.move(path, folder.path)
            write_state(learner, folder, {})

        label = f"{config.env.id.partition('-')[0].lower()}-{config.algo}"
        with deferred_signals() as signals, new_run_folder(out, label, fill) as folder:
            return _train(plan, learner, folder, {}, signals, until)


def resume_run(plan: Plan, folder: RunFolder, until: float = math.inf) -> Outcome:
    """Continue from the newest checkpoint. The caller holds the folder's lock."""
    if (checkpoint := folder.newest_checkpoint()) is None:
        raise UserError(f"{folder} has no checkpoint left. Start a new run from its weights with init_from={folder}")
    with _threads(plan.config.threads):
        learner = _learner(plan)
        try:
            learner.restore(upgraded(checkpoint, plan.config, learner.parameter_names()))
        except (LookupError, ValueError, RuntimeError, TypeError) as error:
            raise UserError(f"the checkpoints of {folder} do not fit its config.yaml. Was that edited?") from error
        with deferred_signals() as signals:
            if plan.config != folder.config():
                folder.write_config(plan.config)
            return _train(plan, learner, folder, checkpoint["results"], signals, until)


def _learner(plan: Plan) -> Learner:
    learner = Learner(plan.config, plan.custom, plan.opponent)
    learner.agent.name = f"this run ({plan.config.algo})"
    return learner


def _train(
    plan: Plan, learner: Learner, folder: RunFolder, results: dict[str, float], signals: list[int], until: float
) -> Outcome:
    config, steps = plan.config, learner.steps
    threads = f"{config.threads} thread{'s' * (config.threads > 1)}"
    notice(
        f"{config.algo.upper()} on {learner.game}, {f'from step {steps:,} to ' if steps else ''}"
        f"{config.total_steps:,} steps, on {learner.model.device} with {threads} and {learner.precision}, in {folder}"
    )
    curves = CurveWriter(folder.path, learner.game, config.evaluation.games, first_step=steps + 1 if steps else 0)
    curves.latest = results
    with contextlib.closing(curves):
        train_to_end(learner, folder, curves, signals, plan.resume_words, until)
    return Outcome(folder.path, [curves.last_evaluation, *curves.baseline_results] if curves.last_evaluation else [])


@contextlib.contextmanager
def _threads(count: int) -> Iterator[None]:
    if count > cpu_count():
        notice(f"threads is {count}, but only {cpu_count()} cores can be used here, so this will be slow.")
    before = torch.get_num_threads()
    with threadpool_limits(1, "blas"):  # NumPy's, which only the evaluations use.
        torch.set_num_threads(count)
        try:
            yield
        finally:
            torch.set_num_threads(before)
