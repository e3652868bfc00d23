"""Evaluations and standings, as tables, and laid out for the terminal."""

import itertools
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from agents.games.kit import Box
from agents.scoring.intervals import Tally
from agents.scoring.measuring import Evaluation
from agents.scoring.quiz import QuizResult
from agents.scoring.standings import MOST_PAIRS_LISTED, Pair, Standings
from agents.system.console import notice_once, say, show_table
from agents.system.markup import Table
from general_env.game import Game

_MOST_IN_DETAIL, _MOST_CROSSED = 6, 12  # Entrants. More would not fit a terminal.
_LEFT_OUT_OF_A_RANKING = ("wins, 95%", "95% interval", "fair", "exact")
_EQUAL = 1e-9

Result = Evaluation | QuizResult


def _optional(value: float | None, layout: str) -> str:
    return "" if value is None else layout.format(value)


def interval(limits: tuple[float, float] | None, layout: str) -> str:
    return " to ".join(map(layout.format, limits or ()))


def _margin(limits: tuple[float, float] | None) -> str:
    return f" ±{(limits[1] - limits[0]) / 2:.2f}" if limits else ""


def _luck_free(share: float | None, limits: tuple[float, float] | None) -> str:
    return _optional(share, "{:.2%}") + _margin(limits and (100 * limits[0], 100 * limits[1]))


_COLUMNS: dict[str, Callable[[Evaluation], str]] = {
    "agent": lambda result: result.agent,
    "wins": lambda result: _optional(result.share, "{:.2%}"),
    "wins, 95%": lambda result: interval(result.share_ci95, "{:.1%}"),
    "fair": lambda result: _optional(result.fair_share, "{:.1%}"),
    "without luck": lambda result: _luck_free(result.share_luck_free, result.share_luck_free_ci95),
    "game points": lambda result: _luck_free(result.game_points_share, result.game_points_share_ci95),
    "those without luck": lambda result: _luck_free(
        result.game_points_share_luck_free, result.game_points_share_luck_free_ci95
    ),
    "chances lost": lambda result: _optional(result.share_lost, "{:.2%}"),
    "sampled": lambda result: f"{result.mean:.1f}",
    "95% interval": lambda result: "" if result.share is not None else interval(result.ci95, "{:.1f}"),
    "mean without luck": lambda result: (
        _optional(result.mean_luck_free, "{:.2f}") + _margin(result.mean_luck_free_ci95)
    ),
    "exact": lambda result: _optional(result.exact, "{:.2f}"),
    "points lost": lambda result: _optional(result.points_lost, "{:.2f}") + _margin(result.points_lost_ci95),
    "of optimum": lambda result: "" if result.share is not None else _optional(result.percent_of_optimum, "{:.2f}%"),
}
_FOR_STAKES: dict[str, Callable[[Evaluation], str]] = {
    "agent": lambda result: result.agent,
    "winnings": lambda result: f"{result.winnings:+.3f}",
    "95% interval": lambda result: interval(result.winnings_ci95, "{:+.3f}"),
}
_OF_A_QUIZ: dict[str, Callable[[QuizResult], str]] = {
    "agent": lambda result: result.agent,
    "points lost a decision": lambda result: f"{result.points_lost:.2f}" + _margin(result.points_lost_ci95),
    "best moves": lambda result: f"{result.best_moves:.1%}",
}


def tell_reward(game: Game) -> None:
    if game.reward_remark:
        notice_once(game.reward_remark)


def results_table(results: Sequence[Result]) -> Table:
    """A row for each result. Columns that no result has are left out."""
    offered: Mapping[str, Callable[[Any], str]] = _OF_A_QUIZ
    if isinstance(first := results[0], Evaluation):
        has_only_stakes = first.stakes and first.game_points_share is None
        offered = (_FOR_STAKES if has_only_stakes else _COLUMNS) | {
            "exploitability": lambda result: _optional(result.exploitability, "{:.4f}")
        }
    offered = {**offered, "illegal moves": lambda result: f"{result.illegal:,}" if result.illegal else ""}
    columns = {heading: cell for heading, cell in offered.items() if any(map(cell, results))}
    return [list(columns), *([cell(result) for cell in columns.values()] for result in results)]


def ranked_table(results: Sequence[Result]) -> tuple[Table, list[Result]]:
    """The table with the best first, and the results in its order. Equal ones share a rank."""
    ranked = sorted(results, key=lambda result: rank_among(results, result))
    headings, *rows = results_table(ranked)
    ranks = (rank_among(results, result) for result in ranked)
    return [headings, *([f"{rank}. {name}", *rest] for rank, (name, *rest) in zip(ranks, rows, strict=True))], ranked


def rank_among(results: Sequence[Result], own: Result) -> int:
    return 1 + sum(other.merit > own.merit + _EQUAL for other in results)


def show_results(results: Sequence[Result], *, bold_rows: int = 0) -> None:
    headings, *rows = results_table(results)
    show_table(headings, rows, bold_rows=bold_rows)


def show_scores(results: Sequence[Result], *, has_feedback: bool) -> None:
    """A few results come in their order and with their details, and many as a ranking."""
    if len(results) > _MOST_IN_DETAIL:
        table, _ = ranked_table(results)
        kept = [index for index, heading in enumerate(table[0]) if heading not in _LEFT_OUT_OF_A_RANKING]
        headings, *rows = ([row[index] for index in kept] for row in table)
        show_table(headings, rows)
        if not has_feedback:
            say("\n--feedback DIR writes each one's mistakes and illegal moves.")
        return
    show_results(results)
    if cards := {result.agent: result.boxes for result in results if isinstance(result, Evaluation) and result.boxes}:
        say("\nEach box's mean points, and how often it scored:")
        headings, *rows = boxes_table(cards)
        show_table(headings, rows)
    for result in results:
        if isinstance(result, Evaluation) and result.mistakes:
            say(f"\nThe costliest mistakes of {result.agent}:")
            say("\n".join(f"  {mistake}" for mistake in result.mistakes))
        for offence in result.offences[:1]:
            say(f"\nThe first illegal move of {result.agent}: it {offence.cause}\n")
            say(textwrap.indent(offence.position, "  "))


def boxes_table(cards: Mapping[str, Mapping[str, Box]]) -> Table:
    """From each agent's boxes."""
    names = next(iter(cards.values()))
    rows = ([name, *(f"{card[name].mean:.1f} {card[name].rate:4.0%}" for card in cards.values())] for name in names)
    return [["box", *cards], *rows]


def show_standings(standings: Standings, players: int) -> None:
    if players > 2 and standings.shares and not standings.winnings:
        say(f"\nEach agent's share of wins in the seats that it took, where {1 / players:.1%} is fair:\n")
        ranked = sorted(standings.shares.items(), key=lambda item: -item[1])
        rows = ([name, f"{share:.2%}", interval(standings.shares_ci95[name], "{:.2%}")] for name, share in ranked)
        tallies = (standings.luck_free.get(name, Tally()) for name, _ in ranked)
        _show_beside_luck_free(["agent", "wins", "95% interval"], rows, tallies)
    if standings.ratings:
        _show_ratings(standings, players)
    for cycle in standings.cycles:
        say(f"\nA cycle, which the ratings hide: {' beats '.join([*cycle, cycle[0]])}.")
    if players == 2 and 0 < len(standings.pairs) <= MOST_PAIRS_LISTED:
        say()
        measure = "winnings" if standings.winnings else "share"
        headings = ["pair", "wins", "ties", "losses", measure, "95% interval"]
        _show_beside_luck_free(headings, map(_pair_row, standings.pairs), (pair.luck_free for pair in standings.pairs))
    if standings.forfeits:
        say()
        say("\n".join(f"{name} lost {games:,} games by an illegal move." for name, games in standings.forfeits.items()))
    if standings.failed:
        say("\nFailed, and left out:")
        say("\n".join(f"  {name} {cause}" for name, cause in standings.failed.items()))


def _show_beside_luck_free(headings: list[str], rows: Iterable[list[str]], tallies: Iterable[Tally]) -> None:
    """A table of shares, with a last column for the same without luck, if that is known."""
    cells = [_luck_free(tally.mean_if_any, tally.mean_interval()) for tally in tallies]
    if any(cells):
        headings, rows = [*headings, "wins without luck"], ([*row, cell] for row, cell in zip(rows, cells, strict=True))
    show_table(headings, rows)


def _pair_row(pair: Pair) -> list[str]:
    counts = [f"{pair.a} v {pair.b}", *(f"{count:,}" for count in (pair.wins, pair.ties, pair.losses))]
    if pair.stakes:
        return [*counts, f"{pair.winnings:+.3f}", interval(pair.winnings_ci95, "{:+.3f}")]
    return [*counts, f"{pair.share:.2%}", interval(pair.ci95, "{:.2%}")]


def _show_ratings(standings: Standings, players: int) -> None:
    is_crossed = len(standings.ratings) <= _MOST_CROSSED
    say(f"\n{ratings_caption(standings, players, is_crossed)}:\n")
    headings, *rows = ratings_table(standings, is_crossed)
    show_table(headings, rows)
    for _, group in itertools.groupby(rated := standings.ratings, key=rated.__getitem__):
        if len(tied := list(group)) > 1:
            say(f"\nThese tie: {', '.join(tied)}.")


def ratings_caption(standings: Standings, players: int, is_crossed: bool) -> str:
    if standings.winnings:
        return "Mean winnings in a game" + ", and what each row wins from each column" * is_crossed
    measure = "share of wins against" if players == 2 else "share of games ahead of"
    return "Ratings" + f", and each row's {measure} each column" * is_crossed


def ratings_table(standings: Standings, is_crossed: bool) -> Table:
    """With a column for each entrant if it `is_crossed`."""
    cells = {}
    for pair in standings.pairs:
        if pair.winnings is None:
            cells[pair.b, pair.a], cells[pair.a, pair.b] = f"{1 - pair.share:.1%}", f"{pair.share:.1%}"
        else:
            cells[pair.b, pair.a], cells[pair.a, pair.b] = f"{0 - pair.winnings:+.3f}", f"{pair.winnings:+.3f}"
    rated, intervals = standings.ratings, standings.ratings_ci95
    columns = list(rated) if is_crossed else []
    numbers = (f"{number}." for number in range(1, len(columns) + 1))
    table = [["agent", "winnings" if standings.winnings else "rating", "95% interval", *numbers]]
    for number, (name, rating) in enumerate(rated.items(), start=1):
        limits = " to ".join(map(standings.written, intervals[name]))
        table.append(
            [f"{number}. {name}", standings.written(rating), limits, *(cells.get((name, b), "") for b in columns)]
        )
    return table
