"""The house rules of Orders. The standard ones are in standard.yaml."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from general_env.errors import quoted
from general_env.games.maps.files import MapRules
from general_env.games.orders.map_file import COLOURS, Digit, OrdersMap
from general_env.settings.document import read_document
from general_env.settings.model import Mistake, Settings
from general_env.settings.values import Whole

MAX_PIECES = 99
_HERE = Path(__file__).parent

Some = Annotated[Digit, Field(ge=1)]
Pieces = Annotated[Whole, Field(ge=0, le=MAX_PIECES)]


class Effects(Settings):
    artillery: Digit
    depot: Digit
    airfield: Digit
    staff: Digit
    bunker: Digit
    air_control: Digit
    heavy_guns: Digit
    blitz: Digit
    assault: Digit
    airlift: Digit
    ambush: Digit
    dig_in: Digit
    escort: Digit


class OrdersRules(MapRules):
    map_type = OrdersMap
    bundled_maps = _HERE / "maps"

    map: str | OrdersMap
    rounds: Some
    commanders: Some
    standby: Digit
    troops: Pieces
    planes: Pieces
    stack_limit: Some
    paradrop_troops: Digit
    barrage_dice: Digit
    barrage_range: Some
    defence_dice: Digit
    air_cover_dice: Digit
    effects: Effects

    @model_validator(mode="before")
    @classmethod
    def _over_the_standard(cls, given: Any) -> Any:
        if not isinstance(given or {}, Mapping):
            return given
        rules = _standard() | dict(given or {})
        if isinstance(effects := rules["effects"] or {}, Mapping):
            rules["effects"] = _standard()["effects"] | dict(effects)
        return rules

    @model_validator(mode="after")
    def _enough_for_the_map(self) -> Self:
        own = self.read_map()
        pieces, areas = own.starting_pieces(), len(own.areas)
        for seat, colour in enumerate(COLOURS):
            for key, places in (("troops", pieces[:areas]), ("planes", pieces[areas:])):
                if (needed := sum(place.of(seat) for place in places)) > getattr(self, key):
                    raise Mistake(
                        (key,), f"the map starts {colour} with {needed} {key}, and there are {getattr(self, key)}"
                    )
        for name, place in zip([*own.areas, *own.zones], pieces, strict=True):
            if (count := place.yellow + place.blue) > self.stack_limit:
                cause = f"{quoted(name)} starts with {count} pieces, and stack_limit is {self.stack_limit}"
                raise Mistake(("stack_limit",), cause)
        return self


@functools.cache
def _standard() -> dict[str, Any]:
    return read_document(_HERE / "standard.yaml").data
