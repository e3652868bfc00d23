"""Conquest's house rules. `Conquest-v0` has fewer of them, and fixes the others."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from general_env.errors import UserError
from general_env.games.conquest.foreign_maps import read_foreign_map
from general_env.games.conquest.generated_maps import generated_map, generated_name
from general_env.games.conquest.map_file import Armies, ConquestMap, LargeMap, Territory  # noqa: F401 (saved models name it here)
from general_env.games.maps.files import MapRules
from general_env.settings.document import Document
from general_env.settings.idle import Idle
from general_env.settings.model import Mistake
from general_env.settings.values import ANY_CASE, AUTO, LISTED, Share, Whole, auto_or

MAX_PLAYERS, MAX_SET_VALUES, MAX_FORTIFICATIONS, MAX_ALLIANCE_ROUNDS = 6, 20, 10, 100
MAX_TURNS, MAX_TURNS_IN_V1 = 1000, 3000

_FOREIGN = ".map"
_FIXED_IN_V0 = {
    "starting_extra": 0,
    "first_turn_armies": 1,
    "later_seat_armies": 0,
    "alliances": False,
    "alliance_rounds": 1,
    "at_limit": "draw",
}
# What `auto` stands for. experiments/seat_fairness.py measures how fair the first two make the seats.
_FOR_TWO = {"first_turn_armies": 0, "later_seat_armies": 0, "starting_extra": 0}
_FOR_MORE = {"first_turn_armies": 1, "later_seat_armies": 0, "starting_extra": 7}


class ConquestRules(MapRules):
    map_type = ConquestMap
    bundled_maps = Path(__file__).parent / "maps"

    map: str | ConquestMap = "world"
    setup: Annotated[Literal["manual", "random"], ANY_CASE] = "manual"
    starting_armies_per_territory: Annotated[Whole, Field(ge=1, le=10)] = 2  # Counted over the largest share.
    territories_per_army: Annotated[Whole, Field(ge=1, le=100)] = 3
    min_reinforcements: Annotated[Armies, Field(ge=1)] = 3
    attack_dice: Annotated[Whole, Field(ge=1, le=3)] = 3
    defence_dice: Annotated[Whole, Field(ge=1, le=3)] = 2
    ties: Annotated[Literal["defender", "attacker"], ANY_CASE] = "defender"  # Who wins a tie of the dice.
    fortifications: Annotated[Whole, Field(ge=0, le=MAX_FORTIFICATIONS)] = 1
    fortify_range: Annotated[Literal["chain", "neighbours"], ANY_CASE] = "chain"
    set_values: Annotated[tuple[Armies, ...], LISTED] = (4, 6, 8, 10, 12, 15)
    set_step: Annotated[Whole, Field(ge=0, le=100)] = 5
    must_trade_at: Annotated[Whole, Field(ge=5, le=100)] = 5  # Any five cards hold a set.
    max_turns: Annotated[Whole, Field(ge=1, le=MAX_TURNS)] = 200

    def settled(self, players: int) -> dict[str, Any]:
        return _FIXED_IN_V0 | super().settled(players)

    def idle_keys(self) -> Iterator[Idle]:
        if not self.fortifications:
            yield Idle("fortify_range", "fortifications", "there are no fortifications")

    @classmethod
    def map_in(cls, text: str, file: Path) -> Document:
        if file.suffix.lower() == _FOREIGN:
            raise UserError(f"{file} is another program's map file, which only Conquest-v1 reads")
        return super().map_in(text, file)

    @classmethod
    def _known_name(cls, name: str) -> str | None:
        if generated_name(name):
            raise UserError("only Conquest-v1 has generated maps")
        return super()._known_name(name)

    @classmethod
    def _unknown_key(cls, key: Any) -> str:
        return f"only Conquest-v1 has the house rule '{key}'" if key in _FIXED_IN_V0 else super()._unknown_key(key)

    @model_validator(mode="after")
    def _sets_have_values(self) -> Self:
        if not 1 <= len(self.set_values) <= MAX_SET_VALUES:
            raise Mistake(("set_values",), f"set_values needs 1 to {MAX_SET_VALUES} numbers")
        return self


class ConquestV1Rules(ConquestRules):
    map_type = LargeMap

    map: str | LargeMap = "world"
    max_turns: Annotated[int | Literal["auto"], auto_or(Annotated[Whole, Field(ge=1, le=MAX_TURNS_IN_V1)])] = AUTO  # type: ignore[assignment]
    at_limit: Annotated[Literal["territories", "draw"], ANY_CASE] = "territories"
    starting_extra: Annotated[int | Literal["auto"], auto_or(Armies)] = AUTO
    first_turn_armies: Annotated[float | Literal["auto"], auto_or(Share)] = AUTO
    later_seat_armies: Annotated[int | Literal["auto"], auto_or(Armies)] = AUTO
    alliances: bool = True
    alliance_rounds: Annotated[Whole, Field(ge=1, le=MAX_ALLIANCE_ROUNDS)] = 3

    def settled(self, players: int) -> dict[str, Any]:
        usual = (_FOR_TWO if players == 2 else _FOR_MORE) | {"max_turns": 100 * players}
        given = super().settled(players)
        return given | {key: value for key, value in usual.items() if given[key] == AUTO}

    def idle_keys(self) -> Iterator[Idle]:
        yield from super().idle_keys()
        if not self.alliances:
            yield Idle("alliance_rounds", "alliances", "there are no alliances")

    def read_map(self) -> Any:
        return generated_map(self.map) if isinstance(self.map, str) and generated_name(self.map) else super().read_map()

    @classmethod
    def map_in(cls, text: str, file: Path) -> Document:
        return read_foreign_map(text, file) if file.suffix.lower() == _FOREIGN else super().map_in(text, file)

    @classmethod
    def _known_name(cls, name: str) -> str | None:
        return generated_name(name) or super()._known_name(name)
