"""The `Kit` of a game in plain Python."""

from collections.abc import Callable
from typing import Any

from agents.games.kit import Kit
from agents.games.plain.adapter import PlainAdapter
from agents.games.plain.exploitability import exploitability
from agents.games.plain.terminal import PlainTerminal
from agents.games.plain.wire import PlainWire
from agents.players.own_agents import FunctionAgent
from agents.players.search import Search
from general_env.agent import Agent
from general_env.games.plain.game import LoopedGame


def plain_kit(kind: type[LoopedGame]) -> Kit:
    baselines = ("heuristic",) * hasattr(kind.plain_type, "heuristic")
    agents: dict[str, Callable[[Any], Agent]] = dict.fromkeys(baselines, _heuristic)
    return Kit(
        agents=agents | {"search": _search},
        baselines=baselines,
        games=2000,
        runs_in_python=True,
        adapter=PlainAdapter,
        terminal=PlainTerminal,
        wire=PlainWire,
        exploitability=exploitability,
        can_seat=lambda game, name: name != "search" or game.can_guess,
    )


def _heuristic(game: Any) -> Agent:
    return FunctionAgent(game, game.plain.heuristic)


def _search(game: LoopedGame) -> Agent:
    game.require_guess()
    return Search(game)
