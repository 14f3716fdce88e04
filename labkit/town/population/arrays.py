"""Households and people as plain arrays, which are quick to draw again for every world."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labkit.town.definitions.keyed_draws import Keys, keys_of
from labkit.town.map.geometry import Floats
from labkit.town.travel.networks import Rows

# Each includes the journey to work and back.
DAY_SHIFTS = ("Mo-Fr 07:00-16:00", "Mo-Fr 08:00-17:30", "Mo-Fr 08:00-18:30")
LATE_SHIFT, NIGHT_SHIFT = "Tu-Sa 13:30-22:30", "Mo-Fr 21:30-06:30"
USUAL_SCHEDULES = ("", NIGHT_SHIFT, LATE_SHIFT, *DAY_SHIFTS)
AT_HOME, AT_NIGHT, LATE, BY_DAY = range(4)

OF_HOUSEHOLDS = ("size", "workers", "income", "cars", "bicycles")
OF_PEOPLE = ("age", "wheelchair", "away")

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Population:
    """NaN is what is not known. People are in the order of their households.

    ``household`` is a person's row among the households, and ``away`` a row of ``schedules``.
    """

    keys: Keys
    is_flat: Mask
    size: Floats
    workers: Floats
    income: Floats
    cars: Floats
    bicycles: Floats

    household: Rows
    age: Floats
    wheelchair: Floats
    away: Floats
    pace: Floats
    listed_row: Floats  # in the table of people
    schedules: tuple[str, ...]

    @classmethod
    def of(cls, households: pl.DataFrame, people: pl.DataFrame) -> Self:
        """People whose household is not listed are left out."""
        rows = households.select(household="id").with_row_index("home")
        people = rows.join(
            people.select("household", *OF_PEOPLE, "pace").with_row_index("listed_row"),
            "household",
            maintain_order="left_right",
        )
        schedules = tuple(
            dict.fromkeys([*USUAL_SCHEDULES, *people["away"].drop_nulls().unique().sort()])
        )
        people = people.with_columns(pl.col("away").cast(pl.Enum(schedules)).to_physical())
        return cls(
            keys=keys_of(households["id"]),
            is_flat=households["dwelling"].eq_missing("flat").to_numpy(),
            household=people["home"].to_numpy().astype(np.intp),
            schedules=schedules,
            **{name: households[name].cast(float).to_numpy() for name in OF_HOUSEHOLDS},
            **{n: people[n].cast(float).to_numpy() for n in (*OF_PEOPLE, "pace", "listed_row")},
        )

    def total(self, of_people: Floats | Mask) -> Floats:
        """For each household."""
        return np.asarray(np.bincount(self.household, of_people, len(self.keys)), dtype=float)

    @cached_property
    def starts(self) -> Rows:
        """Where each household's people begin, and last where they end."""
        return np.searchsorted(self.household, np.arange(len(self.keys) + 1))

    @cached_property
    def member(self) -> Rows:
        """Each person's number within their household."""
        return np.arange(len(self.household)) - self.starts[self.household]
