"""Pages that need no server: a ranking for the projector, and each entrant's own mistakes."""

import html
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from agents.games.kit import Slip
from agents.scoring.measuring import Evaluation
from agents.scoring.result_tables import Result, boxes_table, results_table
from agents.system.console import as_html, printable
from agents.system.files import require_replaceable, write_atomically, writing_to
from agents.system.markup import Table

INDEX = "index.html"
_OPENING = (
    '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="generator" content="general-rl scores">\n'
)
_STYLE = """
:root { color-scheme: light dark; font: clamp(15px, 1.4vw, 26px)/1.4 system-ui, sans-serif }
body { max-width: 64rem; margin: 1.5rem auto; padding: 0 1rem }
h1, li, td:first-child { overflow-wrap: anywhere }
.wide, pre { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em .7em; text-align: right; white-space: pre }
:is(th, td):first-child { text-align: left; white-space: normal; min-width: 9em }
tr:nth-child(even), pre { background: #8882 }
pre { white-space: pre-wrap }
pre { padding: .7em; font-size: .8em; border-radius: .4em; width: fit-content; max-width: 100%; box-sizing: border-box }
.cases { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 20rem), 1fr)); gap: 0 2rem }
"""


def require_own_page(path: Path) -> None:
    require_replaceable(path, "page of scores", lambda path: path.read_bytes().startswith(_OPENING.encode()))


def write_page(path: Path, title: str, about: str, parts: Iterable[str]) -> None:
    """The `parts` are HTML, and the rest is text."""
    head = f'<meta name="viewport" content="width=device-width">\n{_tag("title", title)}<style>{_STYLE}</style>\n'
    body = "\n".join([_tag("h1", title), _tag("p", about), *parts])
    with writing_to(path):
        write_atomically(path, f"{_OPENING}{head}{body}\n</html>\n".encode(errors="replace"))


def table_part(table: Table, links: Sequence[str] = (), heading: str = "") -> str:
    """Each row's first cell leads to its link, if there are any."""
    first, *rows = as_html(table[0], table[1:]).split("<tr><td>")
    for index, link in enumerate(links):
        rows[index] = f'<a href="{html.escape(link)}">' + rows[index].replace("</td>", "</a></td>", 1)
    return (heading and _tag("h2", heading)) + f'<div class="wide">{"<tr><td>".join([first, *rows])}</div>'


def failures_part(causes: Mapping[str, str]) -> str:
    return _list("No score", [f"{name} {cause}" for name, cause in causes.items()])


def feedback_parts(result: Result) -> list[str]:
    offences = [_case(f"It {offence.cause}.", offence.position) for offence in result.offences]
    in_chances = isinstance(result, Evaluation) and result.share_lost is not None
    slips = [_case(_in_words(slip, in_chances), slip.position) for slip in result.slips]
    parts = [
        table_part([row[1:] for row in results_table([result])]),
        _cases("Its first illegal moves", offences),
        _cases("Its costliest moves", slips),
    ]
    if isinstance(result, Evaluation) and result.boxes:
        habits = [mistake[0].upper() + mistake[1:] for mistake in result.mistakes]
        parts.append(_list("The habits that cost most over all games", habits))
        parts.append(
            table_part(boxes_table({"mean points, and how often it scored": result.boxes}), heading="Its boxes")
        )
    elif isinstance(result, Evaluation):
        parts.append(_tag("p", "No solver reaches this game, so single moves cannot be priced."))
    return parts


def _in_words(slip: Slip, in_chances: bool) -> str:
    cost = f"{slip.cost:.1%} of a win" if in_chances else f"{slip.cost:.2f} points"
    return f"It chose to {slip.move}. Best is to {slip.best}, so this cost {cost}."


def _case(words: str, position: str) -> str:
    return f"<div>{_tag('p', words)}{_tag('pre', position)}</div>"


def _cases(heading: str, cases: Sequence[str]) -> str:
    return f'{_tag("h2", heading)}<div class="cases">{"".join(cases)}</div>' if cases else ""


def _list(heading: str, lines: Sequence[str]) -> str:
    return f"{_tag('h2', heading)}<ul>{''.join(_tag('li', line) for line in lines)}</ul>" if lines else ""


def _tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(printable(text))}</{name}>"
