"""Terminal output that stays readable in a pipe, without UTF-8 and without colour."""

import contextlib
import functools
import html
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
_SECONDS_BETWEEN_FRAMES = 0.5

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
    if _in_notebook():
        from IPython.display import HTML, display

        display(HTML(as_html(headings, rows, numbers)))
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(printable(heading), justify="right" if index else "left", overflow="fold")
    for index, row in enumerate(rows):
        table.add_row(*(_cell(value, numbers) for value in row), style="bold" if index < bold_rows else None)
    console().print(table)


def as_html(headings: Sequence[str], rows: Iterable[Sequence[object]], numbers: str = "{:.5g}") -> str:
    lines = [("th", headings), *(("td", row) for row in rows)]
    cells = ("".join(f"<{tag}>{html.escape(_cell(value, numbers))}</{tag}>" for value in row) for tag, row in lines)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def _cell(value: object, numbers: str) -> str:
    if isinstance(value, tuple):
        return " to ".join(_cell(limit, numbers) for limit in value)
    return printable(numbers.format(value) if isinstance(value, float) else "" if value is None else value)


def _in_notebook() -> bool:
    return "ipykernel" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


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
    if _in_notebook():
        with _notebook_progress(title, total, lasting) as report:
            yield report
        return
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


@contextlib.contextmanager
def _notebook_progress(title: str, total: float | None, lasting: bool) -> Iterator[Report]:
    """One element of the cell's output, which is redrawn in place."""
    from IPython.display import HTML, DisplayHandle

    handle, due, bar = DisplayHandle(), 0.0, ""

    def report(done: float, remark: str) -> None:
        nonlocal due, bar
        amount = f' max="{total}" value="{done}"' if total else ""
        bar = f"{html.escape(title)} <progress{amount}></progress> {html.escape(remark)}"
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_FRAMES
            handle.update(HTML(bar))

    handle.display(HTML(""))
    try:
        yield report
    finally:
        handle.update(HTML(bar if lasting and total else ""))


def _plain_progress(title: str, total: float | None) -> Report:
    due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def report(done: float, remark: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            share = f" {min(done / total, 1):4.0%}" if total else ""
            notice(f"{title}{share}  {remark}".rstrip())

    return report
