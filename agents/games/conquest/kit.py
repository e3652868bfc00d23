"""Conquest's kit."""

from agents.games.conquest.heuristic import Heuristic
from agents.games.kit import Kit

CONQUEST = Kit(agents={"heuristic": Heuristic, "search": Heuristic.searching}, baselines=("heuristic",), games=2000)
