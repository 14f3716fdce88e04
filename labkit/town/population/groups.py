"""The groups that every answer is broken down by."""

import polars as pl

from labkit.town.definitions.hours import between, timetable
from labkit.town.population.schema import ADULT_AGE, DRIVING_AGE, OLDER_AGE

GROUPS = {
    "carless": "No car",
    "low_income": "Low income",
    "older": f"Somebody {OLDER_AGE} or over",
    "single_parent": "Single parent",
    "shift_work": "Late or night work",
    "wheelchair": "Wheelchair user",
}
UNSOCIAL_HOURS = between(21 * 60, 5 * 60)


def built_in_groups(
    households: pl.DataFrame, people: pl.DataFrame, low_income_below: float
) -> pl.DataFrame:
    """A row for each household, and a column of booleans for each group."""
    age = pl.col("age")
    shifts = [each for each in people["away"].unique() if (timetable(each) & UNSOCIAL_HOURS).any()]
    by_members = people.group_by(id="household").agg(
        older=age.max() >= OLDER_AGE,
        single_parent=((age >= DRIVING_AGE).sum() <= 1) & (age.min() < ADULT_AGE),
        shift_work=(pl.col("away").is_in(shifts) & (age >= ADULT_AGE)).any(),
        wheelchair=pl.col("wheelchair").any(),
    )
    by_household = households.select(
        "id",
        carless=pl.col("cars") == 0,
        low_income=pl.col("income") / pl.col("size").sqrt() < low_income_below,
    )
    return by_household.join(by_members, "id", maintain_order="left").select(*GROUPS)
