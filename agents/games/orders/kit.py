"""The kit of Orders."""

from agents.games.kit import Kit
from agents.games.orders.heuristic import Heuristic

ORDERS = Kit(agents={"heuristic": Heuristic, "search": Heuristic.searching}, baselines=("heuristic",), games=2000)
