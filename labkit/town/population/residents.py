"""A town's households and people, and what follows from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labkit.core.errors import LabError, quote, suggest
from labkit.importing.cells import read_switch
from labkit.town.definitions.assumptions import Assumptions
from labkit.town.map.geometry import Floats, Points
from labkit.town.map.networks import Mode
from labkit.town.population.groups import GROUPS, built_in_groups
from labkit.town.population.routines import Adult, Routine
from labkit.town.population.schema import ADULT_AGE, DRIVING_AGE, LEFT_ALONE_AGE, SLOWER_AGE

NOT_GROUPS = ("id", "lat", "lon", "income", "assumed")
YES, NO, UNKNOWN = "yes", "no", "not given"

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Residents:
    """Both tables are complete. Every array has an entry for each household, in their order."""

    households: pl.DataFrame
    people: pl.DataFrame
    low_income_below: float

    @cached_property
    def points(self) -> Points:
        return self.households.select("lat", "lon").to_numpy()

    @cached_property
    def ids(self) -> NDArray[np.str_]:
        return self.households["id"].to_numpy().astype(str)

    def row_of(self, household: object) -> int:
        if (row := self.households["id"].index_of(str(household))) is None:
            hint = suggest(str(household), self.households["id"].head(1000))
            raise LabError(f"There is no household {quote(household)}. {hint}")
        return row

    # Groups

    @cached_property
    def _groups(self) -> pl.DataFrame:
        """A column of the user's own outranks the built-in group of the same name."""
        built_in = built_in_groups(self.households, self.people, self.low_income_below)
        words = built_in.select(pl.all().replace_strict({True: YES, False: NO}))
        own = self.households.select(pl.exclude(NOT_GROUPS).cast(pl.String).fill_null(UNKNOWN))
        return words.with_columns(own)

    def labels(self, column: str) -> NDArray[np.str_]:
        if column not in self._groups:
            hint = suggest(str(column), self._groups.columns)
            raise LabError(f"There is no group {quote(column)}. {hint}")
        labels = self._groups[column]
        if column in GROUPS and (switches := _as_switches(labels)) is not None:
            return np.where(switches, YES, NO)
        first_spelling = pl.first().first().over(pl.first().str.to_lowercase())
        return labels.to_frame().select(first_spelling).to_series().to_numpy().astype(str)

    def members(self, group: str) -> Mask:
        """Of ``all``, of a column of yes and no, or of one value, such as ``tenure=rented``."""
        if group == "all":
            return np.ones(self.households.height, dtype=bool)
        column, equals, value = (each.strip() for each in group.partition("="))
        if not equals and column in self._groups:
            if (switches := _as_switches(self._groups[column])) is not None:
                return switches
            example = f"{column}={self._groups[column][0]}"
            raise LabError(f"{quote(column)} is not yes or no. Name a value: {quote(example)}.")
        labels = self.labels(column)
        if not (members := np.char.lower(labels) == value.lower()).any():
            hint = suggest(value, np.unique(labels).tolist())
            raise LabError(f"No household has {quote(value)} for {column}. {hint}")
        return members  # type: ignore[no-any-return]

    # Travel

    @cached_property
    def adults(self) -> pl.DataFrame:
        """With their household's ``row``, and a bit in ``modes`` for each that they can use."""
        homes = self.households.with_row_index("row").select(
            "row", "cars", "bicycles", household="id"
        )
        age, rolls = pl.col("age"), pl.col("wheelchair")
        can = {
            Mode.WALK: ~rolls,
            Mode.WHEELCHAIR: rolls,
            Mode.BICYCLE: ~rolls & (pl.col("bicycles") > 0) & (age < SLOWER_AGE),
            Mode.CAR: (pl.col("cars") > 0) & (age >= DRIVING_AGE),
            Mode.DELIVERY: pl.lit(True),
        }
        is_alone = (age >= ADULT_AGE).sum() == 1
        return (
            homes.join(self.people, "household", maintain_order="left_right")
            .with_columns(
                modes=pl.sum_horizontal(each * (1 << mode) for mode, each in can.items()),
                takes_children=(is_alone & (age.min() < LEFT_ALONE_AGE)).over("row"),
            )
            .filter(age >= ADULT_AGE)
        )

    @cached_property
    def routines(self) -> tuple[list[Routine], NDArray[np.intp]]:
        """The different routines, and which one each household has."""
        known: dict[Routine, int] = {}
        lists = self.adults.group_by("row", maintain_order=True).agg("away", "modes").iter_rows()
        routines = (tuple(map(Adult, away, modes)) for _, away, modes in lists)
        numbers = np.array([known.setdefault(each, len(known)) for each in routines])
        return list(known), numbers

    def paces(self, assumptions: Assumptions) -> dict[Mode, Floats]:
        """How many times as long a trip takes its quickest adult, or infinity if none can go."""
        adults = {name: self.adults[name].to_numpy() for name in ("row", "age", "pace", "modes")}
        usual = np.where(adults["age"] >= SLOWER_AGE, assumptions.older_pace, 1)
        own = np.where(np.isnan(adults["pace"]), usual, adults["pace"])
        own *= np.where(self.adults["takes_children"].to_numpy(), assumptions.children_pace, 1)
        paces = {mode: np.full(self.households.height, np.inf) for mode in Mode}
        for mode, pace in paces.items():
            can = adults["modes"] & (1 << mode) > 0
            np.minimum.at(pace, adults["row"][can], own[can] if mode < Mode.CAR else 1.0)
        return paces


def _as_switches(labels: pl.Series) -> Mask | None:
    try:
        meanings = {each: each != UNKNOWN and read_switch(each) for each in labels.unique()}
    except ValueError:
        return None
    return labels.replace_strict(meanings).to_numpy()
