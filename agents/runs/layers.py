"""From a config file and dotted overrides to a complete config, and back to YAML."""

import copy
import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from agents.runs.config import ALGORITHMS, Config
from agents.system.console import notice_once
from general_env.errors import UserError, quoted, unknown, whole_number
from general_env.opponents import SELF
from general_env.registry import GAMES
from general_env.settings.document import Document, read_document
from general_env.settings.model import validate
from general_env.settings.parsing import KeyPath, Line, parse
from general_env.settings.text import user_path

ConfigSource = Mapping[str, Any] | str | os.PathLike[str]
Overrides = Iterable[str] | Mapping[str, Any]
Changes = dict[KeyPath, tuple[Any, dict[KeyPath, Line]]]  # Each new value, with where it and its parts come from.

RULES, OPPONENT, INIT_FROM = ("env", "rules"), ("env", "opponent"), ("init_from",)
_TAKEN_AS_TYPED = (RULES, OPPONENT, INIT_FROM)  # Paths, in which '#' and ':' are no YAML.

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the configs inside the package, and a checkout beside it.
_BUNDLED = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def bundled_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUNDLED.glob("*.yaml"))}


def open_changed_config(source: ConfigSource, changes: Changes) -> Document:
    """The settings of a mapping, a file or a bundled config, with the changes put in."""
    document = (
        Document(copy.deepcopy(dict(source))) if isinstance(source, Mapping) else read_document(find_config(source))
    )
    _include_rules_file(document)
    if ("algo",) in changes:
        _drop_other_algorithm(document, str(changes["algo",][0]).lower())
    apply_changes(document, changes)
    return document


def apply_changes(document: Document, changes: Changes) -> None:
    # Sections first, so that `env.rules=FILE` does not undo an `env.rules.rolls=4` typed before it.
    for path, (value, lines) in sorted(copy.deepcopy(changes).items(), key=lambda item: len(item[0])):
        _merge(document, path, value, lines)
        _include_rules_file(document)


def read_overrides(overrides: Overrides) -> Changes:
    if isinstance(overrides, Mapping):
        return {
            tuple(key.split(".")): (value, {(): Line(None, text=f"{key}={value}")}) for key, value in overrides.items()
        }
    read: Changes = {}
    for typed in overrides:
        key, equals, text = typed.partition("=")
        path, line = tuple(key.strip().split(".")), Line(None, text=typed)
        if not equals:
            raise UserError(f"{quoted(typed)} is no override: write key=value, such as env.id=Wuerfelpoker-v0")
        if path in read:
            raise line.error(f"{quoted(key)} is given twice")
        as_typed = path in _TAKEN_AS_TYPED and text not in ("", "null") and not text.startswith("{")
        read[path] = text if as_typed else parse(text, None, typed)[0], {(): line}
    return read


def complete_config(document: Document) -> Config:
    """The checked config, with what its defaults leave to the game filled in."""
    config = validate(Config, document)
    game_type = GAMES[config.env.id]
    game_type.rules_type.include_files(document, RULES)
    rules = validate(game_type.rules_type, document, RULES).model_dump(mode="json")
    players = config.env.players or (game_type.player_counts[0] if config.env.opponent is None else 2)
    try:
        whole_number("env.players", players, game_type.player_counts[0], game_type.player_counts[-1])
    except UserError as error:
        raise document.error(("env", "players"), f"out of range: {error}") from None
    opponent = config.env.opponent or ("random" if players > 1 else None)
    opponent = SELF if str(opponent).lower() == SELF else opponent
    if (players == 1 and opponent) or (players != 2 and opponent == SELF):
        needed = "2" if opponent == SELF else "2 or more"
        raise document.error(OPPONENT, f"env.opponent contradicts 'players: {players}': it needs {needed} players")
    house_rules = {key: value for key, value in rules.items() if key in (config.env.rules or {})}
    env = config.env.model_copy(update={"rules": house_rules, "players": players, "opponent": opponent})
    network = config.network.model_copy(
        update={
            key: config.reads_game_features
            for key in ("group_actions", "scale_value")
            if getattr(config.network, key) is None
        }
    )
    return config.model_copy(update={"env": env, "network": network})


def as_yaml(data: Mapping[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.dump(_compact(data, yaml), text)
    return text.getvalue()


def _compact(value: Any, yaml: YAML) -> Any:
    """Lists on one line."""
    if isinstance(value, Mapping):
        return {key: _compact(item, yaml) for key, item in value.items()}
    if isinstance(value, list):
        value = yaml.seq(value)
        value.fa.set_flow_style()
    return value


def _merge(document: Document, path: KeyPath, value: Any, lines: dict[KeyPath, Line]) -> None:
    if isinstance(value, dict) and isinstance(document.get(path), dict):
        for key, inner in value.items():
            _merge(document, (*path, key), inner, {(): lines.get((key,), lines[()])})
    else:
        document.put(path, value, lines)


def find_config(name: str | os.PathLike[str]) -> Path:
    path, bundled = user_path(name), bundled_configs()
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    if found := bundled.get(str(name).lower().removesuffix(".yaml")):
        return found
    if os.path.isdir(path):
        raise UserError(f"{path} is a folder. Name a config file, such as {path / 'config.yaml'}")
    raise UserError(f"there is no file {path}, and it is an {unknown('bundled config', str(name), bundled)}")


def _include_rules_file(document: Document) -> None:
    if isinstance(document.get(RULES), str | os.PathLike):
        path = document.path_at(RULES)
        if not os.path.exists(path):
            raise document.error(RULES, f"there is no rules file {path}")
        rules = read_document(path)
        document.put(RULES, rules.data, rules.lines)


def _drop_other_algorithm(document: Document, chosen: str) -> None:
    """Drop the config's section for its own algorithm when an override picks the other one."""
    for algo in ALGORITHMS:
        if algo != chosen and chosen in ALGORITHMS and document.data.pop(algo, None):
            notice_once(f"The algorithm was overridden, so the config's {algo} settings are left out.")
