"""The house rules, as data."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from general_env.games.dice.actions import N_DICE, PATTERN_BOXES
from general_env.settings.model import Mistake, Settings
from general_env.settings.values import ANY_CASE, LISTED, Whole, read_whole

MAX_ROLLS = 6
MAX_POINTS = 1000
MAX_ENTRY = MAX_POINTS + 60  # The most that a box can hold: the largest served bonus comes on top.


def _straight(faces: tuple[int, ...]) -> tuple[int, ...]:
    if len(set(faces)) != N_DICE or len(faces) != N_DICE:
        raise ValueError(f"must each be five different faces, not {list(faces)}")
    return tuple(sorted(faces))


def _in_order(items: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(sorted(set(items)))


Straight = Annotated[tuple[Annotated[Whole, Field(ge=1, le=6)], ...], AfterValidator(_straight)]
CountedAs = Annotated[Literal["four_of_a_kind", "full_house"], ANY_CASE]


class Points(Settings):
    straight: Whole
    full_house: Whole
    four_of_a_kind: Whole
    five_of_a_kind: Whole


class DiceRules(Settings):
    """A game's standard rules, with a user's overrides."""

    standard: ClassVar[dict[str, Any]]

    rolls: Annotated[Whole, Field(ge=1, le=MAX_ROLLS)]
    points: Points
    served_points: Points
    served: Annotated[Literal["first_roll", "any_full_throw"], ANY_CASE]
    straights: Annotated[tuple[Straight, ...], AfterValidator(_in_order)]
    five_counts_as: Annotated[tuple[CountedAs, ...], LISTED, AfterValidator(_in_order)]

    @model_validator(mode="before")
    @classmethod
    def _over_the_standard(cls, given: Any) -> Any:
        if not isinstance(given or {}, Mapping):
            return given
        given = dict(given or {})
        points, served = (given.get(key) or {} for key in ("points", "served_points"))
        if not (isinstance(points, Mapping) and isinstance(served, Mapping)):
            return cls.standard | given
        points = cls.standard["points"] | dict(points)
        with_bonus = {box: _whole_or_zero(points[box]) + cls._bonus(box) for box in PATTERN_BOXES}
        return cls.standard | given | {"points": points, "served_points": with_bonus | dict(served)}

    @model_validator(mode="after")
    def _points_in_range(self) -> Self:
        for box in PATTERN_BOXES:
            plain, served = getattr(self.points, box), getattr(self.served_points, box)
            in_range = f"is out of range: points run from 0 to {MAX_POINTS}"
            if not 0 <= plain <= MAX_POINTS:
                raise Mistake(("points", box), f"points.{box} {in_range}, not {plain}")
            if served > MAX_POINTS and served != plain + self._bonus(box):
                raise Mistake(("served_points", box), f"served_points.{box} {in_range}, not {served}")
            if served < plain:
                cause = f"a served {box} ({served}) would be worth less than a plain one ({plain})"
                raise Mistake(("served_points", box), cause)
        return self

    @classmethod
    def _unknown_key(cls, key: Any) -> str:
        if key == "map":
            return "a dice game has no map. Name the map's game too, with --env or env.id"
        return super()._unknown_key(key)

    @classmethod
    def _bonus(cls, box: str) -> int:
        return cls.standard["served_points"][box] - cls.standard["points"][box]


def _whole_or_zero(value: Any) -> int:
    """The value as a whole number, or else 0. The field's own check then reports the bad value."""
    try:
        return read_whole(value)
    except ValueError:
        return 0


def _points(*values: int) -> dict[str, int]:
    return dict(zip(PATTERN_BOXES, values, strict=True))


class GeneralRules(DiceRules):
    standard: ClassVar[dict[str, Any]] = {
        "rolls": 3,
        "points": _points(20, 30, 40, 60),
        "served_points": _points(25, 35, 45, 120),
        "served": "first_roll",
        # Six joins on to one, so any five different faces will do.
        "straights": [[face for face in range(1, 7) if face != missing] for missing in range(1, 7)],
        "five_counts_as": ["four_of_a_kind"],
    }


class WuerfelpokerRules(DiceRules):
    standard: ClassVar[dict[str, Any]] = GeneralRules.standard | {
        "points": _points(20, 30, 40, 50),
        "served_points": _points(25, 35, 45, 80),
        "served": "any_full_throw",
        "straights": [[1, 2, 3, 4, 5], [2, 3, 4, 5, 6]],
    }
