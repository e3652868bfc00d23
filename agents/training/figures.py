"""The one stream of a run's figures. They go to metrics.jsonl, TensorBoard, callbacks and Weights & Biases."""

import contextlib
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from agents.runs.folder import BASELINES, METRICS
from agents.runs.metrics import MetricsFile, Rows, Values
from agents.training.events import EventWriter
from general_env.settings.document import dotted


class Figures:
    """Whatever the trainer, an evaluation, an algorithm or a callback records in one start of a run."""

    def __init__(self, folder: Path, first_step: int = 0, earlier: Rows | None = None) -> None:
        """What earlier starts have logged from `first_step` on is dropped, so that no curve doubles back."""
        self.folder, self._first_step = folder, first_step
        self.metrics = MetricsFile(
            folder / METRICS, {step: row for step, row in (earlier or {}).items() if step < first_step}
        )
        self.listeners: list[Callable[[int, Values], None]] = []
        self._writers: dict[Path, EventWriter] = {}

    def record(self, step: int, values: Values) -> None:
        self.write(step, values)
        for listener in self.listeners:
            listener(step, values)

    def write(self, step: int, values: Values) -> None:
        """As `record`, for a listener's own figures, which it need not hear again."""
        values = self.metrics.add(step, values)
        self.events().figures(step, values)
        # Its `sync_tensorboard` sees only the usual writers. So a run that the user has opened is told directly.
        wandb_run = getattr(sys.modules.get("wandb"), "run", None)
        if wandb_run is not None:
            wandb_run.log({"global_step": step, **values})

    def write_summary(self, step: int, summary: object) -> None:
        """Add a picture or a histogram, which only TensorBoard can hold."""
        self.events().summary(step, summary)

    def describe(self, settings: Mapping[str, Any]) -> None:
        self.events().hyperparameters(dict(dotted(settings)))

    def events(self, baseline: str = "") -> EventWriter:
        """The writer of the run's TensorBoard file, or of that of a baseline's reference lines."""
        folder = self.folder / BASELINES / baseline if baseline else self.folder
        if folder not in self._writers:
            self._writers[folder] = EventWriter(folder, self._first_step)
        return self._writers[folder]

    def flush(self) -> None:
        for writer in self._writers.values():
            writer.flush()

    def close(self) -> None:
        for close in (self.metrics.close, *(writer.close for writer in self._writers.values())):
            with contextlib.suppress(OSError):  # Writing and `flush` are where a full disk is reported.
                close()
