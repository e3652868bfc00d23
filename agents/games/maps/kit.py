"""The kit of a game on a map."""

from agents.baselines.search import Search
from agents.games.kit import Kit
from agents.games.maps.board import MapBoard
from agents.games.maps.terminal_board import MapTerminalBoard


def map_kit(board: type[MapBoard]) -> Kit:
    heuristic = board.heuristic
    return Kit(
        agents={"heuristic": heuristic, "search": lambda game: Search(game, heuristic(game), heuristic.simulations)},
        baselines=("heuristic",),
        games=2000,
        board=board,
        terminal_board=lambda game, texts: MapTerminalBoard(board(game), texts),
    )
