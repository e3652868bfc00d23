"""Conquest's map files and house rules."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from general_env.errors import quoted
from general_env.games.maps.files import (
    BY_NAME,
    Land,
    MapFile,
    MapRules,
    Name,
    connected_borders,
    find,
    require_apart,
    require_count,
)
from general_env.settings.model import Mistake
from general_env.settings.values import ANY_CASE, LISTED, Whole

MAX_TERRITORIES, MAX_CONTINENTS, MAX_SET_VALUES, MAX_TURNS, MAX_FORTIFICATIONS = 100, 20, 20, 1000, 10
MAX_ARMIES = 2**23  # More than any game can gather under the limits below.

Armies = Annotated[Whole, Field(ge=0, le=100)]


class Territory(Land):
    continent: Name | None = None


class ConquestMap(MapFile):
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
        require_count("territories", self.territories, 2, MAX_TERRITORIES)
        require_count("continents", self.continents, 0, MAX_CONTINENTS)
        require_apart("territories", self.territories)
        self.borders()
        used = self.continent_of_each()
        for index, name in enumerate(self.continents):
            if index not in used:
                raise Mistake(("continents", name), f"the continent {quoted(name)} has no territory")
        return self


class ConquestRules(MapRules):
    map_type = ConquestMap
    bundled_maps = Path(__file__).parent / "maps"

    map: str | ConquestMap = "world"
    setup: Annotated[Literal["manual", "random"], ANY_CASE] = "manual"
    starting_armies_per_territory: Annotated[Whole, Field(ge=1, le=10)] = 2  # Counted over the larger share.
    territories_per_army: Annotated[Whole, Field(ge=1, le=100)] = 3
    min_reinforcements: Annotated[Armies, Field(ge=1)] = 3
    attack_dice: Annotated[Whole, Field(ge=1, le=3)] = 3
    defence_dice: Annotated[Whole, Field(ge=1, le=3)] = 2
    ties: Annotated[Literal["defender", "attacker"], ANY_CASE] = "defender"  # Who wins a tie of the dice.
    fortifications: Annotated[Whole, Field(ge=0, le=MAX_FORTIFICATIONS)] = 1
    fortify_range: Annotated[Literal["chain", "neighbours"], ANY_CASE] = "chain"
    set_values: Annotated[tuple[Armies, ...], LISTED] = (4, 6, 8, 10, 12, 15)
    set_step: Annotated[Whole, Field(ge=0, le=100)] = 5
    must_trade_at: Annotated[Whole, Field(ge=5, le=MAX_TERRITORIES)] = 5  # Any five cards hold a set.
    max_turns: Annotated[Whole, Field(ge=1, le=MAX_TURNS)] = 200

    @model_validator(mode="after")
    def _sets_have_values(self) -> Self:
        if not 1 <= len(self.set_values) <= MAX_SET_VALUES:
            raise Mistake(("set_values",), f"set_values needs 1 to {MAX_SET_VALUES} numbers")
        return self
