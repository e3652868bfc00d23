"""The kit of Orders."""

from agents.games.kit import Kit
from agents.games.maps.terminal_board import MapTerminalBoard
from agents.games.orders.board import OrdersBoard
from agents.games.orders.heuristic import Heuristic

ORDERS = Kit(
    agents={"heuristic": Heuristic, "search": Heuristic.searching},
    baselines=("heuristic",),
    games=2000,
    board=OrdersBoard,
    terminal_board=lambda game, texts: MapTerminalBoard(OrdersBoard(game), texts),
)
