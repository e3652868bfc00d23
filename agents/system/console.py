"""Terminal output that stays readable in a pipe, without UTF-8 and without colour."""

import contextlib
import functools
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

_PIPED_WIDTH = 400
_SECONDS_BETWEEN_LINES = 10

Report = Callable[[float, str], None]  # How much is done, and a remark on it.


def console(*, stderr: bool = False) -> Console:
    """Markup is off, since users' names and paths pass through here."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    plain = {"color_system": None} if os.environ.get("NO_COLOR") else {}
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width, **plain)  # type: ignore[arg-type]


def printable(text: object) -> str:
    """Text whose control characters cannot steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "?", str(text))


def say(text: object = "") -> None:
    print(printable(text), flush=True)


def notice(text: object) -> None:
    """A remark on standard error, where it stays out of results."""
    with contextlib.suppress(OSError):  # The terminal may be gone.
        print(printable(text), file=sys.stderr, flush=True)


@functools.cache
def notice_once(text: str) -> None:
    notice(text)


def show_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], *, bold_rows: int = 0, numbers: str = "{:.5g}"
) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(printable(heading), justify="right" if index else "left", overflow="fold")
    for index, row in enumerate(rows):
        cells = (numbers.format(cell) if isinstance(cell, float) else "" if cell is None else cell for cell in row)
        table.add_row(*map(printable, cells), style="bold" if index < bold_rows else None)
    console().print(table)


def command_line(*words: object) -> str:
    """A command that can be pasted, with the Python that is running now."""
    python, here = Path(sys.executable), Path.cwd()
    beside = str(python.relative_to(here)) if here in python.parents[1:] else str(python)
    parts = [beside, "-m", *map(str, words)]
    return subprocess.list2cmdline(parts) if os.name == "nt" else shlex.join(parts)


@contextlib.contextmanager
def progress(title: str, total: float | None, done: int = 0, *, lasting: bool = True) -> Iterator[Report]:
    """A bar on a terminal, and elsewhere a plain line now and then. Both go to standard error.

    Without a `total`, the remarks alone say how far the work is. A `lasting` bar stays once it is full.
    """
    if not sys.stderr.isatty():
        yield _plain_progress(title, total)
        return
    columns = (TextColumn(printable(title), markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    bar = Progress(
        *columns,
        TextColumn("{task.description}", markup=False),
        console=console(stderr=True),
        refresh_per_second=2,
        redirect_stdout=False,
        transient=total is None or not lasting,
    )
    task = bar.add_task("", total=total, completed=done)
    bar.start()
    try:
        yield lambda done, remark: bar.update(task, completed=done, description=remark)
    finally:
        with contextlib.suppress(OSError):
            bar.stop()


def _plain_progress(title: str, total: float | None) -> Report:
    due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def report(done: float, remark: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            share = f" {min(done / total, 1):4.0%}" if total else ""
            notice(f"{title}{share}  {remark}".rstrip())

    return report
