"""Training to the end: logs, evaluations and checkpoints at fixed steps, and a clean stop on a signal."""

import contextlib
from fractions import Fraction

from agents.config.schema import Config
from agents.config.sections import EvaluationConfig
from agents.players.batches import global_generators
from agents.runs.folder import RunFolder
from agents.system.console import Report, command_line, notice, notice_once, progress
from agents.system.errors import Interrupted, RunError
from agents.system.files import writing_to
from agents.training.evaluations import Evaluator
from agents.training.figures import Figures
from agents.training.first_screen import how_to_watch
from agents.training.run_state import RunState
from general_env.errors import UserError

_POINTS_OF_A_CURVE = 10


class _Stopped(BaseException):
    """No `Exception`, which would be blamed on the agent whose move it cuts short."""


class TrainingLoop:
    """Calls `Trainer.advance` until the run ends, a callback stops it, or `signals` gets an entry."""

    def __init__(
        self, state: RunState, evaluator: Evaluator, folder: RunFolder, figures: Figures, signals: list[int]
    ) -> None:
        self._state, self._folder, self._figures, self._signals = state, folder, figures, signals
        self._trainer, self._config = state.trainer, state.trainer.config
        self._evaluator, self._remark = evaluator, ""

    def run(self, until: float, resume_words: list[str]) -> None:
        """`until` is a step at which to save and return early."""
        trainer, folder = self._trainer, self._folder
        how_to_resume = f"Carry on with:\n  {command_line('agents.train', '--resume', folder, *resume_words)}"
        notice(how_to_watch(folder.path))
        with (
            writing_to(folder, f"Its last checkpoint is intact. {how_to_resume}"),
            progress("Training", self._config.total_steps, trainer.steps) as report,
        ):
            trainer.observer.training_started(self._figures)
            try:
                self._train(min(until, self._config.total_steps), report)
            except RunError as error:
                raise type(error)(f"{error} The last good checkpoint is kept in {folder}.") from error
            self._save()
            trainer.observer.training_ended()
            self._figures.flush()
        if self._state.stopped_by_callback:
            notice(f"A callback stopped the run at step {trainer.steps:,}. {how_to_resume}")
        if self._signals:
            still_due = "" if self._state.pending is None else ", whose evaluation is still to be made"
            raise Interrupted(self._signals[0], f"Saved at step {trainer.steps:,}{still_due}. {how_to_resume}")

    def _train(self, until: float, report: Report) -> None:
        trainer, config, state = self._trainer, self._config, self._state
        if not trainer.steps:
            self._figures.describe(config.as_data())
            state.pending = {"time/seconds": 0.0}
        if state.pending is not None:
            self._figures.write(trainer.steps, state.pending)
            self._evaluate(report)
        while trainer.steps < until and not self._signals and not state.stopped_by_callback:
            trainer.advance()
            state.stopped_by_callback = trainer.observer.asks_to_stop and not trainer.finished
            evaluation_due = self._is_due(_steps_between_evaluations(config))
            if evaluation_due or self._is_due(config.log_steps):
                self._figures.record(trainer.steps, trainer.take_figures())
            if evaluation_due:
                state.pending = self._figures.metrics.last_figures
                if self._has_ended():  # This evaluation is the long one.
                    self._save_if_free()
                self._evaluate(report)
            report(trainer.steps, f"{trainer.steps:,} steps  {self._remark}")
            if self._is_due(config.checkpoint_steps) and not trainer.finished:
                self._save_if_free()

    def _is_due(self, every: int | Fraction) -> bool:
        """Whether the last update has passed a multiple of that many steps. At an end, everything is due."""
        steps = self._trainer.steps
        return self._has_ended() or steps // every > (steps - self._config.steps_per_update) // every

    def _has_ended(self) -> bool:
        """Whether the last update ended a stage, or a callback has stopped the run."""
        steps, an_update = self._trainer.steps, self._config.steps_per_update
        return self._state.stopped_by_callback or any(0 <= steps - end < an_update for end in self._config.stage_ends)

    def _evaluate(self, report: Report) -> None:
        """If a signal stops it, it stays pending."""
        steps, state, evaluator = self._trainer.steps, self._state, self._evaluator

        if module := self._trainer.trains_elsewhere():
            cause = (
                f"'{self._config.algo}' trains {module}, but its agent plays with self.network, which is untouched. To "
                "play with a network of your own, subclass agents.plugins.Algorithm, and return it from make_network"
            )
            if self._has_ended():
                raise UserError(cause)
            notice_once(f"No score is taken so far: {cause}.")
            state.pending = None
            return

        def watch(remark: str) -> None:
            if self._signals:
                raise _Stopped
            report(steps, remark)

        with contextlib.suppress(_Stopped), global_generators(0):  # Making a user's agent may draw from those.
            agent = self._trainer.agent()
            self._remark = evaluator.evaluate(self._figures, steps, agent, final=self._has_ended(), watch=watch)
            state.results = evaluator.latest if steps else {}  # A search would prune by the untrained agent's score.
            state.baselines, state.pending = evaluator.reference_lines, None

    def _save(self) -> None:
        self._figures.flush()
        if self._state.metrics_bytes is not None:
            self._state.metrics_bytes = self._figures.metrics.size
        self._state.write(self._folder)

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
