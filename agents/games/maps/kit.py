"""Builds the `Kit` of a game on a map from its adapter."""

from agents.games.kit import Kit
from agents.games.maps.adapter import MapAdapter
from agents.games.maps.terminal import MapTerminal
from agents.players.search import Search


def map_kit(adapter: type[MapAdapter]) -> Kit:
    heuristic = adapter.heuristic
    return Kit(
        agents={"heuristic": heuristic, "search": lambda game: Search(game, heuristic(game), heuristic.simulations)},
        baselines=("heuristic",),
        games=2000,
        adapter=adapter,
        terminal=lambda game, texts: MapTerminal(adapter(game), texts),
    )
