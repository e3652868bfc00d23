"""Builds the `Kit` of a game on a map from its adapter."""

from agents.games.kit import Kit
from agents.games.maps.adapter import MapAdapter
from agents.games.maps.terminal import MapTerminal
from agents.players.search import Search
from general_env.games.maps.game import MapGame


def map_kit(adapter: type[MapAdapter]) -> Kit:
    def search(game: MapGame) -> Search:
        guide = adapter.heuristic(game)
        return Search(game, guide, guide.simulations)

    return Kit(
        agents={"heuristic": adapter.heuristic, "search": search},
        baselines=("heuristic",),
        games=2000,
        guided=True,
        adapter=adapter,
        terminal=lambda game, texts, names: MapTerminal(adapter(game), texts, names),
    )
