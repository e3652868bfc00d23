"""Evaluations and standings, laid out for the terminal."""

import itertools
from collections.abc import Callable, Iterable, Sequence

from agents.scoring.intervals import Tally
from agents.scoring.measuring import Evaluation
from agents.scoring.standings import Pair, Standings
from agents.system.console import notice_once, say, show_table
from general_env.game import Game

_PAIRS_LISTED = 28  # Those of eight entrants. With more, the cross table has to do.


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
    "without luck": lambda result: _luck_free(result.share_luck_free, result.share_luck_free_ci95),
    "fair": lambda result: _optional(result.fair_share, "{:.1%}"),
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


def tell_reward(game: Game) -> None:
    if game.reward_remark:
        notice_once(game.reward_remark)


def show_results(results: Sequence[Evaluation], *, bold_rows: int = 0) -> None:
    """A row for each result. Columns that no result has are left out."""
    has_only_stakes = results[0].stakes and results[0].game_points_share is None
    offered = (_FOR_STAKES if has_only_stakes else _COLUMNS) | {
        "exploitability": lambda result: _optional(result.exploitability, "{:.4f}")
    }
    columns = {heading: cell for heading, cell in offered.items() if any(map(cell, results))}
    show_table(list(columns), ([cell(result) for cell in columns.values()] for result in results), bold_rows=bold_rows)


def show_details(results: Sequence[Evaluation]) -> None:
    if cards := [result.boxes for result in results if result.boxes]:
        say("\nEach box's mean points, and how often it scored:")
        rows = ([name, *(f"{card[name].mean:.1f} {card[name].rate:4.0%}" for card in cards)] for name in cards[0])
        show_table(["box", *(result.agent for result in results)], rows)
    for result in results:
        if result.mistakes:
            say(f"\nThe costliest mistakes of {result.agent}:")
            say("\n".join(f"  {mistake}" for mistake in result.mistakes))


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
    if players == 2 and 0 < len(standings.pairs) <= _PAIRS_LISTED:
        say()
        measure = "winnings" if standings.winnings else "share"
        headings = ["pair", "wins", "ties", "losses", measure, "95% interval"]
        _show_beside_luck_free(headings, map(_pair_row, standings.pairs), (pair.luck_free for pair in standings.pairs))
    for name, games in standings.forfeits.items():
        say(f"\n{name} lost {games:,} games by an illegal move.")
    if standings.failed:
        say("\nFailed, and left out:")
        say("\n".join(f"  {name} {cause}" for name, cause in standings.failed.items()))


def _show_beside_luck_free(headings: list[str], rows: Iterable[list[str]], tallies: Iterable[Tally]) -> None:
    """A table of shares, with a last column for the same without luck, if that is known."""
    cells = [_luck_free(tally.mean_if_any, tally.mean_interval()) for tally in tallies]
    if any(cells):
        headings, rows = [*headings, "without luck"], ([*row, cell] for row, cell in zip(rows, cells, strict=True))
    show_table(headings, rows)


def _pair_row(pair: Pair) -> list[str]:
    counts = [f"{pair.a} v {pair.b}", *(f"{count:,}" for count in (pair.wins, pair.ties, pair.losses))]
    if pair.stakes:
        return [*counts, f"{pair.winnings:+.3f}", interval(pair.winnings_ci95, "{:+.3f}")]
    return [*counts, f"{pair.share:.2%}", interval(pair.ci95, "{:.2%}")]


def _show_ratings(standings: Standings, players: int) -> None:
    cells = {}
    for pair in standings.pairs:
        if pair.winnings is None:
            cells[pair.b, pair.a], cells[pair.a, pair.b] = f"{1 - pair.share:.1%}", f"{pair.share:.1%}"
        else:
            cells[pair.b, pair.a], cells[pair.a, pair.b] = f"{0 - pair.winnings:+.3f}", f"{pair.winnings:+.3f}"
    rated, rows = standings.ratings, []
    for number, name in enumerate(rated, start=1):
        limits = " to ".join(map(standings.written, standings.ratings_ci95[name]))
        rows.append(
            [f"{number}. {name}", standings.written(rated[name]), limits, *(cells.get((name, b), "") for b in rated)]
        )
    if standings.winnings:
        rating, heading = "winnings", "Mean winnings in a game, and what each row wins from each column"
    else:
        measure = "share of wins against" if players == 2 else "share of games ahead of"
        rating, heading = "rating", f"Ratings, and each row's {measure} each column"
    say(f"\n{heading}:\n")
    show_table(["agent", rating, "95% interval", *(f"{number}." for number in range(1, len(rated) + 1))], rows)
    for _, group in itertools.groupby(rated, key=rated.__getitem__):
        if len(tied := list(group)) > 1:
            say(f"\nThese tie: {', '.join(tied)}.")
