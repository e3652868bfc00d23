"""Training to the end: logs, evaluations and checkpoints at fixed steps, and a clean stop on a signal."""

from agents.learning.learner import Learner
from agents.runs.folder import RunFolder
from agents.system.console import command_line, progress
from agents.system.errors import Interrupted, RunError
from agents.training.curves import CurveWriter


def train_to_end(
    learner: Learner, folder: RunFolder, curves: CurveWriter, signals: list[int], resume_words: list[str], until: float
) -> None:
    config, remark = learner.config, ""
    how_to_resume = f"Carry on with:\n  {command_line('agents.train', '--resume', folder, *resume_words)}"
    try:
        with progress("Training", config.total_steps, learner.steps) as report:
            if not learner.steps:
                curves.describe(config.as_data())
            while learner.steps < min(until, config.total_steps) and not signals:
                before = learner.steps
                learner.advance()
                stage_ended = any(before < end <= learner.steps for end in config.stage_ends)
                evaluation_due, log_due, checkpoint_due = (
                    stage_ended or learner.steps // every > before // every
                    for every in (config.evaluation.steps, config.log_steps, config.checkpoint_steps)
                )
                if log_due or evaluation_due:
                    curves.record(learner.steps, learner.metrics())
                if evaluation_due:
                    remark = curves.evaluate(learner.steps, learner.agent, final=stage_ended)
                report(learner.steps, f"{learner.steps:,} steps  {remark}")
                if checkpoint_due and not learner.finished:
                    _save(learner, folder, curves)
            _save(learner, folder, curves)
    except OSError as error:
        raise RunError(
            f"cannot write to {folder}: {error.strerror}. Its last checkpoint is intact. {how_to_resume}"
        ) from error
    except RunError as error:
        raise RunError(f"{error} The last good checkpoint is kept in {folder}.") from error
    if signals:
        raise Interrupted(signals[0], f"Saved at step {learner.steps:,}. {how_to_resume}")


def write_state(learner: Learner, folder: RunFolder, results: dict[str, float]) -> None:
    """Write a checkpoint and then the summary, so that the summary never claims more than is saved."""
    folder.write_checkpoint(learner.snapshot() | {"results": results}, learner.config.keep_checkpoints)
    how = {"algo": learner.config.algo, "device": str(learner.model.device), "precision": learner.precision}
    folder.write_summary(learner.game, learner.steps, learner.seconds, results, **how)


def _save(learner: Learner, folder: RunFolder, curves: CurveWriter) -> None:
    curves.flush()
    write_state(learner, folder, curves.latest)
