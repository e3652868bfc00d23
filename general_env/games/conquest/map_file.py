"""What a map of Conquest holds, and its limits."""

import math
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from general_env.errors import quoted
from general_env.games.maps.files import (
    BY_NAME,
    Land,
    MapFile,
    Name,
    connected_borders,
    find,
    require_apart,
    require_count,
)
from general_env.settings.model import Mistake
from general_env.settings.values import Whole

MAX_CONTINENTS = 64
_MOST_KIB, _MOST_LISTED = 200, 16_000  # A run's config holds a copy of its map, and must stay readable.
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

Armies = Annotated[Whole, Field(ge=0, le=100)]


class Territory(Land):
    continent: Name | None = None


class ConquestMap(MapFile):
    most_territories: ClassVar[int] = 100

    continents: Annotated[dict[Name, Armies], BY_NAME] = Field(default_factory=dict)  # Each one's bonus.
    territories: Annotated[dict[Name, Territory], BY_NAME]

    def borders(self) -> list[list[int]]:
        return connected_borders("territories", "territory", self.territories)

    def continent_of_each(self) -> list[int]:
        """The index of each territory's continent, or -1 if it has none."""
        return [
            find("continent", own.continent, self.continents, ("territories", name, "continent"))
            if own.continent
            else -1
            for name, own in self.territories.items()
        ]

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        require_count("territories", self.territories, 2, self.most_territories)
        require_count("continents", self.continents, 0, MAX_CONTINENTS)
        require_apart("territories", self.territories)
        self.borders()
        used = self.continent_of_each()
        for index, name in enumerate(self.continents):
            if index not in used:
                raise Mistake(("continents", name), f"the continent {quoted(name)} has no territory")
        return self


class LargeMap(ConquestMap):
    most_territories = 320

    @model_validator(mode="after")
    def _can_be_stored(self) -> Self:
        listed, size = sum(len(own.borders) for own in self.territories.values()), len(self.model_dump_json().encode())
        if listed > _MOST_LISTED or size > _MOST_KIB * 1024:
            found = f"this map lists {listed:,} borders, and takes {size // 1024:,} KiB with their names written out"
            raise Mistake(("territories",), f"{found}. The limits are {_MOST_LISTED:,} and {_MOST_KIB} KiB")
        return self

    @field_validator("territories")
    @classmethod
    def _moved_apart(cls, territories: dict[str, Territory]) -> dict[str, Territory]:
        """A territory whose point is taken goes to the next free one on a spiral around it."""
        taken = {own.at for own in territories.values()}
        if len(taken) == len(territories) or len(territories) > cls.most_territories:
            return territories
        points = np.array(sorted(taken))
        gaps = np.sort(np.linalg.norm(points[:, np.newaxis] - points, axis=2))
        step = 0.6 * float(np.median(gaps[:, 1])) if len(taken) > 1 else 10.0
        step, seen = max(step, 1e-6 * float(np.abs(points).max())), set()
        for name, own in territories.items():
            (x, y), at, turn = own.at, own.at, 0
            while own.at in seen and at in taken:
                turn += 1
                reach, angle = step * math.sqrt(turn), _GOLDEN_ANGLE * turn
                at = x + reach * math.cos(angle), y + reach * math.sin(angle)
            seen.add(own.at)
            taken.add(at)
            territories[name] = own.model_copy(update={"at": at})
        return territories
