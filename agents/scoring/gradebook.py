"""A class's results as files: a spreadsheet, and a folder with a ranking and a page for each entrant."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from agents.lookup.isolation import cause_of
from agents.scoring.pages import INDEX, failures_part, feedback_parts, require_own_page, table_part, write_page
from agents.scoring.result_tables import Result, rank_among, ranked_table
from agents.system.files import make_folder, require_replaceable, write_atomically, writing_to
from agents.system.markup import Table, as_csv
from general_env.errors import UserError
from general_env.game import Game

_COLUMNS = (
    *("agent", "mean", "points_lost", "share", "illegal", "error", "rank", "forfeits", "exact", "optimum"),
    *("share_luck_free", "mean_luck_free", "winnings", "best_moves", "game", "opponent", "games", "positions", "seed"),
)
_LONGEST_PAGE_NAME = 60


class Gradebook:
    """Made before the games, so that a place which cannot be written is refused at once."""

    def __init__(self, names: Sequence[str], spreadsheet: Path | None, folder: Path | None) -> None:
        self._spreadsheet, self._folder, self._pages = spreadsheet, folder, _page_names(names)
        if spreadsheet:
            headings = as_csv([list(_COLUMNS)]).encode()
            require_replaceable(spreadsheet, "gradebook", lambda path: path.read_bytes().startswith(headings))
            make_folder(spreadsheet.parent)
        if folder:
            for page in (INDEX, *self._pages.values()):
                require_own_page(make_folder(folder) / page)

    def write(
        self, game: Game, outcomes: Sequence[tuple[str, Result | UserError]], about: str, played: dict[str, Any]
    ) -> None:
        """`about` tells people what was played, and `played` has the same as columns."""
        results = [outcome for _, outcome in outcomes if not isinstance(outcome, UserError)]
        if self._spreadsheet:
            rows = (_figures(name, outcome, results) | played for name, outcome in outcomes)
            table: Table = [list(_COLUMNS), *([row.get(column) for column in _COLUMNS] for row in rows)]
            with writing_to(self._spreadsheet):
                write_atomically(self._spreadsheet, as_csv(table).encode(errors="replace"))
        if self._folder:
            self._write_pages(self._folder, game, dict(outcomes), about)

    def _write_pages(self, folder: Path, game: Game, outcomes: Mapping[str, Result | UserError], about: str) -> None:
        failed = {name: cause_of(error) for name, error in outcomes.items() if isinstance(error, UserError)}
        results = {name: result for name, result in outcomes.items() if not isinstance(result, UserError)}
        for name, page in self._pages.items():
            parts = feedback_parts(results[name]) if name in results else [failures_part({name: failed[name]})]
            write_page(folder / page, name, about, parts)
        ranking = []
        if results:
            table, ranked = ranked_table(list(results.values()))
            pages = {id(result): self._pages[name] for name, result in results.items()}
            ranking.append(table_part(table, [pages[id(result)] for result in ranked]))
        write_page(folder / INDEX, game.heading, about, [*ranking, failures_part(failed)])


def _figures(name: str, outcome: Result | UserError, results: Sequence[Result]) -> dict[str, Any]:
    if isinstance(outcome, UserError):
        return {"agent": name, "error": cause_of(outcome)}
    return outcome.as_json() | {"rank": rank_among(results, outcome)}


def _page_names(names: Sequence[str]) -> dict[str, str]:
    """Each name's words. Where those are too long or would clash, even in case alone, a digest tells them apart."""
    words = {name: "-".join(re.findall(r"\w+", name)) for name in names}
    folded = ["index", "", *(own.casefold() for own in words.values())]

    def page(name: str) -> str:
        if folded.count(words[name].casefold()) == 1 and len(words[name]) <= _LONGEST_PAGE_NAME:
            return f"{words[name]}.html"
        return f"{words[name][-_LONGEST_PAGE_NAME:]}-{hashlib.sha256(os.fsencode(name)).hexdigest()[:8]}.html"

    return {name: page(name) for name in words}
