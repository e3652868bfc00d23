"""metrics.jsonl: a line of JSON for each logged step, as {"step": n, TAG: value, ...}."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

from agents.system.files import write_atomically

Values = Mapping[str, float | str]  # By tag.
Rows = dict[int, dict[str, float | str]]  # By step, and then by tag.


class MetricsFile:
    """Writes the file. Figures that come for the step of the last line join that line."""

    def __init__(self, path: Path, earlier: Rows) -> None:
        """It replaces any file there by one with the `earlier` rows."""
        lines = [_line(step, figures) for step, figures in earlier.items()]
        write_atomically(path, *lines)
        self._file = path.open("r+b")
        self.size = sum(map(len, lines))  # In bytes.
        self._last_start = self.size - len(lines[-1]) if lines else 0
        self._last_step = next(reversed(earlier), None)
        self.last_figures = {} if self._last_step is None else earlier[self._last_step]

    def add(self, step: int, figures: Values) -> Values:
        """Returns those of the figures that the step did not have already."""
        if step != self._last_step:
            self._last_start, self._last_step, self.last_figures = self.size, step, {}
        new = {tag: value for tag, value in figures.items() if self.last_figures.get(tag) != value}
        self.last_figures = self.last_figures | new
        self._file.seek(self._last_start)
        self._file.write(_line(step, self.last_figures))
        self.size = self._file.truncate()  # It flushes too.
        return new

    def close(self) -> None:
        self._file.close()


def read_metrics(path: Path, size: int) -> Rows | None:
    """The file's rows, or None if it is missing or damaged within the `size` that it is known to have had."""
    rows: Rows = {}
    sound = 0
    try:
        for line in path.read_bytes().splitlines(keepends=True):
            figures = json.loads(line)
            step = int(figures.pop("step"))
            rows.setdefault(step, {}).update({tag: math.nan if it is None else it for tag, it in figures.items()})
            sound += len(line)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass  # A kill may have cut a line that was written later.
    return rows if sound >= size and path.is_file() else None


def _line(step: int, figures: Values) -> bytes:
    """JSON has no NaN or infinity, so those are null."""
    finite = {tag: value if isinstance(value, str) or math.isfinite(value) else None for tag, value in figures.items()}
    return (json.dumps({"step": step} | finite | {"step": step}) + "\n").encode()
