"""Tables as Markdown, LaTeX and CSV, written so that users' names stay text."""

import csv
import io
import math
import re
from collections.abc import Callable
from typing import Any

from agents.system.console import printable

Table = list[list[Any]]  # The first row holds the headings.

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|&~$!#]")
_LATEX_WORDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "|": "textbar"}
_LATEX_WORDS |= {"<": "textless", ">": "textgreater"}
# A bracket or a star that begins a row would be read as part of the row break before it.
_IN_LATEX = {mark: f"\\{word}{{}}" for mark, word in _LATEX_WORDS.items()} | {mark: f"{{{mark}}}" for mark in "[]*"}
_IN_LATEX |= {mark: f"\\{mark}" for mark in "&%$#_{}"}


def markdown_text(text: str) -> str:
    return _MARKDOWN_MARKS.sub(lambda mark: f"\\{mark[0]}", _one_line(text))


def tensorboard_text(text: str) -> str:
    """Its dialect of Markdown has no backslash escape for some marks, so this uses entities."""
    return _MARKDOWN_MARKS.sub(lambda mark: f"&#{ord(mark[0])};", _one_line(text))


def latex_text(text: str) -> str:
    return _one_line(text).translate(str.maketrans(_IN_LATEX))


def as_markdown(table: Table, as_text: Callable[[str], str] = markdown_text) -> str:
    cells = ([as_text(cell) if isinstance(cell, str) else _number(cell) for cell in row] for row in table)
    headings, *rows = (f"| {' | '.join(row)} |" for row in cells)
    return "\n".join([headings, "|---" * len(table[0]) + "|", *rows])


def as_latex(table: Table) -> str:
    """A `tabular` for the package booktabs."""
    cells = ([latex_text(cell) if isinstance(cell, str) else _latex_number(cell) for cell in row] for row in table)
    headings, *rows = (" & ".join(row) + r" \\" for row in cells)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(table[0]) - 1)}}}"
    return "\n".join([opening, r"\toprule", headings, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])


def as_csv(table: Table) -> str:
    """A spreadsheet would run a cell that starts like a formula, so such text gets an apostrophe."""
    text = io.StringIO()
    guarded = (
        [f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell for cell in row]
        for row in table
    )
    csv.writer(text).writerows(guarded)
    return "\ufeff" + text.getvalue()  # The mark tells Excel that this is UTF-8.


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _number(value: float | None) -> str:
    if value is None or math.isnan(value):
        return ""
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"


def _latex_number(value: float | None) -> str:
    written = _number(value).replace(",", "{,}")
    return written and f"${written}$"
