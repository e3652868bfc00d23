"""The run logger for a training loop of the user's own, so that its curves compare with ours."""

import contextlib
import json
import os
import time
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, Self

from agents.config.parts import Parts
from agents.config.sections import EvaluationConfig
from agents.lookup.resolving import DEFAULT_GAME, AgentLike, agent_for
from agents.runs.code_records import records_of
from agents.runs.folder import RunFolder, new_run_folder, require_free
from agents.scoring.measuring import Evaluation
from agents.system.console import progress
from agents.system.files import writing_to
from agents.system.registry import lookup
from agents.training.evaluations import Evaluator
from agents.training.figures import Figures
from general_env.registry import RulesArgument, make_game
from general_env.settings.text import user_path

__all__ = ["RunLogger"]


class RunLogger:
    """Writes TensorBoard's events, metrics.jsonl and summary.json into a new folder, by default under runs/."""

    def __init__(
        self,
        env_id: str = DEFAULT_GAME,
        *,
        rules: RulesArgument = None,
        players: int | None = None,
        out: str | os.PathLike[str] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self._game = make_game(env_id, rules=rules, players=players)
        self._settings = json.loads(json.dumps(dict(settings or {}), default=str))
        self._finished = False
        self._steps, self._seconds = 0, 0.0
        self._last_points: dict[str, tuple[int, float]] = {}  # Of the eval/ curves.
        path = None if out is None else user_path(out)
        if path:
            require_free(path)
        self._code = records_of(Parts([("game", self._game.id, lookup("game", self._game.id))]))
        self._evaluator, self._metrics_bytes = Evaluator(self._game, EvaluationConfig()), 0
        self._stack = contextlib.ExitStack()
        self._folder = self._stack.enter_context(new_run_folder(path, "own", self._write_summary))
        self.path = self._folder.path
        with writing_to(self.path):
            self._figures = Figures(self.path)
            self._figures.describe(self._settings)
        self._resumed_at = time.perf_counter()

    def record(self, step: int, values: Mapping[str, float]) -> None:
        """Add a point to curves of your own, such as {"train/loss": 0.3}."""
        self._steps = max(self._steps, int(step))
        self._figures.record(int(step), {tag: float(value) for tag, value in values.items()})
        self._metrics_bytes = self._figures.metrics.size
        self._note_results(int(step), values)

    def evaluate(self, step: int, agent: AgentLike, *, final: bool = False) -> Evaluation:
        """Add a point to the eval/ curves. The final one is exact where the agent is sweepable."""
        with self._clock_stopped(), progress("Evaluating", None) as report:
            self.record(step, {"time/seconds": self._seconds})
            player = agent_for(agent, self._game)
            self._evaluator.evaluate(self._figures, int(step), player, final=final, watch=partial(report, 0))
            self._metrics_bytes = self._figures.metrics.size
            self._note_results(int(step), self._evaluator.latest)
            self._write_summary(self._folder)
        return next(iter(self._evaluator.last_results.values()))

    def close(self) -> None:
        self.__exit__(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *details: object) -> None:
        self._finished = error_type is None  # A report leaves a run that crashed out of its statistics.
        with self._stack, self._clock_stopped():
            self._figures.close()  # First, since the summary records the size of their files.
            self._write_summary(self._folder)

    @contextlib.contextmanager
    def _clock_stopped(self) -> Iterator[None]:
        self._seconds += time.perf_counter() - self._resumed_at
        yield
        self._resumed_at = time.perf_counter()

    def _note_results(self, step: int, values: Mapping[str, float]) -> None:
        for tag, value in values.items():
            if tag.startswith("eval/") and step >= self._last_points.get(tag, (step,))[0]:
                self._last_points[tag] = step, float(value)

    def _write_summary(self, folder: RunFolder) -> None:
        results = {tag: value for tag, (_, value) in self._last_points.items()}
        folder.write_summary(
            self._game,
            self._steps,
            self._seconds,
            results,
            settings=self._settings,
            finished=self._finished,
            code=self._code,
            baselines=self._evaluator.reference_lines,
            metrics_bytes=self._metrics_bytes,
        )
