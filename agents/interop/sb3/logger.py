"""The logger that callbacks get. What they record joins the run's figures, and they see all the others."""

from typing import Any

from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat
from torch.utils.tensorboard import SummaryWriter

from agents.learning.observer import FigureStream
from agents.runs.metrics import Values

_IN_THE_RUN = "run"  # As a format to exclude: the figure comes from the run's stream, and must not return to it.


class RunOutput(TensorBoardOutputFormat):
    """Writes into the run's stream. It is TensorBoard's format, since callbacks look for that to get its `writer`."""

    writer: "_Writer"

    def __init__(self, figures: FigureStream) -> None:
        self.writer, self._is_closed = _Writer(figures), False

    def write(self, key_values: dict[str, Any], key_excluded: dict[str, tuple[str, ...]], step: int = 0) -> None:
        excluded = {tag: formats for tag, formats in key_excluded.items() if _IN_THE_RUN not in formats}
        super().write({tag: key_values[tag] for tag in excluded}, excluded, step)

    def close(self) -> None:
        pass


class _Writer(SummaryWriter):
    """Numbers and texts go to all of the stream's files. Pictures and histograms go to TensorBoard's."""

    def __init__(self, figures: FigureStream) -> None:
        self._figures, self.file_writer, self.all_writers = figures, self, None  # type: ignore[assignment]
        self.log_dir, self.default_bins = str(figures.folder), "auto"  # type: ignore[assignment]
        self.step = 0  # For a figure that comes without one.

    def add_scalar(self, tag: str, scalar_value: Any, global_step: int | None = None, *_: Any, **__: Any) -> None:
        self._figures.write(int(global_step or self.step), {tag: float(scalar_value)})

    def add_scalars(
        self, main_tag: str, tag_scalar_dict: Any, global_step: int | None = None, *_: Any, **__: Any
    ) -> None:
        for tag, value in tag_scalar_dict.items():
            self.add_scalar(f"{main_tag}/{tag}", value, global_step)

    def add_text(self, tag: str, text_string: str, global_step: int | None = None, *_: Any, **__: Any) -> None:
        self._figures.write(int(global_step or self.step), {tag: text_string})

    def add_summary(self, summary: object, global_step: int | None = None, walltime: float | None = None) -> None:
        self._figures.write_summary(int(global_step or self.step), summary)

    def _get_file_writer(self) -> "_Writer":
        return self


class RunLog(Logger):
    """Between dumps, `name_to_value` also has the newest figures of the trainer and the evaluations, for reading."""

    def __init__(self, output: RunOutput) -> None:
        super().__init__(output.writer.log_dir, [output])
        self._newest: dict[str, Any] = {}

    def show(self, values: Values) -> None:
        self._newest |= values
        self.name_to_value.update({tag: it for tag, it in self._newest.items() if tag not in self.name_to_excluded})

    def dump(self, step: int = 0) -> None:
        for tag in self.name_to_value.keys() - self.name_to_excluded.keys():  # Only `record` fills both.
            del self.name_to_value[tag]
        super().dump(step)
        self.show({})


def dump_with(logger: Logger, step: int, values: Values) -> None:
    """Dump what the callbacks have recorded. Any output that they have added gets the run's `values` with it."""
    for tag, value in values.items():
        logger.record(tag, value, exclude=_IN_THE_RUN)
    logger.dump(step)
