"""Conquest's kit."""

from agents.games.conquest.board import ConquestBoard
from agents.games.conquest.heuristic import Heuristic
from agents.games.kit import Kit
from agents.games.maps.terminal_board import MapTerminalBoard

CONQUEST = Kit(
    agents={"heuristic": Heuristic, "search": Heuristic.searching},
    baselines=("heuristic",),
    games=2000,
    board=ConquestBoard,
    terminal_board=lambda game, texts: MapTerminalBoard(ConquestBoard(game), texts),
)
