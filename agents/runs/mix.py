"""`env.mix`: the tables at which one run trains. Each is the config's own game, with other players or house rules."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from agents.runs.sections import EnvConfig
from general_env.errors import UserError
from general_env.game import Game
from general_env.registry import GAMES, game_from
from general_env.settings.document import Document
from general_env.settings.model import validate
from general_env.settings.parsing import KeyPath
from general_env.settings.values import read_whole

Table = Mapping[str, Any]

_RANGE = re.compile(r"(\d{1,9})\.\.(\d{1,9})")  # In a house rule, it stands for any number from the one to the other.


def drawn_game(env: EnvConfig, table: Table, pick: Callable[[int, int], int]) -> Game:
    """A game for one of a complete config's tables. `pick` takes the ends of a range."""
    rules = {key: _picked(value, pick) for key, value in table.items() if key != "players"}
    return game_from(env.id, Document((env.rules or {}) | rules), table["players"])


def any_of(rng: np.random.Generator) -> Callable[[int, int], int]:
    return lambda *ends: int(rng.integers(min(ends), max(ends) + 1))


def has_range(table: Table) -> bool:
    return any(_picked(value, min) != value for value in table.values())


def completed_mix(document: Document, env: EnvConfig) -> tuple[Table, ...]:
    """The tables, checked, each with its players, and with the contents of any file that it names."""
    return tuple(_completed(document, ("env", "mix", number), env) for number in range(len(env.mix)))


def _completed(document: Document, at: KeyPath, env: EnvConfig) -> Table:
    given, lines = document.part(at)
    table, rules_type = dict(given), GAMES[env.id].rules_type
    for pick in (min, max):
        own = Document({key: _picked(value, pick) for key, value in given.items() if key != "players"}, dict(lines))
        rules_type.include_files(own, ())
        rules = validate(rules_type, Document((env.rules or {}) | own.data, own.lines)).model_dump(mode="json")
        table |= {key: rules[key] for key, value in own.data.items() if _picked(given[key], pick) == given[key]}
        try:
            table["players"] = read_whole(str(given.get("players", env.players)))
            drawn_game(env, table, pick)
        except ValueError as error:
            raise document.error(at, str(error) if isinstance(error, UserError) else f"players {error}") from None
    if not has_range(table) and is_held_out(drawn_game(env, table, min), env.game()):
        cause = "the curves are measured on the map of env.rules, so env.mix must leave it out"
        raise document.error(at, f"{cause}. Give each table another map")
    return table


def is_held_out(game: Game, measured_on: Game) -> bool:
    return getattr(game, "map", None) == getattr(measured_on, "map", None)


def _picked(value: Any, pick: Callable[[int, int], int]) -> Any:
    return _RANGE.sub(lambda ends: str(pick(int(ends[1]), int(ends[2]))), value) if isinstance(value, str) else value
