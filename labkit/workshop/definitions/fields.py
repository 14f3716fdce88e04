"""Field types that are shared by the workshop's content files."""

from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from labkit.core.fields import Number, check_number

MAX_SECONDS = 10_000_000


class Mood(StrEnum):
    CALM = "calm"
    AMUSED = "amused"
    EXCITED = "excited"
    UNCERTAIN = "uncertain"
    GRUMPY = "grumpy"


def _span(value: object) -> object:
    if not isinstance(value, list | tuple):
        value = (value,)
    if len(value) not in (1, 2):
        raise ValueError("is not a range; write it like [20, 60]")
    ends = [float(check_number(end)) for end in value]
    shown = f"the range from {ends[0]:g} to {ends[-1]:g}"
    if ends[0] > ends[-1]:
        raise ValueError(f"{shown} is reversed; put the least first")
    if len(ends) == 2 and ends[0] == ends[1]:
        raise ValueError(f"{shown} has no length; for a fixed time, write one number")
    if ends[0] < 0 or not 1 <= ends[-1] <= MAX_SECONDS:
        raise ValueError(f"must not be negative, and must end from 1 to {MAX_SECONDS:,} seconds")
    return ends


def _in_the_room(point: "Point") -> "Point":
    x, y, z = point
    if not (abs(x) <= 5 and 0 <= y <= 3 and abs(z) <= 2):
        raise ValueError("is outside the room: x is from -5 to 5, y from 0 to 3, z from -2 to 2")
    return point


Point = tuple[float, float, float]
RoomPoint = Annotated[tuple[Number, Number, Number], AfterValidator(_in_the_room)]
# A range of seconds as (minimum, maximum), or a single fixed value.
Span = Annotated[tuple[float, ...], BeforeValidator(_span)]
Seconds = Annotated[Number, Field(ge=0.1, le=MAX_SECONDS)]
Speed = Annotated[Number, Field(ge=0.05, le=10)]


def milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def draw_ms(span: tuple[float, ...], share: float, stretch: float = 1) -> int:
    """Interpolate within a span of seconds. The result is in milliseconds, and at least 1."""
    return max(1, milliseconds((span[0] + share * (span[-1] - span[0])) * stretch))
