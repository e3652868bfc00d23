"""The types of settings. Each reads its value from text, as people write it."""

import math
import numbers
import re
from decimal import Decimal
from typing import Annotated, Any, Final

from pydantic import BeforeValidator, Field, PlainValidator, TypeAdapter

from general_env.errors import quoted

_NUMBER = re.compile(r"([+-]?(?:\d[\d_]{0,40}\.?[\d_]{0,40}|\.\d{1,40})(?:e[+-]?\d{1,3})?) ?([km]?)", re.I | re.A)
_SUFFIXES = {"": 1, "k": 1_000, "m": 1_000_000}
_LARGEST = 10**18
AUTO: Final = "auto"


def read_number(value: Any) -> Decimal:
    """The number that a setting holds, written as 3e-4, 1.0e6, 1_000_000, 250k or 5M."""
    if value is None:
        raise ValueError("needs a number, but has no value")
    text = str(value).strip() if isinstance(value, str | numbers.Real) else ""
    if re.fullmatch(r"[+-]?[\d.]+(,\d+)+[\w.+-]*", text):
        raise ValueError(
            f"has a comma in {quoted(text)}: write a decimal point, not a decimal comma, and thousands as in 1_000"
        )
    if not (match := _NUMBER.fullmatch(text)):
        raise ValueError(f"must be a number such as 3, 0.5, 3e-4, 1_000 or 5M, not {quoted(value)}")
    number = Decimal(match[1].replace("_", "")) * _SUFFIXES[match[2].lower()]
    if abs(number) > _LARGEST:
        raise ValueError(f"is out of range: {quoted(value)}")
    return number


def read_count(value: Any) -> Decimal:
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value.strip()):
        raise ValueError(f"is ambiguous: is the point in {quoted(value)} a decimal point? Write thousands as in 1_000")
    return read_number(value)


def read_whole(value: Any) -> int:
    number = read_count(value)
    if number != int(number):
        raise ValueError(f"must be a whole number, not {quoted(value)}")
    return int(number)


def auto_or(kind: Any) -> PlainValidator:
    """Reads `auto`, or else a value of that type. A union would word its errors for both."""
    other = TypeAdapter(kind)
    return PlainValidator(lambda value: AUTO if str(value).strip().lower() == AUTO else other.validate_python(value))


Real = Annotated[float, BeforeValidator(lambda value: float(read_number(value)))]
Whole = Annotated[int, BeforeValidator(read_whole)]
Share = Annotated[Real, Field(ge=0, le=1)]
Steps = Annotated[int, BeforeValidator(lambda value: math.ceil(read_count(value))), Field(gt=0)]
ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
# One value is a list of one, and no value is an empty list.
LISTED = BeforeValidator(lambda value: [] if value is None else [value] if isinstance(value, str | int) else value)
