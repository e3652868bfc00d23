"""What is timed inside a process: the envs, `predict` and training. A case is a kind of worker.py with its settings."""

from collections.abc import Iterator
from typing import Any, NamedTuple


class Case(NamedTuple):
    name: str
    kind: str
    settings: dict[str, Any]


class _Game(NamedTuple):
    keywords: dict[str, Any]
    steps: int  # Of one env without an opponent. Slower cases take a share of them.


_GAMES = {
    "General for two": _Game({"env_id": "General-v0", "players": 2}, 8000),
    "Yahtzee for two": _Game({"env_id": "Yahtzee-v0", "players": 2}, 8000),
    "Conquest for four": _Game({"env_id": "Conquest-v1", "players": 4}, 3000),
    "Conquest for four on 320 territories": _Game(
        {"env_id": "Conquest-v1", "players": 4, "rules": {"map": "generated-320-0", "setup": "random"}}, 1000
    ),
    "Orders": _Game({"env_id": "Orders-v0"}, 4000),
}
_SLOWDOWNS = {"self": 1, "random": 3, "heuristic": 3, "selfplay": 25}  # By the opponent.
_BATCHES = {16: 8, 1024: 60}  # By their size, how many times fewer steps they take.
_FEATURES = {"env_id": "General-v0", "num_envs": 1024, "observation": "features", "steps": 300}


def envs() -> Iterator[Case]:
    yield Case("CartPole-v1, a peer", "single", {"env_id": "CartPole-v1", "steps": 20_000})
    yield Case("OpenSpiel's yacht, a peer", "yacht", {})
    for name in ("General", "Yahtzee"):
        yield from _batches(f"{name} alone", {"env_id": f"{name}-v0"}, 20_000)
    yield Case("General alone, 1,024 with features", "vector", _FEATURES)
    for name, (keywords, steps) in _GAMES.items():
        yield Case(f"{name}, PettingZoo", "pettingzoo", keywords | {"steps": steps})
        for opponent, slowdown in _SLOWDOWNS.items():
            yield from _batches(f"{name}, against {opponent}", keywords | {"opponent": opponent}, steps // slowdown)


def columns() -> Iterator[Case]:
    """The last release has no columns, so these are set beside the card of one column instead."""
    for opponent in (None, "random", "heuristic"):
        for name in ("Wuerfelpoker", "Escalero", "Yahtzee", "TripleYahtzee"):
            keywords = {"env_id": f"{name}-v0"} | ({"players": 2, "opponent": opponent} if opponent else {"players": 1})
            yield from _batches(f"{name} {f'against {opponent}' if opponent else 'alone'}", keywords, 12_000)


def _batches(name: str, keywords: dict[str, Any], steps: int) -> Iterator[Case]:
    yield Case(f"{name}, 1", "single", keywords | {"steps": steps})
    for games, fewer in _BATCHES.items():
        if steps >= 2 * fewer:
            yield Case(f"{name}, {games:,}", "vector", keywords | {"num_envs": games, "steps": steps // fewer})


def predictions() -> Iterator[Case]:
    for agent, env_id in (
        ("heuristic", "General-v0"),
        ("ppo", "General-v0"),
        ("selfplay", "Orders-v0"),
        ("selfplay", "Conquest-v1"),
    ):
        for games in (1, 256):
            yield Case(f"{agent} at {env_id}, {games}", "predict", {"agent": agent, "env_id": env_id, "games": games})


def training() -> Iterator[Case]:
    for config in ("quickstart", "ppo", "dqn", "selfplay", "conquest-v1"):
        yield Case(config, "training", {"config": config, "overrides": []})
