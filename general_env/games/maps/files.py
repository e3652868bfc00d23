"""What the map files of all games have in common, and the `map` key of the rules."""

import functools
import os
import unicodedata
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, field_validator

from general_env.errors import Notice, UserError, quoted, unknown
from general_env.games.maps.borders import MAX_BORDERS, steps_from
from general_env.settings.document import Document, document_in, read_document
from general_env.settings.model import Mistake, Settings, validate
from general_env.settings.parsing import KeyPath
from general_env.settings.text import read_text
from general_env.settings.values import ANY_CASE, LISTED, Real

MAX_NAME = 60
_JOINERS = "\u200c\u200d"  # Invisible, but some scripts and emoji need them.


def plain_name(typed: str) -> str:
    """A name in one normal form, since editors and keyboards differ in how they write accents and spaces."""
    return " ".join(unicodedata.normalize("NFC", typed).split())


def is_legible(name: str) -> bool:
    visible = "".join(letter for letter in name if letter not in _JOINERS)
    return bool(visible.strip()) and visible.isprintable()


def _checked_name(typed: str) -> str:
    name = plain_name(typed)
    if len(name) > MAX_NAME or not is_legible(name):
        raise UserError(f"a name needs 1 to {MAX_NAME} printable characters, unlike {quoted(typed)}")
    return name


def _point(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError(f"must be two numbers such as [40, 12.5], not {quoted(value)}")
    return value


def _each_once(names: tuple[str, ...]) -> tuple[str, ...]:
    """Repeats mean nothing, and could make a run's copy of the map too large to read."""
    return tuple({name.casefold(): name for name in names}.values())


def _distinct_keys(section: Any) -> Any:
    seen: dict[str, str] = {}
    for key in section if isinstance(section, Mapping) else ():
        try:
            name = _checked_name(str(key)).casefold()
        except UserError as error:
            raise Mistake((key,), str(error)) from None
        if seen.setdefault(name, key) != key:
            raise Mistake((key,), f"{quoted(key)} is given twice, first as {quoted(seen[name])}")
    return {} if section is None else section


Name = Annotated[str, AfterValidator(_checked_name)]
BY_NAME = BeforeValidator(_distinct_keys)


class Place(Settings):
    # A border needs listing on one side only.
    borders: Annotated[tuple[Name, ...], LISTED, AfterValidator(_each_once)] = ()


class Land(Place):
    at: Annotated[tuple[Real, Real], BeforeValidator(_point)]


class MapFile(Settings):
    backdrop: Annotated[Literal["sea", "rock"], ANY_CASE] = "sea"


def find(kind: str, name: str, among: Mapping[str, object], blame: KeyPath) -> int:
    """The index of a name, ignoring case. An unknown name is reported at the key `blame`."""
    try:
        return [known.casefold() for known in among].index(name.casefold())
    except ValueError:
        raise Mistake(blame, unknown(kind, name, among).partition(" The choices")[0]) from None


def require_count(section: str, places: Mapping[str, object], fewest: int, most: int) -> None:
    if not fewest <= len(places) <= most:
        raise Mistake((section,), f"a map needs {fewest} to {most} {section}, and this one has {len(places)}")


def connected_borders(section: str, kind: str, places: Mapping[str, Place]) -> list[list[int]]:
    """Each place's neighbours, by index."""
    touching: list[set[int]] = [set() for _ in places]
    indices = {name.casefold(): index for index, name in enumerate(places)}
    for index, (name, place) in enumerate(places.items()):
        for position, listed in enumerate(place.borders):
            blame = section, name, "borders", position
            other = indices[listed.casefold()] if listed.casefold() in indices else find(kind, listed, places, blame)
            if other == index:
                raise Mistake(blame, f"{quoted(name)} cannot border itself")
            touching[index].add(other)
            touching[other].add(index)
    start = (
        0
        if 2 * len(steps_from(0, touching)) >= len(places)
        else min({*range(len(places))} - steps_from(0, touching).keys())
    )
    reached = steps_from(start, touching)  # From the larger part, so that the one that is cut off gets the blame.
    for index, name in enumerate(places):
        if index not in reached:
            cause = f"the map is not connected: no borders lead from {quoted(list(places)[start])} to {quoted(name)}"
            raise Mistake((section, name), cause)
        if (count := len(touching[index])) > MAX_BORDERS:
            raise Mistake((section, name), f"{quoted(name)} has {count} borders, and the limit is {MAX_BORDERS}")
    return [sorted(others) for others in touching]


def require_apart(section: str, lands: Mapping[str, Land]) -> None:
    first_at: dict[tuple[float, float], str] = {}
    for name, land in lands.items():
        if first_at.setdefault(land.at, name) != name:
            raise Mistake((section, name, "at"), f"{quoted(name)} would be drawn on top of {quoted(first_at[land.at])}")


class MapRules(Settings):
    """`map` is a bundled map's name, or a user's whole map, so that runs and saved games do not need its file."""

    map_type: ClassVar[type[MapFile]]
    bundled_maps: ClassVar[Path]

    map: str | MapFile

    @classmethod
    def map_names(cls) -> list[str]:
        return sorted(path.stem for path in cls.bundled_maps.glob("*.yaml"))

    @classmethod
    def include_files(cls, document: Document, at: KeyPath) -> None:
        given = document.get(key := (*at, "map"))
        if not isinstance(given, str | os.PathLike):
            return
        try:
            if cls._bundled(given):
                return
        except UserError as error:
            raise document.error(key, str(error)) from None
        if not os.path.exists(path := document.path_at(key)):
            cause = unknown("bundled map", os.fspath(given), cls.map_names())
            raise document.error(key, f"there is no file {path}, and it is an {cause}")
        included = cls.map_in(read_text(path), path)
        for notice in included.notices:
            warnings.warn(notice, Notice, stacklevel=1)
        document.put(key, included.data, included.lines)

    @classmethod
    def map_in(cls, text: str, file: Path) -> Document:
        return document_in(text, file)

    @classmethod
    def uploaded(cls, text: str, file: Path) -> Document:
        own = cls.map_in(text, file)
        (document := Document({}, notices=own.notices)).put(("map",), own.data, own.lines)
        return document

    def settled(self, players: int) -> dict[str, Any]:
        """Each house rule's value in a game of so many players."""
        return self.model_dump(mode="json", exclude={"map"})

    def read_map(self) -> Any:
        return _read_bundled(self.map_type, self.bundled_maps, self.map) if isinstance(self.map, str) else self.map

    @classmethod
    def _unknown_key(cls, key: Any) -> str:
        if key in cls.map_type.model_fields:
            return f"{quoted(key)} is part of a map. Copy one from {cls.bundled_maps}, and name your copy as 'map'"
        return super()._unknown_key(key)

    @classmethod
    def _bundled(cls, given: object) -> str | None:
        return cls._known_name(given.strip().lower()) if isinstance(given, str) else None

    @classmethod
    def _known_name(cls, name: str) -> str | None:
        return name if name in cls.map_names() else None

    @field_validator("map", mode="before")
    @classmethod
    def _a_name_or_a_map(cls, given: Any) -> Any:
        if isinstance(given, Mapping | MapFile):
            return cls.map_type.model_validate(given)
        if name := cls._bundled(given):
            return name
        raise UserError(unknown("map", given, cls.map_names()))


@functools.cache
def _read_bundled(map_type: type[MapFile], folder: Path, name: str) -> MapFile:
    return validate(map_type, read_document(folder / f"{name}.yaml"))
