"""Builds the `Kit` of a game on a map from its adapter and its wire."""

from collections.abc import Callable

from agents.games.kit import Kit
from agents.games.maps.adapter import MapAdapter
from agents.games.maps.terminal import MapTerminal
from agents.games.maps.typed_moves import TypedMapMoves
from agents.games.maps.wire import MapWire
from general_env.agent import Agent


def map_kit(adapter: type[MapAdapter], wire: type[MapWire]) -> Kit:
    baselines: dict[str, Callable[..., Agent]] = {"heuristic": adapter.heuristic, **adapter.more_baselines}
    return Kit(
        agents={**baselines, "search": lambda game: adapter(game).unguided_search()},
        baselines=tuple(baselines),
        games=2000,
        guided=True,
        planner=adapter.planner,
        adapter=adapter,
        terminal=lambda game, texts, names: MapTerminal(adapter(game), texts, names),
        wire=wire,
        typed_moves=TypedMapMoves,
    )
