"""Evaluations and standings, laid out for the terminal."""

from collections.abc import Callable, Sequence

from agents.scoring.intervals import share_interval
from agents.scoring.measuring import Evaluation
from agents.scoring.standings import Standings
from agents.system.console import say, show_table

_PAIRS_LISTED = 28  # Those of eight entrants. With more, the cross table has to do.


def _optional(value: float | None, layout: str) -> str:
    return "" if value is None else layout.format(value)


def interval(limits: tuple[float, float] | None, layout: str) -> str:
    return " to ".join(map(layout.format, limits or ()))


def _margin(limits: tuple[float, float] | None) -> str:
    return f" ±{(limits[1] - limits[0]) / 2:.2f}" if limits else ""


_COLUMNS: dict[str, Callable[[Evaluation], str]] = {
    "agent": lambda result: result.agent,
    "wins": lambda result: _optional(result.share, "{:.2%}"),
    "wins, 95%": lambda result: interval(result.share_ci95, "{:.1%}"),
    "fair": lambda result: _optional(result.fair_share, "{:.1%}"),
    "chances lost": lambda result: _optional(result.share_lost, "{:.2%}"),
    "sampled": lambda result: f"{result.mean:.1f}",
    "95% interval": lambda result: "" if result.share is not None else interval(result.ci95, "{:.1f}"),
    "exact": lambda result: _optional(result.exact, "{:.2f}"),
    "points lost": lambda result: _optional(result.points_lost, "{:.2f}") + _margin(result.points_lost_ci95),
    "of optimum": lambda result: "" if result.share is not None else _optional(result.percent_of_optimum, "{:.2f}%"),
}


def show_results(results: Sequence[Evaluation], *, bold_rows: int = 0) -> None:
    columns = {heading: cell for heading, cell in _COLUMNS.items() if any(map(cell, results))}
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
    rated = standings.ratings
    if players > 2 and standings.shares:
        say(f"\nEach agent's share of wins in the seats that it took, where {1 / players:.1%} is fair:\n")
        ranked = sorted(standings.shares.items(), key=lambda item: -item[1])
        limits = {name: share_interval(share, standings.seats_taken[name]) for name, share in ranked}
        show_table(
            ["agent", "wins", "95% interval"],
            ([a, f"{share:.2%}", interval(limits[a], "{:.2%}")] for a, share in ranked),
        )
    if rated:
        _show_ratings(standings, "share of wins against" if players == 2 else "share of games ahead of")
    for cycle in standings.cycles:
        say(f"\nA cycle, which the ratings hide: {' beats '.join([*cycle, cycle[0]])}.")
    if players == 2 and 0 < len(standings.pairs) <= _PAIRS_LISTED:
        say()
        rows = (
            [
                f"{p.a} v {p.b}",
                *(f"{n:,}" for n in (p.wins, p.ties, p.losses)),
                f"{p.share:.2%}",
                interval(p.ci95, "{:.2%}"),
            ]
            for p in standings.pairs
        )
        show_table(["pair", "wins", "ties", "losses", "share", "95% interval"], rows)
    for name, games in standings.forfeits.items():
        say(f"\n{name} lost {games:,} games by an illegal move.")
    if standings.failed:
        say("\nFailed, and left out:")
        say("\n".join(f"  {name} {cause}" for name, cause in standings.failed.items()))


def _show_ratings(standings: Standings, measure: str) -> None:
    shares = {(pair.b, pair.a): 1 - pair.share for pair in standings.pairs}
    shares |= {(pair.a, pair.b): pair.share for pair in standings.pairs}
    rated, rows = standings.ratings, []
    for rank, a in enumerate(rated, start=1):
        against = (f"{shares[a, b]:.1%}" if (a, b) in shares else "" for b in rated)
        rows.append([f"{rank}. {a}", f"{rated[a]:.0f}", interval(standings.ratings_ci95[a], "{:.0f}"), *against])
    say(f"\nRatings, and each row's {measure} each column:\n")
    show_table(["agent", "rating", "95% interval", *(f"{rank}." for rank in range(1, len(rated) + 1))], rows)
