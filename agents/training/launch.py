"""Carrying out a plan: the trainer, its folder and its figures, put together."""

import contextlib
import dataclasses
import math
import shutil
import tempfile
from pathlib import Path
from typing import Any

from agents.config.parts import FOR_PLAYING, NO_PARTS, Parts, look_up
from agents.config.resolving import resolve
from agents.config.schema import PAST
from agents.learning.loading import playing_parts, readable_form, starting_weights
from agents.lookup.resolving import agent_for
from agents.players.batches import global_generators
from agents.runs.code_records import after_resuming, is_unedited
from agents.runs.curves import read_rows
from agents.runs.fingerprints import same_code, take_fingerprints
from agents.runs.folder import CHECKPOINTS, CONFIG, RunFolder, as_folder_name, new_run_folder
from agents.runs.recorded_settings import first_change, is_cut_short
from agents.runs.same_code import require_same_code
from agents.runs.upgrades import upgraded
from agents.scoring.measuring import Evaluation
from agents.system.console import notice
from agents.system.files import writing_to
from agents.system.signals import deferred_signals
from agents.training.building import computing_on, make_trainer
from agents.training.evaluations import Evaluator
from agents.training.figures import Figures
from agents.training.loop import TrainingLoop
from agents.training.plan import Plan
from agents.training.rivals import rivals_of, tag_name
from agents.training.run_state import RunState
from agents.training.team import Team
from general_env.errors import UserError
from general_env.game import Game
from general_env.opponents import SELF
from general_env.settings.document import Document
from general_env.settings.parsing import Line


@dataclasses.dataclass(frozen=True)
class Outcome:
    folder: Path
    # By rival, or under "" alone: the trained agent's, then the baselines'. Empty if nothing was left to train.
    results: dict[str, list[Evaluation]]


def start_run(plan: Plan, out: Path | None, until: float = math.inf, team: Team | None = None) -> Outcome:
    """Train a new run. `until` is a step at which to save and return early. A `team` may have been started for it."""
    config, team = plan.config, team or Team(plan)
    with team, computing_on(team.threads_each, config.threads), contextlib.ExitStack() as stack:
        # From copies, since the runs that it depends on may themselves still be training.
        with writing_to(f"the folder for temporary files, {tempfile.gettempdir()}", "No run was started."):
            recipe = RunFolder(Path(stack.enter_context(tempfile.TemporaryDirectory())))
            plan.write_to(recipe)
        opponents = list(plan.opponents)
        for place, (name, run) in enumerate(zip(config.env.opponents, plan.opponents, strict=True)):
            if isinstance(run, RunFolder):
                readable_form(config.env.game(), run.config(), playing_parts(run, NO_PARTS, run, "load_agent"), run)
                opponents[place] = RunFolder(recipe.path / name)
        first_weights = None
        if source := plan.copies.get("init_from"):
            _require_fit_to_start_from(source, plan)
            first_weights = starting_weights(RunFolder(recipe.path / "init_from"), config, plan.parts), source
        fingerprints = take_fingerprints(config, plan.parts)
        with_copies = dataclasses.replace(plan, opponents=opponents)
        trainer = make_trainer(with_copies, first_weights, team.ranks, team.threads_each)
        if team.size > 1:  # A follower may still be at them.
            Evaluator(trainer.game, config.evaluation, rivals_of(config)).cache_baselines(backwards=True)
        team.start(with_copies, trainer)
        state = RunState(trainer, fingerprints, plan.code)

        def fill(folder: RunFolder) -> None:
            for path in recipe.path.iterdir():
                shutil.move(path, folder.path)
            state.write(folder)

        label = as_folder_name(config.label or f"{config.env.id.partition('-')[0].lower()}-{config.algo}")
        with deferred_signals() as signals, new_run_folder(out, label, fill) as folder:
            with writing_to(folder):
                figures = stack.enter_context(contextlib.closing(Figures(folder.path)))
            return _train(plan, state, folder, figures, signals, until)


def resume_run(plan: Plan, folder: RunFolder, until: float = math.inf, team: Team | None = None) -> Outcome:
    """Continue from the newest checkpoint. The caller holds the folder's lock."""
    if (checkpoint := folder.newest_checkpoint()) is None:
        raise UserError(
            f"{folder} has no checkpoint left in {folder.path / CHECKPOINTS}. "
            f"Start a new run from its weights with init_from={folder}"
        )
    _require_own(checkpoint, folder, plan)
    require_same_code(folder, plan.parts, folder)
    team = team or Team(plan)
    with team, computing_on(team.threads_each, plan.config.threads), contextlib.ExitStack() as stack:
        state = _restored_state(checkpoint, folder, plan, team)
        steps, summary = state.trainer.steps, folder.summary()
        earlier = read_rows(folder.path, summary) if steps else {}
        # A step whose evaluation is pending is written anew, since a kill may have come after a part of it.
        first_step = steps + 1 if steps and state.pending is None else steps
        signals = stack.enter_context(deferred_signals())
        with writing_to(folder, "Its last checkpoint is intact."):
            if plan.config.as_data() != summary.get("config") or is_cut_short(
                folder.path / CONFIG, summary.get("config")
            ):
                folder.write_config(plan.config)
            figures = stack.enter_context(contextlib.closing(Figures(folder.path, first_step, earlier)))
            state.metrics_bytes = None if earlier is None else figures.metrics.size
            state.write_summary(folder)  # It may have claimed the step of a damaged checkpoint.
        return _train(plan, state, folder, figures, signals, until)


def _restored_state(checkpoint: dict[str, Any], folder: RunFolder, plan: Plan, team: Team) -> RunState:
    trainer, summary = make_trainer(plan, None, team.ranks, team.threads_each), folder.summary()
    if not trainer.fits(checkpoint):
        notice(f"The run now has {team.size} process{'es' * (team.size > 1)}, so its games under way are dealt anew.")
    try:
        trainer.restore(
            upgraded(checkpoint, plan.config, trainer.parameter_names()), with_games=trainer.fits(checkpoint)
        )
    except UserError:
        raise
    except (LookupError, ValueError, RuntimeError, TypeError, AttributeError) as error:
        raise UserError(f"the checkpoints of {folder} do not fit its {CONFIG} and its code. Was one edited?") from error
    team.start(plan, trainer, checkpoint)
    code, pending = after_resuming(summary.get("code", {}), plan.code), checkpoint.get("pending")
    # A run that a callback stopped goes on, unless the evaluation that ends it is still to be made.
    stopped = pending is not None and checkpoint.get("stopped_by_callback", False)
    results = checkpoint["results"], summary.get("baselines", {})
    return RunState(trainer, summary.get("fingerprints", {}), code, *results, pending, stopped)


def _require_fit_to_start_from(source: RunFolder, plan: Plan) -> None:
    """Its weights mean something only to the features and the policy that they were trained with."""
    config = source.config()
    shared = Parts([entry for entry in plan.parts.listed if entry[0] in config.custom and entry[0] in FOR_PLAYING])
    parts = playing_parts(source, shared, source, "train")
    for key in (("env", "observation"), ("network", "policy")):
        (kind, theirs), (_, ours) = config.named_parts()[key], plan.config.named_parts()[key]
        if theirs != ours and look_up(kind, [*theirs, *ours]):
            setting = f"{'.'.join(key)}={theirs[0] if theirs else 'null'}"
            raise UserError(f"{source} was trained with {setting}, so this run needs that too")
    readable_form(plan.config.env.game(), config, parts, source)


def _require_own(checkpoint: dict[str, Any], folder: RunFolder, plan: Plan) -> None:
    """Refuse a checkpoint of another run, and a dataset that is no longer the run's."""
    place, summary = folder.path / CHECKPOINTS, folder.summary()
    recorded = checkpoint.get("config")  # Format 1 has none.
    change = recorded and first_change(resolve(Document(recorded, {(): Line(place)})), plan.config)
    if change or same_code(checkpoint.get("fingerprints", {}), summary.get("fingerprints", {})) is False:
        raise UserError(
            f"the checkpoint of step {checkpoint['steps']:,} in {place} comes from another run: "
            f"its {change[0] if change else 'code'} differs. Take it out of that folder"
        )
    dataset = summary.get("code", {}).get("dataset")
    if dataset and not is_unedited(dataset, plan.code["dataset"]):
        raise UserError(f"the dataset {plan.config.dataset} has other games than when {folder} was trained on it")


def _train(
    plan: Plan, state: RunState, folder: RunFolder, figures: Figures, signals: list[int], until: float
) -> Outcome:
    config, trainer, steps = plan.config, state.trainer, state.trainer.steps
    trainer.ranks.signals, processes = signals, trainer.ranks.size
    threads = f"{processes} processes" if processes > 1 else f"{config.threads} thread{'s' * (config.threads > 1)}"
    notice(
        f"{config.algo.upper()} on {trainer.game}, {f'from step {steps:,} to ' if steps else ''}"
        f"{config.total_steps:,} steps, on {trainer.device} with {threads} and {trainer.precision}, in {folder}"
    )
    evaluator = _evaluator(plan, folder, trainer.game)
    TrainingLoop(state, evaluator, folder, figures, signals).run(until, plan.resume_words)
    if not evaluator.last_results:
        return Outcome(folder.path, {})
    rows = [evaluator.last_results, *evaluator.baseline_results().values()]
    return Outcome(folder.path, {rival: [row[rival] for row in rows] for rival in evaluator.rivals or [""]})


def _evaluator(plan: Plan, folder: RunFolder, game: Game) -> Evaluator:
    own_opponents = {}
    for name, source in zip(plan.config.env.opponents, plan.opponents, strict=True):
        if name not in (SELF, PAST):
            with global_generators():  # A user's file may draw from those as it loads.
                own_opponents[tag_name(name)] = agent_for(
                    source if isinstance(source, str) else folder.path / name, game
                )
    return Evaluator(game, plan.config.evaluation, rivals_of(plan.config), own_opponents)
