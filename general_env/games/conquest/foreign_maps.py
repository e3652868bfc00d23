"""The `.map` files of the programs Conquest and Domination, read into the form of our own maps."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from general_env.errors import UserError, quoted
from general_env.games.maps.files import plain_name
from general_env.settings.document import Document
from general_env.settings.parsing import Line

Sections = Mapping[str, list[Line]]

# A name of Domination's. Were a bare number part of it, a line with one too many or too few would be misread.
_WORDS = r"\S+(?: (?!-?[\d.]+\b)\S+)*?"


class _Continent(NamedTuple):
    name: str
    bonus: str
    line: Line


class _Territory(NamedTuple):
    name: str
    at: list[str]
    continent: str
    borders: list[tuple[str, Line]]
    line: Line


def read_foreign_map(text: str, file: Path) -> Document:
    """The map, with each setting's line. The map's own type then checks it like any other."""
    sections, own = defaultdict[str, list[Line]](list), list[Line]()
    for number, written in enumerate(text.split("\n"), start=1):
        if heading := re.fullmatch(r"\[\s*([^\]]*?)\s*\]", written := written.partition(";")[0].strip()):
            own = sections[heading[1].lower()]
        elif written:
            own.append(Line(file, number, written))
    for found, needed in (("territories", "continents"), ("countries", "continents"), ("countries", "borders")):
        if found in sections and needed not in sections:
            raise UserError(f"{file} has a section [{found}], but none named [{needed}]")
    if "territories" in sections:
        return _document(file, *_in_conquests_form(sections))
    if "countries" in sections:
        return _document(file, *_in_dominations_form(sections))
    raise UserError(f"{file} has no section [Territories], as Conquest's maps do, and no [countries], as Domination's")


def _in_conquests_form(sections: Sections) -> tuple[list[_Continent], list[_Territory]]:
    continents, territories = [], []
    for line in sections["continents"]:
        name, bonus = _fields(line, r"(.+?)\s*=\s*([^=\s]+)", "name=bonus")
        continents.append(_Continent(name, bonus, line))
    for line in sections["territories"]:
        if len(fields := [field.strip() for field in line.text.split(",")]) < 4 or not fields[3]:
            raise line.error("expected a territory in the form 'name, x, y, continent, neighbours'")
        name, x, y, continent, *others = fields
        territories.append(_Territory(name, [x, y], continent, [(other, line) for other in others if other], line))
    return continents, territories


def _in_dominations_form(sections: Sections) -> tuple[list[_Continent], list[_Territory]]:
    continents, territories, names = dict[int, _Continent](), dict[int, _Territory](), set[str]()
    for number, line in enumerate(sections["continents"], start=1):
        name, bonus = _fields(line, rf"({_WORDS})\s+(-?\d+)(?:\s+\S+)?", "name bonus colour")
        continents[number] = _Continent(_unique(name, number, names), bonus, line)
    names.clear()
    pattern = rf"(\d{{1,9}})\s+({_WORDS})\s+(\d{{1,9}})(?:\s+(-?[\d.]+)\s+(-?[\d.]+))?"
    for line in sections["countries"]:
        written, name, continent, *at = _fields(line, pattern, "number name continent x y")
        if (number := int(written)) in territories:
            raise line.error(f"the number {number} is given twice, first to {quoted(territories[number].name)}")
        home = _numbered("continent", continent, continents, line).name
        territories[number] = _Territory(_unique(name, number, names), [part or "0" for part in at], home, [], line)
    for line in sections["borders"]:
        (numbers,) = _fields(line, r"(\d{1,9}(?:\s+\d{1,9})*)", "number neighbours")
        first, *others = (_numbered("country", number, territories, line) for number in numbers.split())
        first.borders.extend((other.name, line) for other in others)
    return list(continents.values()), list(territories.values())


def _fields(line: Line, pattern: str, form: str) -> tuple[str, ...]:
    if match := re.fullmatch(pattern, " ".join(line.text.split())):
        return match.groups()
    raise line.error(f"expected a line in the form '{form}'")


def _numbered(kind: str, number: str, among: Mapping[int, Any], line: Line) -> Any:
    if int(number) not in among:
        raise line.error(f"no {kind} has the number {number}")
    return among[int(number)]


def _unique(written: str, number: int, taken: set[str]) -> str:
    """Domination goes by numbers, so its names may repeat. Ours may not."""
    name = plain_name(written.replace("_", " "))
    name += f" ({number})" * (name.casefold() in taken)
    taken.add(name.casefold())
    return name


def _document(file: Path, continents: list[_Continent], territories: list[_Territory]) -> Document:
    document, used = Document({"continents": {}, "territories": {}}, {(): Line(file)}), set[str]()
    listed = set[frozenset[str]]()  # Each border is kept once, which halves a run's copy of the map.
    for own in _each_once(territories):
        key, borders = ("territories", own.name), list[str]()
        for other, line in own.borders:
            if len(pair := frozenset(map(_key, (own.name, other)))) == 1:
                document.notices.append(line.notice(f"the border of {quoted(own.name)} with itself is dropped"))
            elif pair not in listed:
                document.lines[*key, "borders", len(borders)] = line
                borders.append(other)
                listed.add(pair)
        document.put(key, {"at": own.at, "continent": own.continent, "borders": borders}, {(): own.line})
        used.add(_key(own.continent))
    document.notices += _one_way_borders(territories)
    for name, bonus, line in _each_once(continents):
        if _key(name) in used:
            document.put(("continents", name), bonus, {(): line})
        else:
            document.notices.append(line.notice(f"the continent {quoted(name)} has no territory, and is dropped"))
    return document


def _one_way_borders(territories: list[_Territory]) -> list[str]:
    """A notice if any border is listed on one side only, which may mean that it can be crossed one way alone."""
    listed = {
        (_key(own.name), _key(other)): (own.name, other, line) for own in territories for other, line in own.borders
    }
    one_way = [border for (one, other), border in listed.items() if (other, one) not in listed]
    if not one_way:
        return []
    own, other, line = one_way[0]
    more = f". The map has {len(one_way)} such borders" if one_way[1:] else ""
    return [
        line.notice(f"{quoted(other)} does not list {quoted(own)} in return. The border is taken to go both ways{more}")
    ]


def _each_once(entries: list[Any]) -> Iterator[Any]:
    first: dict[str, Line] = {}
    for entry in entries:
        if (line := first.setdefault(_key(entry.name), entry.line)) is not entry.line:
            raise entry.line.error(f"{quoted(entry.name)} is given twice, first in line {line.number}")
        yield entry


def _key(name: str) -> str:
    return plain_name(name).casefold()
