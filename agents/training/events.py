"""TensorBoard's event files, written without a thread, so that a full disk is an error and not a hang."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.plugins.hparams import summary_v2 as hparams
from tensorboard.summary.writer.record_writer import RecordWriter
from torch.utils.tensorboard import summary

from agents.runs.folder import EVENTS


class EventWriter:
    def __init__(self, folder: Path, first_step: int) -> None:
        """Readers drop what earlier files hold from `first_step` on, so curves never double back."""
        folder.mkdir(parents=True, exist_ok=True)
        # Readers go by the names' order. A count keeps it on any machine, whatever its clock says.
        endings = [path.name.removeprefix(EVENTS) for path in folder.glob(EVENTS + "*")]
        number = 1 + max((int(ending) for ending in endings if ending.isdecimal()), default=0)
        self._file = (folder / f"{EVENTS}{number:06d}").open("xb")
        self._records = RecordWriter(self._file)
        self._write(file_version="brain.Event:2")
        for _ in range(2):  # Some readers ignore the first start that they meet.
            self._write(step=first_step, session_log=SessionLog(status=SessionLog.START))

    def figures(self, step: int, values: Mapping[str, float | str]) -> None:
        """Numbers as points of curves, and texts as Markdown."""
        for tag, value in values.items():
            self.summary(step, summary.text(tag, value) if isinstance(value, str) else summary.scalar(tag, value))

    def summary(self, step: int, content: object) -> None:
        self._write(step=step, summary=content)

    def histogram(self, step: int, tag: str, counts: Mapping[float, int]) -> None:
        values, weights = np.array(list(counts)), np.array(list(counts.values()))
        heights, edges = np.histogram(values, bins=30, weights=weights)
        moments = weights.sum(), values @ weights, values**2 @ weights
        self._write(
            step=step, summary=summary.histogram_raw(tag, values.min(), values.max(), *moments, edges[1:], heights)
        )

    def hyperparameters(self, settings: Mapping[str, Any]) -> None:
        """Given no columns, TensorBoard works them out from all runs. Given no trial's name, each run is a row."""
        simple = {key: value if isinstance(value, int | float) else str(value) for key, value in settings.items()}
        self._write(summary=hparams.hparams_pb(simple, trial_id=""))

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        self._file.close()

    def _write(self, **content: Any) -> None:
        self._records.write(Event(wall_time=time.time(), **content).SerializeToString())
