"""The map files of Orders."""

from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from general_env.errors import quoted
from general_env.games.maps.files import (
    BY_NAME,
    Land,
    MapFile,
    Name,
    Place,
    connected_borders,
    find,
    require_apart,
    require_count,
)
from general_env.settings.model import Mistake, Settings
from general_env.settings.values import ANY_CASE, LISTED, Whole

MAX_AREAS, MAX_ZONES, MAX_SPOTS = 32, 8, 96

COLOURS = ("yellow", "blue")  # By seat.
Bonus = Literal["artillery", "signals", "depot", "airfield", "staff", "bunker", "air_control"]
BONUSES: tuple[str, ...] = get_args(Bonus)
AreaSpot = Literal["advance", "yellow paradrop", "blue paradrop", "yellow barrage", "blue barrage"]
Digit = Annotated[Whole, Field(ge=0, le=9)]


def _spaced(value: Any) -> Any:
    return " ".join(value.lower().split()) if isinstance(value, str) else value


class ByColour(Settings):
    yellow: Digit = 0
    blue: Digit = 0

    def of(self, seat: int) -> int:
        return self.blue if seat else self.yellow


class Area(Land):
    stars: Digit = 0
    troops: ByColour = ByColour()
    spots: Annotated[tuple[Annotated[AreaSpot, BeforeValidator(_spaced)], ...], LISTED] = ("advance",)
    no_drop: bool = False
    bonus: Annotated[Literal[Bonus, "slot"] | None, ANY_CASE] = None


class Zone(Place):
    covers: Annotated[tuple[Name, ...], LISTED]
    planes: ByColour = ByColour()
    bomb: bool = False


class Headquarters(Settings):
    yellow: Name
    blue: Name


class Deck(Settings):
    heavy_guns: Digit = 0
    blitz: Digit = 0
    assault: Digit = 0
    airlift: Digit = 0
    ambush: Digit = 0
    dig_in: Digit = 0
    escort: Digit = 0


class Spot(NamedTuple):
    action: str
    place: int = -1  # -1 on the support board.
    seat: int = -1  # -1 for either colour.
    amounts: tuple[int, int] = (0, 0)  # The troops, planes or cards that it gives each seat.
    initiative: bool = False


class OrdersMap(MapFile):
    headquarters: Headquarters
    areas: Annotated[dict[Name, Area], BY_NAME]
    zones: Annotated[dict[Name, Zone], BY_NAME] = Field(default_factory=dict)
    reinforce: Annotated[tuple[Digit, ...], LISTED]  # The support spots.
    take_off: Annotated[tuple[ByColour, ...], LISTED] = ()
    tokens: Annotated[tuple[Annotated[Bonus, ANY_CASE], ...], LISTED] = ()
    cards: Deck

    def borders(self) -> list[list[int]]:
        """Each place's neighbours, by index. The areas are numbered first, and the zones after them."""
        air = connected_borders("zones", "zone", self.zones) if self.zones else []
        return connected_borders("areas", "area", self.areas) + [[len(self.areas) + z for z in row] for row in air]

    def homes(self) -> list[int]:
        return [find("area", name, self.areas, ("headquarters", colour)) for colour, name in self.headquarters]

    def zone_of_each(self) -> list[int]:
        """The index of the zone over each area, or -1 if there is none."""
        zones = [-1] * len(self.areas)
        for index, (name, zone) in enumerate(self.zones.items(), start=len(self.areas)):
            if not zone.covers:
                raise Mistake(("zones", name, "covers"), f"the zone {quoted(name)} covers no area")
            for position, covered in enumerate(zone.covers):
                area = find("area", covered, self.areas, blame := ("zones", name, "covers", position))
                if zones[area] >= 0:
                    raise Mistake(blame, f"{quoted(covered)} is covered twice")
                zones[area] = index
        return zones

    def starting_pieces(self) -> list[ByColour]:
        return [area.troops for area in self.areas.values()] + [zone.planes for zone in self.zones.values()]

    def all_spots(self) -> list[Spot]:
        """Every spot, in the order of the actions that take them."""
        spots = []
        for index, area in enumerate(self.areas.values()):
            for colour, _, action in (spot.rpartition(" ") for spot in area.spots):
                spots.append(Spot(action, index, COLOURS.index(colour) if colour else -1))
        for index, zone in enumerate(self.zones.values(), start=len(self.areas)):
            spots += [Spot("fly", index)] + [Spot("bomb", index)] * zone.bomb
        spots += [Spot("reinforce", amounts=(troops, troops)) for troops in self.reinforce]
        spots += [Spot("plan", amounts=(2, 2)), Spot("plan", amounts=(1, 1), initiative=True)]
        return spots + [Spot("take_off", amounts=(planes.yellow, planes.blue)) for planes in self.take_off]

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        require_count("areas", self.areas, 2, MAX_AREAS)
        require_count("zones", self.zones, 0, MAX_ZONES)
        require_apart("areas", self.areas)
        self.borders()
        for name in self.zones:
            if name.casefold() in map(str.casefold, self.areas):
                raise Mistake(("zones", name), f"{quoted(name)} is also the name of an area")
        sections = [("areas", name, "troops") for name in self.areas] + [
            ("zones", name, "planes") for name in self.zones
        ]
        for blame, pieces in zip(sections, self.starting_pieces(), strict=True):
            if pieces.yellow and pieces.blue:
                raise Mistake(blame, f"both colours start in {quoted(blame[1])}")
        self._check_headquarters()
        if (slots := sum(area.bonus == "slot" for area in self.areas.values())) > len(self.tokens):
            raise Mistake(("tokens",), f"there are {slots} slots, and only {len(self.tokens)} tokens")
        if len(set(self.tokens)) < len(self.tokens):
            raise Mistake(("tokens",), "there is one token of each kind")
        if self.take_off and not self.zones:
            raise Mistake(("take_off",), "take_off needs air zones")
        if len(self.all_spots()) > MAX_SPOTS:
            raise Mistake(("areas",), f"there are {len(self.all_spots())} spots, and the limit is {MAX_SPOTS}")
        return self

    def _check_headquarters(self) -> None:
        areas, homes, zones = list(self.areas.values()), self.homes(), self.zone_of_each()
        for seat, colour in enumerate(COLOURS):
            blame = "headquarters", colour
            if not areas[homes[seat]].troops.of(seat):
                raise Mistake(blame, f"{colour} needs troops in its headquarters")
            if self.zones and zones[homes[seat]] < 0:
                raise Mistake(blame, f"no zone covers {colour}'s headquarters")
            nowhere = all(area.no_drop or index == homes[1 - seat] for index, area in enumerate(areas))
            if nowhere and any(f"{colour} paradrop" in area.spots for area in areas):
                raise Mistake(("areas",), f"{colour} has a Paradrop spot, and nowhere to land")
