"""One box of a card, as a rules file gives it: what it needs, and what it then scores."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PlainValidator, model_serializer, model_validator

from general_env.errors import UserError, quoted, unknown
from general_env.games.dice.actions import FACE_BOXES, FACES, N_DICE, N_FACES
from general_env.games.dice.patterns import PATTERNS, Dice
from general_env.settings.model import Mistake, Settings
from general_env.settings.values import Whole, read_whole

MAX_POINTS = 1000
THOSE_DICE, ALL_DICE = "those_dice", "all_dice"
_LONGEST_NAME = 24
_OTHER_ROWS = ("upper_bonus", "extra_bonus", "total")


def _as_key(typed: Any) -> str:
    """`Full house` is `full_house`."""
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFC", str(typed)).strip().lower())


def _name(typed: str) -> str:
    if not re.fullmatch(rf"[^\W\d_]\w{{0,{_LONGEST_NAME - 1}}}", name := _as_key(typed)):
        raise UserError(
            f"a box's name is a letter and then up to {_LONGEST_NAME - 1} letters, digits and underscores, "
            f"unlike {quoted(typed)}"
        )
    if name in _OTHER_ROWS:
        raise UserError(f"a box cannot be named {name}, since a scorecard has a row of that name for itself")
    return name


def _title(typed: str) -> str:
    if not typed.isprintable():
        raise UserError(f"a box's title is one line of printable characters, unlike {quoted(typed)}")
    return typed.strip()


def _needs(given: Any) -> str | tuple[Dice, ...]:
    if not isinstance(given, list | tuple):
        if _as_key(given) not in PATTERNS:
            raise UserError(f"{unknown('pattern', given, PATTERNS)} Or list sets of dice, such as [[1, 2, 3]].")
        return _as_key(given)
    sets = given if given and all(isinstance(dice, list | tuple) for dice in given) else [given]
    read = sorted({tuple(sorted(map(read_whole, dice))) for dice in sets})
    for dice in read:
        if not 1 <= len(dice) <= N_DICE or not set(dice) <= set(FACES):
            raise ValueError(f"must list sets of 1 to {N_DICE} faces from 1 to {N_FACES}, not {quoted(list(dice))}")
    return tuple(read)


def _scores(given: Any) -> str | int:
    if isinstance(given, str) and given.strip()[:1].isalpha():
        if _as_key(given) not in (THOSE_DICE, ALL_DICE):
            raise UserError(f"{unknown('way of scoring', given, (THOSE_DICE, ALL_DICE))} Or give a number of points.")
        return _as_key(given)
    if not 0 <= (points := read_whole(given)) <= MAX_POINTS:
        raise ValueError(f"is out of range: points run from 0 to {MAX_POINTS}, not {points}")
    return points


class Box(Settings):
    name: Annotated[str, AfterValidator(_name)]
    needs: Annotated[Any, PlainValidator(_needs)]  # A pattern's name, or sets of dice.
    scores: Annotated[Any, PlainValidator(_scores)] = THOSE_DICE  # One of the two ways, or fixed points.
    served_bonus: Annotated[Whole, Field(ge=0, le=60)] = 0
    plus: Annotated[Whole, Field(ge=0, le=MAX_POINTS)] = 0  # On top of the dice that it scores.
    title: Annotated[str, Field(max_length=2 * _LONGEST_NAME), AfterValidator(_title)] = ""  # As it is shown.

    @property
    def face(self) -> int:
        """The face whose box this is, or 0."""
        return FACE_BOXES.index(self.needs) + 1 if self.needs in FACE_BOXES else 0

    @property
    def usual_title(self) -> str:
        return self.name.replace("_", " ").capitalize()

    @property
    def is_prize(self) -> bool:
        """Whether it pays fixed points."""
        return isinstance(self.scores, int)

    @model_validator(mode="wrap")
    @classmethod
    def _named_after_its_pattern(cls, given: Any, read: Any) -> "Box":
        if isinstance(given, str):
            given = {"name": given}
        if isinstance(given, Mapping) and "name" in given and "needs" not in given:
            if _as_key(given["name"]) not in PATTERNS and given.keys() <= cls.model_fields.keys():
                cause = unknown("pattern", given["name"], PATTERNS)
                raise Mistake((), f"{cause} A box with a name of your own must say what it 'needs'.")
            given = {"needs": given["name"], **given}
        box = read(given)
        if box.face and box.scores != THOSE_DICE:
            raise Mistake(
                ("scores",), f"the box of a face scores those dice. For another way, write needs: [{box.face}]"
            )
        if box.served_bonus and not box.is_prize:
            raise Mistake(("served_bonus",), f"{box.name} scores its dice, and only fixed points have a served bonus")
        if box.plus and box.is_prize:
            raise Mistake(("plus",), f"{box.name} scores fixed points, and 'plus' comes on top of dice. Add the two up")
        if box.plus and box.face:
            raise Mistake(("plus",), f"the box of a face scores just those dice. For more, write needs: [{box.face}]")
        return box

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A box in an earlier release's model lacks the later keys."""
        defaults = {key: field.default for key, field in type(self).model_fields.items()}
        super().__setstate__(state | {"__dict__": defaults | state["__dict__"]})

    @model_serializer
    def _as_short_as_it_can_be_written(self) -> Any:
        usual = {"needs": self.name, "scores": THOSE_DICE, "served_bonus": 0, "plus": 0, "title": ""}
        own = {key: getattr(self, key) for key, value in usual.items() if getattr(self, key) != value}
        return {"name": self.name} | own if own else self.name
