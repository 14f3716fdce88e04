"""What ``town.toml`` holds."""

from typing import Annotated

from pydantic import Field

from labkit.core.authored import Authored
from labkit.core.fields import Name, Number, Text, Whole
from labkit.town.definitions.assumptions import Assumptions, Shares, usual_ranges

MAX_HOUSEHOLDS, MAX_OUTLETS = 100_000, 2_000

Currency = Annotated[Text, Field(max_length=4)]


class Settings(Authored):
    name: Name
    currency: Currency = "€"
    seed: Whole = Field(default=0, description="Decides what is drawn for empty cells.")
    low_income_below: Number = Field(
        default=18_000,
        description="Yearly income, divided by the square root of the household's size.",
    )
    detour_factor: Annotated[Number, Field(ge=1, le=3)] = Field(
        default=1.3,
        description="Multiplies a straight line from a home or an outlet to the streets.",
    )
    assumptions: Assumptions = Assumptions()
    ranges: dict[str, tuple[int | float, int | float]] = Field(default_factory=usual_ranges)
    shares: Shares = Shares()
