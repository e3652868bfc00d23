"""One column of a card, as a rules file gives it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, model_serializer, model_validator

from general_env.settings.model import Settings
from general_env.settings.values import ANY_CASE, Whole

MAX_COLUMNS, MAX_MULTIPLIER = 6, 10


class Column(Settings):
    multiplier: Annotated[Whole, Field(ge=1, le=MAX_MULTIPLIER)] = 1
    order: Annotated[Literal["any", "down", "up"], ANY_CASE] = "any"  # In which its boxes must be filled.
    game_points: Annotated[Whole, Field(ge=1, le=100)] = 1  # What winning it pays, where columns are won apart.

    def heading(self, for_stakes: bool) -> str:
        """A few letters that tell it from the others, such as "x2", "x2 up", or "4 gp" for its game points."""
        signs = [f"{self.game_points} gp"] if for_stakes else [f"x{self.multiplier}"]
        if self.order != "any":
            signs = [*signs, self.order] if for_stakes or self.multiplier > 1 else [self.order]
        return " ".join(signs)

    @model_validator(mode="wrap")
    @classmethod
    def _from_a_multiplier_or_an_order(cls, given: Any, read: Any) -> "Column":
        if isinstance(given, str) and given.strip().lower() in ("any", "down", "up"):
            return read({"order": given})
        return read(given if isinstance(given, Mapping | Column) else {"multiplier": given})

    @model_serializer
    def _as_short_as_it_can_be_written(self) -> Any:
        own = {key: value for key, value in self if value != type(self).model_fields[key].default}
        return {"multiplier": self.multiplier} | own if own.keys() - {"multiplier"} else self.multiplier


ONE_COLUMN = (Column(),)


def as_a_list(given: Any) -> Any:
    """A bare number could mean so many columns, or one with that multiplier."""
    if given is None or isinstance(given, str | int | float):
        raise ValueError("must be a list with an entry for each column, such as [1, 1, 1] for three plain ones")
    return given
