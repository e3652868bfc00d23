"""Training to the end: logs, evaluations and checkpoints at fixed steps, and a clean stop on a signal."""

import contextlib
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from agents.learning.learner import Learner
from agents.runs.code_records import CodeRecords
from agents.runs.config import Config
from agents.runs.fingerprints import Fingerprints
from agents.runs.folder import RunFolder
from agents.runs.sections import EvaluationConfig
from agents.system.console import Report, command_line, notice, progress
from agents.system.errors import Interrupted, RunError
from agents.system.files import writing_to
from agents.training.curves import CurveWriter
from agents.training.first_screen import how_to_watch

_POINTS_OF_A_CURVE = 10


@dataclass
class RunState:
    """All that a checkpoint holds."""

    learner: Learner
    fingerprints: Fingerprints
    code: CodeRecords
    results: dict[str, float]  # Of the last evaluation.
    # While this step's evaluation is still to be made: training's curves at this step, which a resume writes with it.
    pending: dict[str, float] | None = None

    def write(self, folder: RunFolder, snapshot: dict[str, Any] | None = None) -> None:
        """Write a checkpoint and then the summary, so that the summary never claims more than is saved."""
        notes = self._origin() | {"results": self.results, "pending": self.pending}
        folder.write_checkpoint((snapshot or self.learner.snapshot()) | notes, self.learner.config.keep_checkpoints)
        self.write_summary(folder)

    def write_summary(self, folder: RunFolder) -> None:
        learner = self.learner
        how = {"algo": learner.config.algo, "device": str(learner.model.device), "precision": learner.precision}
        more = how | {"evaluation_pending": self.pending is not None} | self._origin()
        folder.write_summary(learner.game, learner.steps, learner.seconds, self.results, **more)

    def _origin(self) -> dict[str, Any]:
        return {"config": self.learner.config.as_data(), "fingerprints": self.fingerprints, "code": self.code}


class _Stopped(BaseException):
    """No `Exception`, which would be blamed on the agent whose move it cuts short."""


class TrainingLoop:
    def __init__(self, state: RunState, folder: RunFolder, curves: CurveWriter, signals: list[int]) -> None:
        self._state, self._folder, self._curves, self._signals = state, folder, curves, signals
        self._learner, self._config = state.learner, state.learner.config
        self._remark = ""

    def run(self, until: float, resume_words: list[str]) -> None:
        learner, folder = self._learner, self._folder
        how_to_resume = f"Carry on with:\n  {command_line('agents.train', '--resume', folder, *resume_words)}"
        notice(how_to_watch(folder.path))
        with (
            writing_to(folder, f"Its last checkpoint is intact. {how_to_resume}"),
            progress("Training", self._config.total_steps, learner.steps) as report,
        ):
            try:
                self._train(min(until, self._config.total_steps), report)
            except RunError as error:
                raise RunError(f"{error} The last good checkpoint is kept in {folder}.") from error
        if learner.is_asked_to_stop and not learner.finished:
            notice(f"A callback stopped the run at step {learner.steps:,}. {how_to_resume}")
        if self._signals:
            still_due = "" if self._state.pending is None else ", whose evaluation is still to be made"
            raise Interrupted(self._signals[0], f"Saved at step {learner.steps:,}{still_due}. {how_to_resume}")

    def _train(self, until: float, report: Report) -> None:
        learner, config, state = self._learner, self._config, self._state
        if not learner.steps:
            self._curves.describe(config.as_data())
            state.pending = {"time/seconds": 0.0}
        if state.pending is not None:
            self._curves.record(learner.steps, state.pending)
            if not self._evaluate(report):
                return
        while learner.steps < until and not self._signals and not learner.is_asked_to_stop:
            learner.advance()
            evaluation_due, log_due, checkpoint_due = (
                self._stage_ended() or learner.steps // every > (learner.steps - config.steps_per_update) // every
                for every in (_steps_between_evaluations(config), config.log_steps, config.checkpoint_steps)
            )
            evaluation_due |= learner.is_asked_to_stop
            if log_due or evaluation_due:
                self._curves.record(learner.steps, metrics := learner.metrics())
            if evaluation_due:
                state.pending = metrics
                if self._stage_ended():  # This evaluation is the long one.
                    self._save_if_free()
                if not self._evaluate(report):
                    return
            report(learner.steps, f"{learner.steps:,} steps  {self._remark}")
            if checkpoint_due and not learner.finished:
                self._save_if_free()
        self._save()

    def _stage_ended(self) -> bool:
        """Whether the last update ended one."""
        return any(0 <= self._learner.steps - end < self._config.steps_per_update for end in self._config.stage_ends)

    def _evaluate(self, report: Report) -> bool:
        """False if a signal stopped it. The run is then saved as it was before."""
        steps, before = self._learner.steps, self._learner.snapshot()

        def watch(remark: str) -> None:
            if self._signals:
                raise _Stopped
            report(steps, remark)

        with contextlib.suppress(_Stopped):
            self._remark = self._curves.evaluate(steps, self._learner.agent, final=self._stage_ended(), watch=watch)
            # The untrained agent's score is no result: a search would prune by it.
            self._state.results, self._state.pending = self._curves.latest if steps else {}, None
            return True
        self._save(before)
        return False

    def _save(self, snapshot: dict[str, Any] | None = None) -> None:
        self._curves.flush()
        self._state.write(self._folder, snapshot)

    def _save_if_free(self) -> None:
        """On Windows, a program that keeps a file open blocks its update. That is no reason to stop training."""
        try:
            self._save()
        except PermissionError as error:
            if not error.filename2:
                raise
            notice(f"{error.filename2} is in use, and will be brought up to date at the next checkpoint.")


def _steps_between_evaluations(config: Config) -> Fraction:
    """A short run splits the default evenly. Its config stays as it is, since studies and reports compare configs."""
    steps = config.evaluation.steps
    parts = round(_POINTS_OF_A_CURVE * steps / config.total_steps) if steps == EvaluationConfig().steps else 1
    return Fraction(steps, max(parts, 1))
