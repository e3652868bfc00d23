"""From a config file and dotted overrides to a complete config, and back to YAML."""

import io
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from agents.runs.config import Config, config_type
from agents.runs.merging import RULES, Changes, apply_changes, changes_in
from agents.runs.mix import completed_mix
from agents.runs.sections import EnvConfig
from general_env.errors import UserError, quoted, unknown
from general_env.opponents import SELF
from general_env.registry import GAMES
from general_env.settings.document import Document, read_document
from general_env.settings.model import validate
from general_env.settings.parsing import Line, parse
from general_env.settings.text import user_path

ConfigSource = Mapping[str, Any] | str | os.PathLike[str]
Overrides = Iterable[str] | Mapping[str, Any]

OPPONENT, INIT_FROM = ("env", "opponent"), ("init_from",)
KEPT_BASES = ".bases"  # In a study's folder.
_TAKEN_AS_TYPED = (RULES, OPPONENT, INIT_FROM)  # Paths, in which '#' and ':' are no YAML.
_PLAIN_WORDS = re.compile(r"(\./)?\w[\w .-]*")

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the configs inside the package, and a checkout beside it.
_BUNDLED = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def bundled_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUNDLED.glob("*.yaml"))}


def is_bundled(file: Path | None) -> bool:
    """Whether the file is one of our recipes, or a study's copy of one."""
    return file is not None and (file.parent.name == KEPT_BASES or file.resolve().parent == _BUNDLED.resolve())


def open_changed_config(source: ConfigSource, *layers: Changes) -> Document:
    """The settings of a mapping, a file or a bundled config, with the layers over them."""
    base = Document(dict(source)) if isinstance(source, Mapping) else read_document(find_config(source))
    document = Document({}, {(): base.lines[()]} if base.lines else {})
    apply_changes(document, changes_in(base), *layers)
    return document


def read_overrides(overrides: Overrides) -> Changes:
    given = Document({})
    if isinstance(overrides, Mapping):
        for key, value in overrides.items():
            given.put((key,), value, {(): Line(None, text=f"{key}={value}")})
        return changes_in(given)
    for typed in overrides:
        key, equals, text = typed.partition("=")
        key, line = key.strip(), Line(None, text=typed)
        if not equals:
            raise UserError(f"{quoted(typed)} is no override: write key=value, such as env.id=Wuerfelpoker-v0")
        if key in given.data:
            raise line.error(f"{quoted(key)} is given twice")
        as_typed = tuple(key.split(".")) in _TAKEN_AS_TYPED and text not in ("", "null") and text[0] not in "{["
        given.put((key,), text if as_typed else parse(text, None, typed)[0], {(): line})
    return changes_in(given)


def complete_config(document: Document) -> Config:
    """The checked config, with what its defaults leave to the game filled in."""
    try:
        kind = config_type(str(document.get(("algo",)) or Config().algo).strip().lower())
    except UserError as error:
        raise document.error(("algo",), str(error)) from None
    config = validate(kind, document)
    game_type = GAMES[config.env.id]
    game_type.rules_type.include_files(document, RULES)
    rules = validate(game_type.rules_type, document, RULES).model_dump(mode="json")
    players = config.env.players or max(game_type.player_counts[0], 2 * bool(config.env.opponent))
    try:
        game_type.checked_players("env.players", players)
    except UserError as error:
        raise document.error(("env", "players"), f"out of range: {error}") from None
    names = tuple(SELF if name.lower() == SELF else name for name in config.env.opponents) or ("random",) * (
        players > 1
    )
    opponent = names if len(names) > 1 else next(iter(names), None)
    if players == 1 and opponent:
        raise document.error(OPPONENT, "env.opponent contradicts 'players: 1': it needs 2 or more players")
    house_rules = {key: value for key, value in rules.items() if key in (config.env.rules or {})}
    env = config.env.model_copy(update={"rules": house_rules, "players": players, "opponent": opponent})
    if config.fits_any_map:
        env = _for_a_graph(document, env)
    elif config.valued_seats > 1 and config.reads_game_features:  # It cannot value a seat that it does not see.
        env = env.model_copy(update={"observation": "all_seats"})
    network = config.network.model_copy(
        update={
            key: config.reads_game_features
            for key in ("group_actions", "scale_value")
            if getattr(config.network, key) is None
        }
    )
    return config.model_copy(update={"env": env, "network": network})


def _for_a_graph(document: Document, env: EnvConfig) -> EnvConfig:
    if env.game().graph() is None:
        raise document.error(("network", "kind"), f"network.kind: graph is for games on a map, and {env.id} has none")
    return env.model_copy(update={"mix": completed_mix(document, env)})


def as_yaml(data: Mapping[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = sys.maxsize  # A name that is folded over two lines may not read back.
    yaml.dump(_styled(data, yaml), text)
    return text.getvalue()


def _styled(value: Any, yaml: YAML) -> Any:
    """Lists on one line, and quotes around all but plain words: the library leaves `? x` and `// a` bare."""
    if isinstance(value, Mapping):
        return {_styled(key, yaml): _styled(item, yaml) for key, item in value.items()}
    if isinstance(value, list):
        value = yaml.seq(_styled(item, yaml) for item in value)
        value.fa.set_flow_style()
    elif isinstance(value, str) and not _PLAIN_WORDS.fullmatch(value):
        return DoubleQuotedScalarString(value)
    return value


def find_config(name: str | os.PathLike[str]) -> Path:
    path, bundled = user_path(name), bundled_configs()
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    if found := bundled.get(str(name).lower().removesuffix(".yaml")):
        return found
    if os.path.isdir(path):
        raise UserError(f"{path} is a folder. Name a config file, such as {path / 'config.yaml'}")
    raise UserError(f"there is no file {path}, and it is an {unknown('bundled config', str(name), bundled)}")
