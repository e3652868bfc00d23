"""`env.mix`: the kinds of game on which one run trains. Each entry changes the config's players or house rules."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from agents.config.sections import EnvConfig
from general_env.errors import UserError
from general_env.game import Game
from general_env.registry import GAMES, game_from
from general_env.settings.document import Document
from general_env.settings.model import validate
from general_env.settings.parsing import KeyPath
from general_env.settings.values import read_whole

Entry = Mapping[str, Any]

_RANGE = re.compile(r"(\d{1,9})\.\.(\d{1,9})")  # In a house rule, it stands for any number from the one to the other.


def drawn_game(env: EnvConfig, entry: Entry, pick: Callable[[int, int], int]) -> Game:
    """A game for one of a resolved config's entries. `pick` takes the ends of a range."""
    rules = {key: _picked(value, pick) for key, value in entry.items() if key != "players"}
    return game_from(env.id, Document((env.rules or {}) | rules), entry["players"])


def any_of(rng: np.random.Generator) -> Callable[[int, int], int]:
    return lambda *ends: int(rng.integers(min(ends), max(ends) + 1))


def has_range(entry: Entry) -> bool:
    return any(_picked(value, min) != value for value in entry.values())


def resolved_mix(document: Document, env: EnvConfig) -> tuple[Entry, ...]:
    """The entries, checked, each with its players, and with the contents of any file that it names."""
    return tuple(_resolved(document, ("env", "mix", number), env) for number in range(len(env.mix)))


def _resolved(document: Document, at: KeyPath, env: EnvConfig) -> Entry:
    given, lines = document.part(at)
    entry, rules_type = dict(given), GAMES[env.id].rules_type
    for pick in (min, max):
        own = Document({key: _picked(value, pick) for key, value in given.items() if key != "players"}, dict(lines))
        rules_type.include_files(own, ())
        rules = validate(rules_type, Document((env.rules or {}) | own.data, own.lines)).model_dump(mode="json")
        entry |= {key: rules[key] for key, value in own.data.items() if _picked(given[key], pick) == given[key]}
        try:
            entry["players"] = read_whole(str(given.get("players", env.players)))
            drawn_game(env, entry, pick)
        except ValueError as error:
            raise document.error(at, str(error) if isinstance(error, UserError) else f"players {error}") from None
    if not has_range(entry) and is_held_out(drawn_game(env, entry, min), env.game()):
        cause = "the curves are measured on the map of env.rules, so env.mix must leave it out"
        raise document.error(at, f"{cause}. Give each entry another map")
    return entry


def is_held_out(game: Game, measured_on: Game) -> bool:
    """Whether the game is on the map that the curves are measured on."""
    return hasattr(game, "map") and game.map == getattr(measured_on, "map", None)


def _picked(value: Any, pick: Callable[[int, int], int]) -> Any:
    return _RANGE.sub(lambda ends: str(pick(int(ends[1]), int(ends[2]))), value) if isinstance(value, str) else value
