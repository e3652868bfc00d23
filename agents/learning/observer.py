"""The hooks through which callbacks watch a run."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from agents.learning.envs import Step
from agents.learning.packing import Saved
from agents.learning.positions import Positions
from agents.learning.rollout import Rollout
from agents.nets.network import Choice
from agents.runs.metrics import Values


class FigureStream(Protocol):
    """The run's stream of figures, as training/figures.py keeps it."""

    folder: Path
    listeners: list[Callable[[int, Values], None]]

    def write(self, step: int, values: Values) -> None: ...
    def write_summary(self, step: int, summary: object) -> None: ...


class Observer:
    """Watches a run, and may ask it to stop. This one does nothing, and stands in where a run has no callbacks."""

    wants_endings = False  # Whether it reads the last positions of the games that end.
    asks_to_stop = False

    def training_started(self, figures: FigureStream) -> None:
        pass

    def rollout_started(self) -> None:
        pass

    def stepped(self, positions: Positions, choice: Choice, step: Step) -> None:
        pass

    def rollout_ended(self, rollout: Rollout) -> None:
        pass

    def training_ended(self) -> None:
        pass

    def snapshot(self) -> Saved:
        return {}

    def restore(self, saved: Saved) -> None:
        pass
