"""Carrying out a plan: the learner, its folder and its curves, put together."""

import contextlib
import dataclasses
import math
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from loky import cpu_count
from threadpoolctl import threadpool_limits

from agents.learning.learner import Learner
from agents.learning.loading import readable_form, starting_weights
from agents.learning.models import load_weights
from agents.learning.probes import require_same_code, take_fingerprints
from agents.runs.code_records import FOR_PLAYING, digests, records_of, require_registered
from agents.runs.custom_code import CustomCode
from agents.runs.fingerprints import same_code
from agents.runs.folder import CHECKPOINTS, CONFIG, RunFolder, as_folder_name, new_run_folder
from agents.runs.layers import complete_config
from agents.runs.recorded_settings import first_change, is_cut_short
from agents.runs.upgrades import upgraded
from agents.scoring.measuring import Evaluation
from agents.system.console import notice
from agents.system.files import writing_to
from agents.system.signals import deferred_signals
from agents.training.curves import CurveWriter
from agents.training.loop import RunState, TrainingLoop
from agents.training.plan import Plan
from general_env.errors import UserError
from general_env.settings.document import Document
from general_env.settings.parsing import Line


@dataclasses.dataclass(frozen=True)
class Outcome:
    folder: Path
    rival: str  # Whom a share of wins is against.
    results: list[Evaluation]  # The trained agent's, then the baselines'. Empty if nothing was left to train.


def start_run(plan: Plan, out: Path | None, until: float = math.inf) -> Outcome:
    """Train a new run. `until` is a step at which to save and return early."""
    config = plan.config
    with _threads(config.threads), contextlib.ExitStack() as stack:
        # From copies, since the runs that it depends on may themselves still be training.
        with writing_to(f"the folder for temporary files, {tempfile.gettempdir()}", "No run was started."):
            recipe = RunFolder(Path(stack.enter_context(tempfile.TemporaryDirectory())))
            plan.write_to(recipe)
        opponents = list(plan.opponents)
        for place, name in enumerate(config.env.opponents):
            if isinstance(run := opponents[place], RunFolder):
                require_registered(run.summary(), run, FOR_PLAYING)
                readable_form(
                    config.env.game(), run.config(), CustomCode().completed(run.config(), playing=True), str(run)
                )
                opponents[place] = RunFolder(recipe.path / name)
        if source := plan.copies.get("init_from"):
            _require_fit_to_start_from(source, plan)
        fingerprints = take_fingerprints(config, plan.custom)
        learner = _learner(dataclasses.replace(plan, opponents=opponents))
        if source:
            load_weights(learner.model, starting_weights(RunFolder(recipe.path / "init_from"), config), source)
        learner.model.begin()
        state = RunState(learner, fingerprints, plan.code, {})

        def fill(folder: RunFolder) -> None:
            for path in recipe.path.iterdir():
                shutil.move(path, folder.path)
            state.write(folder)

        label = as_folder_name(config.label or f"{config.env.id.partition('-')[0].lower()}-{config.algo}")
        with deferred_signals() as signals, new_run_folder(out, label, fill) as folder:
            return _train(plan, state, folder, signals, until)


def resume_run(plan: Plan, folder: RunFolder, until: float = math.inf) -> Outcome:
    """Continue from the newest checkpoint. The caller holds the folder's lock."""
    if (checkpoint := folder.newest_checkpoint()) is None:
        raise UserError(
            f"{folder} has no checkpoint left in {folder.path / CHECKPOINTS}. "
            f"Start a new run from its weights with init_from={folder}"
        )
    _require_own(checkpoint, folder, plan)
    with _threads(plan.config.threads):
        require_same_code(folder, plan.custom, folder, to_train_on=True)
        learner = _learner(plan)
        learner.model.begin()
        try:
            learner.restore(upgraded(checkpoint, plan.config, learner.parameter_names()))
        except (LookupError, ValueError, RuntimeError, TypeError) as error:
            raise UserError(f"the checkpoints of {folder} do not fit its {CONFIG}. Was that edited?") from error
        # Code that was never recorded stays unknown, since it need not be what is given now.
        fingerprints, code = (folder.summary().get(key, {}) for key in ("fingerprints", "code"))
        if digests(code) != digests(plan.code):  # It now holds the work of both, and must pass for neither.
            code = {key: record | {"digest": _both(record, plan.code.get(key, record))} for key, record in code.items()}
        state = RunState(learner, fingerprints, code, checkpoint["results"], checkpoint.get("pending"))
        with deferred_signals() as signals:
            with writing_to(folder, "Its last checkpoint is intact."):
                recorded = folder.summary().get("config")
                if plan.config.as_data() != recorded or is_cut_short(folder.path / CONFIG, recorded):
                    folder.write_config(plan.config)
                state.write_summary(folder)  # It may have claimed the step of a damaged checkpoint.
            return _train(plan, state, folder, signals, until)


def _both(recorded: dict[str, str], now: dict[str, str]) -> str:
    return "+".join(dict.fromkeys([*recorded["digest"].split("+"), now["digest"]]))


def _require_fit_to_start_from(source: RunFolder, plan: Plan) -> None:
    """Its weights mean something only to the features and the policy that they were trained with."""
    config = source.config()
    needed = tuple(part for part in config.custom if part != "wrapper")
    shared = CustomCode(**{part: getattr(plan.custom, part) for part in needed})
    shared.require(needed, source, "train")
    require_registered(source.summary(), source, FOR_PLAYING)
    for key in (("env", "observation"), ("network", "policy")):
        theirs, ours = (each.named_parts()[key] for each in (config, plan.config))
        if theirs != ours and records_of([*theirs, *ours]):
            setting = f"{'.'.join(key)}={theirs[0][1] if theirs else 'null'}"
            raise UserError(f"{source} was trained with {setting}, so this run needs that too")
    shared = shared.completed(config, playing=True)
    readable_form(plan.config.env.game(), config, plan.custom, str(source))
    require_same_code(source, shared, source)


def _require_own(checkpoint: dict[str, Any], folder: RunFolder, plan: Plan) -> None:
    place = folder.path / CHECKPOINTS
    recorded = checkpoint.get("config")  # Format 1 has none.
    change = recorded and first_change(complete_config(Document(recorded, {(): Line(place)})), plan.config)
    if change or same_code(checkpoint.get("fingerprints", {}), folder.summary().get("fingerprints", {})) is False:
        raise UserError(
            f"the checkpoint of step {checkpoint['steps']:,} in {place} comes from another run: "
            f"its {change[0] if change else 'code'} differs. Take it out of that folder"
        )


def _learner(plan: Plan) -> Learner:
    learner = Learner(plan.config, plan.custom, plan.opponent)
    learner.agent.name = f"this run ({plan.config.label or plan.config.algo})"
    return learner


def _train(plan: Plan, state: RunState, folder: RunFolder, signals: list[int], until: float) -> Outcome:
    config, learner, steps = plan.config, state.learner, state.learner.steps
    threads = f"{config.threads} thread{'s' * (config.threads > 1)}"
    notice(
        f"{config.algo.upper()} on {learner.game}, {f'from step {steps:,} to ' if steps else ''}"
        f"{config.total_steps:,} steps, on {learner.model.device} with {threads} and {learner.precision}, in {folder}"
    )
    # A step whose evaluation is pending is written anew, since a kill may have come after a part of it.
    first_step = steps + 1 if steps and state.pending is None else steps
    curves = CurveWriter(folder.path, learner.game, config.evaluation.games, first_step)
    with contextlib.closing(curves):
        TrainingLoop(state, folder, curves, signals).run(until, plan.resume_words)
        learner.end()
    results = [curves.last_evaluation, *curves.baseline_results()] if curves.last_evaluation else []
    return Outcome(folder.path, curves.rival, results)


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
