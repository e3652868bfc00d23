"""All that a run's checkpoint and its summary hold."""

from dataclasses import dataclass, field
from typing import Any

from agents.learning.trainer import Trainer
from agents.runs.code_records import CodeRecords
from agents.runs.fingerprints import Fingerprints
from agents.runs.folder import RunFolder
from agents.training.rivals import objective, rivals_of


@dataclass
class RunState:
    trainer: Trainer
    fingerprints: Fingerprints
    code: CodeRecords
    results: dict[str, float] = field(default_factory=dict)  # Of the last evaluation.
    baselines: dict[str, dict[str, float]] = field(default_factory=dict)  # The same of each baseline.
    # While this step's evaluation is still to be made: the step's other figures, which a resume writes with it.
    pending: dict[str, float | str] | None = None
    stopped_by_callback: bool = False
    metrics_bytes: int | None = 0  # The size of metrics.jsonl, or None if it has lost some of its lines.

    def write(self, folder: RunFolder) -> None:
        """Write a checkpoint and then the summary, so that the summary never claims more than is saved."""
        checkpoint = self.trainer.snapshot() | self._notes() | {"results": self.results, "pending": self.pending}
        folder.write_checkpoint(checkpoint, self.trainer.config.keep_checkpoints)
        self.write_summary(folder)

    def write_summary(self, folder: RunFolder) -> None:
        trainer = self.trainer
        folder.write_summary(
            trainer.game,
            trainer.steps,
            trainer.seconds,
            self.results,
            algo=trainer.config.algo,
            device=trainer.device,
            precision=trainer.precision,
            processes=trainer.ranks.size,
            objective=objective(trainer.game, rivals_of(trainer.config)),
            evaluation_pending=self.pending is not None,
            baselines=self.baselines,
            metrics_bytes=self.metrics_bytes,
            **self._notes(),
        )

    def _notes(self) -> dict[str, Any]:
        return {
            "stopped_by_callback": self.stopped_by_callback,
            "config": self.trainer.config.as_data(),
            "fingerprints": self.fingerprints,
            "code": self.code,
        }
