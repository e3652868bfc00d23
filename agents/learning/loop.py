"""Training to the end: logs, evaluations and checkpoints at fixed steps, and a clean stop on a signal."""

from typing import Any, Protocol

from agents.console import command_line, progress
from agents.errors import Interrupted, RunError
from agents.learning.run_folder import RunFolder
from agents.learning.trainer import Trainer
from general_env.agent import Agent


class Log(Protocol):
    """Where a run's curves go. It may know a solver; the trainer never sees more than a line of text."""

    latest: dict[str, float]

    def describe(self, settings: dict[str, Any]) -> None: ...
    def record(self, step: int, values: dict[str, float]) -> None: ...
    def evaluate(self, step: int, agent: Agent, *, final: bool) -> str: ...
    def flush(self) -> None: ...


def train_to_end(
    trainer: Trainer, folder: RunFolder, log: Log, signals: list[int], resume_words: list[str], until: float
) -> None:
    config, remark = trainer.config, ""
    how_to_resume = f"Carry on with:\n  {command_line('agents.train', '--resume', folder, *resume_words)}"
    try:
        with progress("Training", config.total_steps, trainer.steps) as report:
            if not trainer.steps:
                log.describe(config.as_data())
            while trainer.steps < min(until, config.total_steps) and not signals:
                before = trainer.steps
                trainer.advance()
                stage_ended = any(before < end <= trainer.steps for end in config.stage_ends)
                evaluation_due, log_due, checkpoint_due = (
                    stage_ended or trainer.steps // every > before // every
                    for every in (config.evaluation.steps, config.log_steps, config.checkpoint_steps)
                )
                if log_due or evaluation_due:
                    log.record(trainer.steps, trainer.metrics())
                if evaluation_due:
                    remark = log.evaluate(trainer.steps, trainer.agent, final=stage_ended)
                report(trainer.steps, f"{trainer.steps:,} steps  {remark}")
                if checkpoint_due and not trainer.finished:
                    _save(trainer, folder, log)
            _save(trainer, folder, log)
    except OSError as error:
        raise RunError(
            f"cannot write to {folder}: {error.strerror}. Its last checkpoint is intact. {how_to_resume}"
        ) from error
    except RunError as error:
        raise RunError(f"{error} The last good checkpoint is kept in {folder}.") from error
    if signals:
        raise Interrupted(signals[0], f"Saved at step {trainer.steps:,}. {how_to_resume}")


def write_state(trainer: Trainer, folder: RunFolder, results: dict[str, float]) -> None:
    """The summary comes last, so it never claims more than the other files hold."""
    folder.write_checkpoint(trainer.snapshot() | {"results": results}, trainer.config.keep_checkpoints)
    how = {"algo": trainer.config.algo, "device": str(trainer.model.device), "precision": trainer.precision}
    folder.write_summary(trainer.game, trainer.steps, trainer.seconds, results, **how)


def _save(trainer: Trainer, folder: RunFolder, log: Log) -> None:
    log.flush()
    write_state(trainer, folder, log.latest)
