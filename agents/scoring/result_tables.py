"""Evaluations, laid out for the terminal."""

from collections.abc import Callable, Sequence

from agents.scoring.measuring import Evaluation
from agents.system.console import say, show_table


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
