"""Kinds of field for authored models, which take what people write and nothing looser."""

import datetime as dt
import math
import unicodedata
from numbers import Real
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, Strict, StringConstraints

from labkit.core.units import parse_clock


def _number(value: object) -> object:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise ValueError("is not a number")  # noqa: TRY004 (Pydantic reports only ValueError)
    if not abs(value) < 1e18:  # type: ignore[operator]  # NaN fails this too
        raise ValueError("is not a number of a usable size")
    return value


def _whole(value: object) -> object:
    number = _number(value)
    if isinstance(number, Real) and number != math.floor(number):
        raise ValueError("is not a whole number")
    return number


def _cents(value: object) -> object:
    if isinstance(value, float) and math.isfinite(value) and not value.is_integer():
        raise ValueError("has a fraction of a cent; give whole cents, such as 450 for 4.50")
    return _whole(value)


def _minute(value: object) -> object:
    if isinstance(value, dt.time):
        value = value.isoformat()
    return parse_clock(value) if isinstance(value, str) else _whole(value)


def _printable(text: str) -> str:
    if any(unicodedata.category(each) == "Cc" and each not in "\n\t\r" for each in text):
        raise ValueError("holds a control character")
    return text


def _one_line(text: str) -> str:
    return " ".join(text.split())


Number = Annotated[float, BeforeValidator(_number)]
Whole = Annotated[int, BeforeValidator(_whole)]
Cents = Annotated[int, Field(ge=0, json_schema_extra={"unit": "cents"}), BeforeValidator(_cents)]
ClockTime = Annotated[int, Field(json_schema_extra={"unit": "clock"}), BeforeValidator(_minute)]
Switch = Annotated[bool, Strict()]
Text = Annotated[str, StringConstraints(strict=True, max_length=400), AfterValidator(_printable)]
Name = Annotated[
    str,
    StringConstraints(strict=True, strip_whitespace=True, min_length=1, max_length=60),
    AfterValidator(_printable),
    AfterValidator(_one_line),
]
