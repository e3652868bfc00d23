"""What TensorBoard shows first: the curves that say whether a run learns, and how far it is from perfect."""

from collections.abc import Collection, Mapping
from pathlib import Path

from agents.system.console import command_line

HOST, PORT = "127.0.0.1", 6006


def leading_tags(players: int) -> list[str]:
    """The eval/ tags that matter most in a run of format 1, which has no copies of them."""
    return ["eval/mean_score", "eval/points_lost"] if players == 1 else ["eval/share/heuristic", "eval/share/optimal"]


def at_a_glance(curves: Mapping[str, float], rivals: Collection[str], *, untrained: bool) -> dict[str, float]:
    """Copies of the main curves, named to come first, since TensorBoard sorts its groups of cards by name.

    An untrained agent loses a hundred points, beside which the last few would not show.
    """
    copies = {"eval/exploitability": "exploitability"}
    if not rivals:
        copies = {"eval/mean_score": "mean_score"} | ({} if untrained else {"eval/points_lost": "points_lost"})
    for name in [*rivals, "optimal"] if "heuristic" in rivals else rivals:
        if f"eval/winnings/{name}" in curves:
            copies[f"eval/winnings/{name}"] = f"winnings_against_{name}"
        else:
            copies[f"eval/share/{name}"] = f"wins_against_{name}"
            copies[f"eval/share_luck_free/{name}"] = f"wins_against_{name}_without_luck"
    return {f"at_a_glance/{copy}": curves[tag] for tag, copy in copies.items() if tag in curves}


def how_to_watch(folder: Path) -> str:
    return f"Watch the curves at http://{HOST}:{PORT}/ after starting:\n  {command_line('agents.watch', folder)}"
