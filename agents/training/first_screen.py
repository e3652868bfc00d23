"""What TensorBoard shows first: the curves that say whether a run learns, and how far it is from perfect."""

from collections.abc import Mapping
from pathlib import Path

from agents.system.console import command_line

HOST, PORT = "127.0.0.1", 6006

# TensorBoard opens its groups of cards in alphabetical order, so these copies come first.
_ALONE = {"eval/mean_score": "at_a_glance/mean_score", "eval/points_lost": "at_a_glance/points_lost"}
_WITH_OPPONENTS = {f"eval/share/{name}": f"at_a_glance/wins_against_{name}" for name in ("heuristic", "optimal")}


def leading_tags(players: int) -> dict[str, str]:
    """The eval/ tags that matter most, each with the tag of its copy."""
    return _ALONE if players == 1 else _WITH_OPPONENTS


def at_a_glance(curves: Mapping[str, float], players: int, *, untrained: bool) -> dict[str, float]:
    """An untrained agent loses a hundred points, beside which the last few would not show."""
    if "eval/share/random" in curves and "eval/share/heuristic" not in curves:  # A game without a heuristic.
        return {"at_a_glance/wins_against_random": curves["eval/share/random"]}
    tags = curves.keys() - {"eval/points_lost"} if untrained else curves.keys()
    return {copy: curves[tag] for tag, copy in leading_tags(players).items() if tag in tags}


def how_to_watch(folder: Path) -> str:
    return f"Watch the curves at http://{HOST}:{PORT}/ after starting:\n  {command_line('agents.watch', folder)}"
