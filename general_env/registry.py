"""The games by their ids."""

import copy
import os
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import gymnasium

from general_env.errors import UserError, quoted, unknown
from general_env.game import Game
from general_env.games.conquest.game import Conquest
from general_env.games.dice.game import General, Wuerfelpoker
from general_env.games.orders.game import Orders
from general_env.settings.document import Document, read_document
from general_env.settings.model import validate

GAMES: dict[str, type[Game]] = {game.id: game for game in (General, Wuerfelpoker, Conquest, Orders)}

RulesArgument = Mapping[str, Any] | str | os.PathLike[str] | Document | None


def make_game(env_id: str, *, rules: RulesArgument = None, players: int | None = None) -> Game:
    """A game's rules, without an environment. `rules` holds house rules: a mapping, or the path of a YAML file."""
    game_type = GAMES[canonical_id(env_id)]
    if isinstance(rules, Document):
        document = copy.deepcopy(rules)
    elif isinstance(rules, str | os.PathLike):
        document = read_document(rules)
    elif rules is None or isinstance(rules, Mapping):
        document = Document(dict(rules or {}))
    else:
        raise UserError(f"rules must be a mapping or the path of a YAML file, not {quoted(rules)}")
    game_type.rules_type.include_files(document, ())
    return game_from(game_type.id, document, players)


def game_from(env_id: str, rules: Document, players: int | None) -> Game:
    """A game under rules that may come from a stranger: unlike `make_game`, this opens no file that they name."""
    game_type = GAMES[canonical_id(env_id)]
    return game_type(validate(game_type.rules_type, rules), players)


def canonical_id(name: object) -> str:
    """The id of one of our games, however it was typed: `würfelpoker` is `Wuerfelpoker-v0`."""
    typed = _plain(str(name).removeprefix("general_env:"))
    for env_id in GAMES:
        # A name without a version means v0, so that a file keeps its meaning when a later version arrives.
        if _plain(env_id) in (typed, typed + "v0"):
            return env_id
    raise UserError(unknown("game", name, GAMES))


def _plain(name: str) -> str:
    return re.sub(r"[\s_\-\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold())).replace("ue", "u")


def register_with_gymnasium() -> None:
    for env_id in GAMES:
        gymnasium.register(
            env_id,
            entry_point="general_env.env:GameEnv",
            vector_entry_point="general_env.vector_env:GameVectorEnv",
            kwargs={"env_id": env_id},
            # The env itself checks its actions and the order of calls, and these wrappers would slow every step.
            order_enforce=False,
            disable_env_checker=True,
        )
