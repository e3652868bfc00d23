"""The rules as data: a card's boxes and bonuses, over the standard ones of an id."""

import functools
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from general_env.errors import quoted, unknown
from general_env.games.dice.actions import MAX_BOXES, N_DICE
from general_env.games.dice.boxes import MAX_POINTS, Box
from general_env.games.dice.columns import MAX_COLUMNS, ONE_COLUMN, Column, as_a_list
from general_env.games.dice.patterns import FIVE, PATTERNS, SECOND_FIVE, STRAIGHT
from general_env.settings.document import read_document
from general_env.settings.idle import Idle
from general_env.settings.model import Mistake, Settings
from general_env.settings.values import ANY_CASE, LISTED, Whole, read_whole

MAX_ROLLS = 6
MAX_ENTRY = MAX_POINTS + 60  # The most that a box can hold: the largest served bonus comes on top.
CARD_FILES = Path(__file__).parent / "cards"


def _straight(faces: tuple[int, ...]) -> tuple[int, ...]:
    if len(set(faces)) != N_DICE or len(faces) != N_DICE:
        raise ValueError(f"must each be five different faces, not {list(faces)}")
    return tuple(sorted(faces))


def _in_order(items: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(sorted(set(items)))


Straight = Annotated[tuple[Annotated[Whole, Field(ge=1, le=6)], ...], AfterValidator(_straight)]
CountedAs = Annotated[Literal["four_of_a_kind", "full_house"], ANY_CASE]
Bonus = Annotated[Whole, Field(ge=0, le=MAX_POINTS)]
_BOXES = TypeAdapter(tuple[Box, ...])


class Points(BaseModel):
    """The points of each box that pays a fixed amount, as attributes."""

    model_config = ConfigDict(frozen=True, extra="allow")
    __pydantic_extra__: dict[str, Whole]

    def __setstate__(self, state: dict[str, Any]) -> None:
        """In an earlier release's model, the boxes were fixed fields."""
        extra = state["__dict__"] | (state["__pydantic_extra__"] or {})
        super().__setstate__(state | {"__dict__": {}, "__pydantic_extra__": extra})


def by_box(points: Points) -> dict[str, int]:
    return points.__pydantic_extra__  # Not dict(points), which a box named `keys` would break.


class UpperBonus(Settings):
    at: Annotated[Whole, Field(ge=1)]
    points: Bonus


class DiceRules(Settings):
    """A game's standard rules, with a user's overrides."""

    standard_card: ClassVar[str]
    # The bundled cards leave the points to their boxes, and earlier releases had no columns.
    keys_a_copy_may_lack = frozenset({"points", "served_points", "columns", "won_by", "sweep_bonus"})

    rolls: Annotated[Whole, Field(ge=1, le=MAX_ROLLS)]
    boxes: tuple[Box, ...]
    points: Points
    served_points: Points
    served: Annotated[Literal["first_roll", "any_full_throw"], ANY_CASE]
    straights: Annotated[tuple[Straight, ...], AfterValidator(_in_order)]
    five_counts_as: Annotated[tuple[CountedAs, ...], LISTED, AfterValidator(_in_order)]
    upper_bonus: UpperBonus
    joker: Annotated[Literal["forced", "free", "none"], ANY_CASE]
    extra_bonus: Bonus
    served_five_wins: bool
    columns: Annotated[tuple[Column, ...], BeforeValidator(as_a_list)]
    won_by: Annotated[Literal["total", "columns"], ANY_CASE]
    sweep_bonus: Annotated[Whole, Field(ge=0, le=100)]  # The game points for winning every column.

    @property
    def has_columns(self) -> bool:
        """Whether it has anything but one plain column."""
        return self.columns != ONE_COLUMN

    @classmethod
    def named_files(cls) -> dict[str, Path]:
        return {path.stem: path for path in sorted(CARD_FILES.glob("*.yaml"))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The rules in an earlier release's model lack the later keys."""
        super().__setstate__(self.model_validate(state["__dict__"]).__getstate__())

    @model_validator(mode="before")
    @classmethod
    def _over_the_standard(cls, given: Any) -> Any:
        if not isinstance(given or {}, Mapping):
            return given
        given, standard = dict(given or {}), card_file(cls.standard_card)
        try:
            boxes = _BOXES.validate_python(given.get("boxes", standard["boxes"]))
        except ValidationError:  # The field's own check will name the line.
            return standard | given
        standard = _as_far_as_it_applies(standard, boxes)
        standard |= _for_these_columns(standard, given)
        if not isinstance(given.get("upper_bonus", {}), Mapping | BaseModel):
            raise Mistake(("upper_bonus",), "upper_bonus takes 'at' and 'points'. For no bonus, write {points: 0}")
        bonus = _merged(standard["upper_bonus"], given.get("upper_bonus"))
        points = _merged({box.name: box.scores for box in boxes if box.is_prize}, given.get("points"))
        plain = points if isinstance(points, Mapping) else {}
        served = {box.name: _whole_or_zero(plain.get(box.name)) + box.served_bonus for box in boxes if box.is_prize}
        merged = {"points": points, "served_points": _merged(served, given.get("served_points")), "upper_bonus": bonus}
        return standard | given | merged | {"boxes": boxes}

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        self._check_boxes()
        self._check_points()
        self._check_columns()
        needs, bonus = [box.needs for box in self.boxes], self.upper_bonus
        if bonus.points and bonus.at > (most := _most_in_faces(self.boxes)):
            cause = f"the upper bonus needs {bonus.at} points, and this card's face boxes can hold only {most}"
            raise Mistake(("upper_bonus", "at"), cause)
        if self.straights and STRAIGHT not in needs:
            raise Mistake(("straights",), f"straights are for a box that needs '{STRAIGHT}', and this card has none")
        for key, is_used in (("joker", self.joker != "none"), ("extra_bonus", self.extra_bonus)):
            if is_used and FIVE not in needs:
                raise Mistake((key,), f"{key} is for a card with a box that needs '{FIVE}', and this one has none")
        possible = (box for box in self.boxes if box.needs != STRAIGHT or self.straights)
        if not any(by_box(self.served_points).get(box.name, 1) for box in possible):
            raise Mistake(("boxes",), "no box of this card pays any points")
        return self

    def idle_keys(self) -> Iterator[Idle]:
        if not self.upper_bonus.points:
            yield Idle("upper_bonus.at", "upper_bonus.points", "the upper bonus has no points. Give upper_bonus.points")
        if self.served_points == self.points and self.served != "first_roll":
            yield Idle("served", "boxes", "no box pays more for a served hand")
        if self.five_counts_as and not any(box.needs in self.five_counts_as for box in self.boxes):
            yield Idle("five_counts_as", "boxes", f"no box needs {' or '.join(self.five_counts_as)}")
        if self.won_by == "total" and any(column.game_points > 1 for column in self.columns):
            yield Idle("columns.game_points", "won_by", "the total decides the game. Give won_by: columns")
        if self.won_by == "total" and self.sweep_bonus:
            yield Idle("sweep_bonus", "won_by", "the total decides the game. Give won_by: columns")

    def _check_columns(self) -> None:
        if not 1 <= (count := len(self.columns)) <= MAX_COLUMNS:
            raise Mistake(("columns",), f"a card has 1 to {MAX_COLUMNS} columns, and this one has {count}")
        if self.joker == "forced" and count > 1:
            raise Mistake(("joker",), "a forced joker is for a card of one column. With several, write joker: free")
        if self.won_by == "columns" and count == 1:
            raise Mistake(("won_by",), "won_by: columns needs at least two 'columns'")
        if self.won_by == "columns" and self.served_five_wins:
            raise Mistake(("served_five_wins",), "a served five cannot win at once where the columns are won apart")

    def _check_boxes(self) -> None:
        if not 1 <= len(self.boxes) <= MAX_BOXES:
            raise Mistake(("boxes",), f"a card has 1 to {MAX_BOXES} boxes, and this one has {len(self.boxes)}")
        seen: Counter[object] = Counter()
        for index, box in enumerate(self.boxes):
            seen.update([("name", box.name), box.needs])
            if seen["name", box.name] > 1:
                raise Mistake(("boxes", index), f"two boxes are named {quoted(box.name)}")
            if seen[box.needs] > 1 and (box.face or box.needs == FIVE):  # Bonuses and jokers must know which is meant.
                raise Mistake(("boxes", index), f"only one box can need '{box.needs}'")
            if box.needs == SECOND_FIVE and all(other.needs != FIVE for other in self.boxes):
                raise Mistake(("boxes", index), f"{box.name} could never score, since no box needs '{FIVE}'")

    def _check_points(self) -> None:
        prizes = {box.name: box for box in self.boxes if box.is_prize}
        for key in ("points", "served_points"):
            for name in by_box(getattr(self, key)).keys() - prizes.keys():
                if any(box.name == name for box in self.boxes):
                    raise Mistake((key, name), f"{name} scores its dice. To give it fixed points, change it in 'boxes'")
                raise Mistake((key, name), unknown("key", name, prizes))
        for name, box in prizes.items():
            plain, served = by_box(self.points)[name], by_box(self.served_points)[name]
            in_range = f"is out of range: points run from 0 to {MAX_POINTS}"
            if not 0 <= plain <= MAX_POINTS:
                raise Mistake(("points", name), f"points.{name} {in_range}, not {plain}")
            if served > MAX_POINTS and served != plain + box.served_bonus:
                raise Mistake(("served_points", name), f"served_points.{name} {in_range}, not {served}")
            if served < plain:
                cause = f"a served {name} ({served}) would be worth less than a plain one ({plain})"
                raise Mistake(("served_points", name), cause)

    @classmethod
    def _unknown_key(cls, key: Any) -> str:
        if key == "map":
            return "a dice game has no map. Name the map's game too, with --env or env.id"
        return super()._unknown_key(key)


@functools.cache
def card_file(name: str) -> dict[str, Any]:
    """A bundled card's rules, as they are written."""
    return read_document(CARD_FILES / f"{name}.yaml").data


def _as_far_as_it_applies(standard: dict[str, Any], boxes: tuple[Box, ...]) -> dict[str, Any]:
    """The standard rules, without those for which a user's own card has no boxes."""
    needs = [box.needs for box in boxes]
    fitted: dict[str, Any] = {"straights": standard["straights"] or PATTERNS[STRAIGHT] if STRAIGHT in needs else ()}
    if FIVE not in needs:
        fitted |= {"joker": "none", "extra_bonus": 0}
    if not _most_in_faces(boxes):
        fitted["upper_bonus"] = standard["upper_bonus"] | {"points": 0}
    return standard | fitted


def _for_these_columns(standard: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """What becomes of the standard rules that do not suit a user's own columns."""
    columns = given.get("columns", standard["columns"])
    has_several = isinstance(columns, list | tuple) and len(columns) > 1
    won_by = given.get("won_by", standard["won_by"] if has_several else "total")
    if str(won_by).lower() == "columns":
        fitted = {"won_by": won_by, "served_five_wins": False}
    else:
        fitted = {"won_by": won_by, "sweep_bonus": 0}
    return fitted | ({"joker": "free"} if has_several and standard["joker"] == "forced" else {})


def _most_in_faces(boxes: tuple[Box, ...]) -> int:
    return N_DICE * sum(box.face for box in boxes)


def _merged(standard: Mapping[str, Any], given: Any) -> Any:
    """A section, key by key. Anything else is left for the field's own check to refuse."""
    given = given.model_dump() if isinstance(given, BaseModel) else {} if given is None else given
    return {**standard, **given} if isinstance(given, Mapping) else given


def _whole_or_zero(value: Any) -> int:
    """The value as a whole number, or else 0. The field's own check then reports the bad value."""
    try:
        return read_whole(value)
    except ValueError:
        return 0


class GeneralRules(DiceRules):
    standard_card = "general"


class WuerfelpokerRules(DiceRules):
    standard_card = "wuerfelpoker"


class YahtzeeRules(DiceRules):
    standard_card = "yahtzee"


class YatzyRules(DiceRules):
    standard_card = "yatzy"


class GeneralaRules(DiceRules):
    standard_card = "generala"


class EscaleroRules(DiceRules):
    standard_card = "escalero"


class TripleYahtzeeRules(DiceRules):
    standard_card = "triple_yahtzee"
