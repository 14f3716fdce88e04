"""A range of values for one parameter."""

from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator

from labkit.core.authored import Authored
from labkit.core.fields import check_number
from labkit.core.units import parse_clock


def _end(value: object) -> object:
    return parse_clock(value) if isinstance(value, str) else check_number(value)


class Range(Authored):
    """Between two whole numbers, or two clock times, only whole numbers are taken."""

    low: Annotated[int | float, BeforeValidator(_end)]
    high: Annotated[int | float, BeforeValidator(_end)]

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if self.low >= self.high:
            raise ValueError(
                f"the range from {self.low} to {self.high} is empty; low must be below high"
            )
        return self

    def at(self, share: float) -> int | float:
        """The value that lies this share of the way along."""
        if isinstance(self.low, int) and isinstance(self.high, int):
            return min(self.low + int(share * (self.high - self.low + 1)), self.high)
        return self.low + float(share) * (self.high - self.low)
