"""The games by their ids."""

import copy
import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium

from general_env.errors import UserError, quoted, unknown
from general_env.game import Game
from general_env.games.conquest.game import Conquest, ConquestV1
from general_env.games.dice.game import (
    DiceGame,
    Escalero,
    General,
    Generala,
    TripleYahtzee,
    Wuerfelpoker,
    Yahtzee,
    Yatzy,
)
from general_env.games.orders.game import Orders
from general_env.plugins import NOT_REGISTERED, load_installed
from general_env.settings.document import Document, read_document
from general_env.settings.model import validate
from general_env.settings.text import user_path

GAMES: dict[str, type[Game]] = {}

RulesArgument = Mapping[str, Any] | str | os.PathLike[str] | Document | None


def make_game(env_id: str, *, rules: RulesArgument = None, players: int | None = None) -> Game:
    """A game's rules, without an environment. `rules` is a mapping, a bundled card's name, or a YAML file's path."""
    game_type = GAMES[canonical_id(env_id)]
    if isinstance(rules, Document):
        document = copy.deepcopy(rules)
    elif isinstance(rules, str | os.PathLike):
        document = read_rules(rules)
    elif rules is None or isinstance(rules, Mapping):
        document = Document(dict(rules or {}))
    else:
        raise UserError(f"rules must be a mapping or the path of a YAML file, not {quoted(rules)}")
    game_type.rules_type.include_files(document, ())
    game = game_from(game_type.id, document, players)
    game.rules.refuse_idle_keys(document)
    return game


def read_rules(name: str | os.PathLike[str]) -> Document:
    """The rules in a file or, if there is no such file, the bundled ones of that name."""
    path = user_path(name)
    return read_document(path if os.path.exists(path) and not os.path.isdir(path) else bundled_rules_file(name, path))


def bundled_rules_file(name: str | os.PathLike[str], missing: Path) -> Path:
    for stem, file in _named_files().items():
        if _plain(stem) == _plain(os.fspath(name)):
            return file
    unknown_card = unknown("bundled card", os.fspath(name), _named_files())
    raise UserError(f"there is no rules file {missing}, and it is an {unknown_card}")


def _named_files() -> dict[str, Path]:
    return {stem: file for kind in GAMES.values() for stem, file in kind.rules_type.named_files().items()}


def home_of(rules: RulesArgument) -> str | None:
    """If `rules` is a bundled card's name: the id whose own card it is, or else the first with the same boxes."""
    if not isinstance(rules, str) or os.path.isfile(user_path(rules)):
        return None
    card = General(validate(General.rules_type, read_rules(rules)))
    own = [kind(kind.rules_type.model_validate({})) for kind in GAMES.values() if issubclass(kind, DiceGame)]
    same = [game for game in own if game.card_name == card.card_name]
    return next((game.id for game in same + own if game.boxes == card.boxes), None)


def named_games() -> list[Game]:
    """The bundled cards that have no id of their own."""
    games = (make_game(home_of(name) or General.id, rules=name) for name in _named_files())
    return [game for game in games if game.heading != game.title]


def record_action(box: str, game: Game | str = General.id, column: int | None = None) -> int:
    """The action that records in the box of this name. `game` is a dice game or its id. Columns count from 0."""
    if not isinstance(game := make_game(game) if isinstance(game, str) else game, DiceGame):
        raise UserError(f"only a dice game has boxes, and {game if isinstance(game, Game) else quoted(game)} is none")
    return game.record_action(box, column)


def game_from(env_id: str, rules: Document, players: int | None) -> Game:
    """A game under rules that may come from a stranger: unlike `make_game`, this opens no file that they name."""
    game_type = GAMES[canonical_id(env_id)]
    return game_type(validate(game_type.rules_type, rules), players)


def canonical_id(name: object) -> str:
    """The id of one of our games, however it was typed: `würfelpoker` is `Wuerfelpoker-v0`."""
    typed = _plain(str(name).removeprefix("general_env:"))
    for look in (lambda: None, load_installed):
        look()
        for env_id in GAMES:
            # A name without a version means v0, so that a file keeps its meaning when a later version arrives.
            if _plain(env_id) in (typed, typed + "v0"):
                return env_id
    raise UserError(f"{unknown('game', name, GAMES)} {NOT_REGISTERED}")


def _plain(name: str) -> str:
    return re.sub(r"[\s_\-\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold())).replace("ue", "u")


def add_game(kind: type[Game], id_in_spec: str | None = None) -> None:
    """`id_in_spec` stands for the id among the keywords of Gymnasium's spec, which is what a worker process gets."""
    if clash := [env_id for env_id in GAMES if _plain(env_id) == _plain(kind.id) and env_id != kind.id]:
        raise UserError(f"the id {quoted(kind.id)} is too like {clash[0]}")
    GAMES[kind.id] = kind
    gymnasium.registry.pop(kind.id, None)
    gymnasium.register(
        kind.id,
        entry_point="general_env.env:GameEnv",
        vector_entry_point="general_env.vector_env:GameVectorEnv",
        kwargs={"env_id": id_in_spec or kind.id},
        # The env itself checks its actions and the order of calls, and these wrappers would slow every step.
        order_enforce=False,
        disable_env_checker=True,
    )


for _kind in (General, Wuerfelpoker, Conquest, Orders, Yahtzee, Yatzy, Generala, ConquestV1, Escalero, TripleYahtzee):
    add_game(_kind)
