"""The one way in which layers of settings merge: key by key, however a key is spelt, and the later layer wins."""

import copy
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from agents.config.schema import OUR_ALGORITHMS
from agents.config.sections import EnvConfig
from agents.system.console import notice_once
from agents.system.registry import PARTS, find
from general_env.errors import UserError, quoted
from general_env.registry import GAMES, bundled_rules_file, canonical_id
from general_env.settings.document import Document, read_document
from general_env.settings.parsing import KeyPath, Line

Change = tuple[Any, dict[KeyPath, Line]]  # A new value, with where it and its parts come from.
Changes = dict[KeyPath, Change]  # A layer, by single keys. The value {} only opens a section.

RULES = ("env", "rules")
_NO = ("false", "f", "no", "n", "off", "0")  # As pydantic reads them.
_ALGO, _GAME, _MAP = ("algo",), ("env", "id"), (*RULES, "map")


def changes_in(document: Document, at: KeyPath = ()) -> Changes:
    """The layer that a section of a document spells out. Of two spellings of one key, the more dotted wins."""
    changes: Changes = {}
    for path, (value, lines) in _single_keys(document, at, ()):
        if _opens_section(path, value):
            changes.setdefault(path, (value, lines))
            continue
        before, earlier = changes.pop(path, (value, lines))
        # A key beside a rules file is meant to change that file's.
        if before != value and _file(earlier) == _file(lines):
            notice_once(f"{_dotted(path)} is given twice, and {quoted(value)} counts, not {quoted(before)}.")
        changes[path] = value, lines
    return changes


def joined(parts: Iterable[Changes]) -> Changes:
    """One layer from parts of equal rank in a file, such as a variant and a point of a grid. None may undo another."""
    layer: Changes = {}
    for part in parts:
        for pair in itertools.product(layer.items(), part.items()):
            (outer, (value, lines)), (inner, (other, other_lines)) = sorted(pair, key=lambda item: len(item[0]))
            if inner[: len(outer)] != outer or _opens_section(outer, value):
                continue
            if (value != other and not _opens_section(inner, other)) if inner == outer else value is not None:
                clash = other_lines[()].error("and so is it here. Give it in only one of them")
                raise UserError(f"{lines[()].error(f'{_dotted(inner)} is set here')}\n{clash}")
        layer |= {path: change for path, change in part.items() if not (path in layer and change[0] == {})}
    # Sections first, so that emptying one undoes no key inside it.
    return dict(sorted(layer.items(), key=lambda item: len(item[0])))


def apply_changes(document: Document, *layers: Changes) -> None:
    """Lay each layer over the document in turn."""
    last_to_choose = next((layer for layer in reversed(layers) if _ALGO in layer), None)
    for number, layer in enumerate(layers):
        if layer is last_to_choose:
            _drop_other_algorithm(document, str(layer[_ALGO][0]).strip().lower())
        if _GAME in layer and any(path[: len(RULES)] == RULES for path in layer):
            _drop_other_games_rules(document, layer[_GAME][0])
        if str(layer.get(("optimizer", "muon"), [""])[0]).strip().lower() in _NO:
            _drop_muons_settings(document)
        if (*RULES, "boxes") in layer:
            _drop_other_cards_points(document)
        for path, (value, lines) in layer.items():
            before = document.get(path)
            if value is None and before and isinstance(before, dict):
                notice_once(f"{_dotted(path)} is given without a value, so all its settings return to their defaults.")
            if not (_opens_section(path, value) and isinstance(before, dict)):
                document.put(path, copy.deepcopy(value), lines)
                document.layers[path] = number


def _single_keys(document: Document, place: KeyPath, section: KeyPath) -> Iterator[tuple[KeyPath, Change]]:
    """The changes that are written at `place`, for a config's `section`."""
    holds_names = section[: len(_MAP)] == _MAP  # A place's name may have dots.
    for key in sorted(document.get(place) or {}, key=lambda key: str(key).count(".")):
        path = (*section, key) if holds_names else (*section, *str(key).split("."))
        source, inner = document, (*place, key)
        if path == RULES and isinstance(document.get(inner), str | os.PathLike):
            source, inner = _rules_named_at(document, inner), ()
        value, lines = source.part(inner)
        if not isinstance(value, Mapping) or path == _MAP:  # Two maps, merged, would be a third.
            yield path, (value, lines)
            continue
        if not value or _file(lines):  # In a file, a section has a line of its own to blame.
            yield path, ({}, {(): lines[()]} if lines else {})
        yield from _single_keys(source, inner, path)


def _rules_named_at(document: Document, key: KeyPath) -> Document:
    if os.path.isfile(file := document.path_at(key)):
        return read_document(file)  # Its own mistakes quote its own lines.
    try:
        return read_document(bundled_rules_file(document.get(key), file))
    except UserError as error:
        raise document.error(key, str(error)) from None


def _opens_section(path: KeyPath, value: Any) -> bool:
    return isinstance(value, dict) and not value and path != _MAP


def _file(lines: dict[KeyPath, Line]) -> object:
    return lines[()].file if lines else None


def _dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


def _drop_other_algorithm(document: Document, chosen: str) -> None:
    if chosen not in OUR_ALGORITHMS and not find("algo", chosen):
        return  # Checking the config will name it.
    for algo in [*OUR_ALGORITHMS, *PARTS["algo"]]:
        if algo != chosen and document.data.pop(algo, None):
            notice_once(f"The algorithm was overridden, so the earlier {algo} settings are left out.")


def _drop_muons_settings(document: Document) -> None:
    optimizer = document.get(("optimizer",))
    for key in [key for key in optimizer if str(key).startswith("muon_")] if isinstance(optimizer, dict) else ():
        del optimizer[key]
        notice_once("Muon was switched off, so its earlier settings are left out.")


def _drop_other_cards_points(document: Document) -> None:
    """A layer that brings its own boxes brings their points too."""
    rules = document.get(RULES)
    for key in ("points", "served_points") if isinstance(rules, dict) else ():
        if rules.pop(key, None):
            notice_once(f"The card was overridden, so the earlier env.rules.{key} are left out.")


def _drop_other_games_rules(document: Document, chosen: object) -> None:
    """A layer that brings a game of another kind, with rules for it, has no use for the earlier game's."""
    try:
        earlier, later = (GAMES[canonical_id(name)] for name in (document.get(_GAME) or EnvConfig().id, chosen))
    except UserError:  # Checking the config will quote the line.
        return
    rules, its_keys = document.get(RULES), earlier.rules_type.model_fields.keys()
    if isinstance(rules, dict) and its_keys != later.rules_type.model_fields.keys():
        for key in its_keys & rules.keys():
            del rules[key]
            notice_once(f"The game was overridden, so the earlier rules for {earlier.id} are left out.")
