"""Tables of households and people, as surveys and spreadsheets have them."""

import re
from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from labkit.core.errors import InputError, quote
from labkit.core.units import counted, listed, parse_decimal
from labkit.experiments.people import MAX_GROUPS
from labkit.importing.amounts import Amounts
from labkit.importing.cells import read_switch
from labkit.town.definitions.hours import read_hours
from labkit.town.definitions.settings import MAX_HOUSEHOLDS
from labkit.town.files.tables import (
    POSITION,
    TEXT,
    Field,
    Format,
    Read,
    Table,
    counts,
    identifier,
    plainly,
    without_currency,
)
from labkit.town.population.schema import (
    HOUSEHOLDS,
    MAX_PEOPLE,
    MAX_SIZE,
    PEOPLE,
    with_all_columns,
)

_HOUSEHOLD_IDS = ("household_id", "hh_id", "serialno", "houseid", "household number")
LEAST_TOP_INCOME = 100
NO_ANSWER = [float(each) for each in (*range(-9, 0), 10**7 - 1, 10**8 - 1, 10**9 - 1)]


def _income(header: str, cells: list[str]) -> Read:
    if re.search(r"month|week|thousand|000|\bk\b|\bband", header, re.IGNORECASE):
        raise ValueError("is not a plain yearly income; convert it to one")
    amounts = Amounts(cells, is_whole=True)
    return lambda cell: amounts.read(re.sub(r"^\((.*)\)$", r"-\1", without_currency(cell)))


def _weight(_header: str, cells: list[str]) -> Read:
    amounts = Amounts(cells)

    def read(cell: str) -> float:
        if (weight := amounts.read(cell)) < 0:
            raise ValueError("is below zero")
        return weight

    return read


def _vehicles(header: str, cells: list[str]) -> Read:
    count = counts(100)(header, cells)

    def read(cell: str) -> object:
        with suppress(ValueError):
            return int(read_switch(cell))
        return count(cell)

    return read


def _within(low: float, high: float, what: str, kind: type = float) -> Read:
    def read(cell: str) -> object:
        if not low <= (number := parse_decimal(cell.removesuffix("+"))) <= high:
            raise ValueError(f"is not {what}, from {low} to {high}")
        return kind(number)

    return read


def _away(cell: str) -> str:
    is_home = cell.casefold() in ("no", "off", "home", "at home", "never")
    return "" if is_home else read_hours(cell)


HOUSEHOLD_TABLE = Format(
    "households",
    {
        "id": Field(str, plainly(identifier), (*_HOUSEHOLD_IDS, "household")),
        **POSITION,
        "size": Field(
            int,
            counts(MAX_SIZE),
            ("hhsize", "np", "persons", "people", "household size", "members"),
        ),
        "workers": Field(
            int, counts(MAX_SIZE), ("num_workers", "wrkcount", "hhworkers", "earners")
        ),
        "income": Field(
            float,
            _income,
            ("hincp", "hhincome", "household income", "yearly income", "annual income"),
        ),
        "cars": Field(
            int,
            _vehicles,
            ("auto_ownership", "veh", "vehicles", "hhvehcnt", "autos", "car", "num_cars"),
        ),
        "bicycles": Field(int, _vehicles, ("bikes", "bicycle", "bike")),
        "weight": Field(float, _weight, ("wgtp", "wthhfin", "hh_weight", "sample weight")),
        "dwelling": TEXT,
        "assumed": TEXT,
    },
    required=("id",),
    most=MAX_HOUSEHOLDS,
)
PEOPLE_TABLE = Format(
    "people",
    {
        "household": Field(str, plainly(identifier), _HOUSEHOLD_IDS),
        "age": Field(int, plainly(_within(0, 120, "an age in years", int)), ("agep", "r_age")),
        "pace": Field(float, plainly(_within(0.1, 10, "how many times as long a trip takes"))),
        "wheelchair": Field(bool, plainly(read_switch), ("uses wheelchair",)),
        "away": Field(str, plainly(_away), ("work hours", "working hours")),
        "assumed": TEXT,
    },
    required=("household",),
    most=MAX_PEOPLE,
)


def _doubled(ids: pl.Series) -> Iterator[tuple[int, str]]:
    for at in (~ids.is_first_distinct()).arg_true():
        yield at, f"the ID {quote(ids[at])} is used twice. Give each household one row."


def households_in(table: Table) -> tuple[pl.DataFrame, list[str]]:
    """With the user's other columns, which can be groups. Also returns notes."""
    frame = with_all_columns(table.frame, HOUSEHOLDS)
    table.refuse(_doubled(frame["id"]))
    halves = (frame["lat"].is_null() != frame["lon"].is_null()).arg_true()
    table.refuse((at, "give both lat and lon, or neither.") for at in halves)
    is_code = frame["income"].is_in(NO_ANSWER).fill_null(value=False)
    frame = frame.with_columns(income=pl.when(~is_code).then("income"))
    incomes = frame["income"].drop_nulls()
    if (incomes > 0).any() and (incomes < LEAST_TOP_INCOME).all():
        raise InputError(
            table.source,
            f"every income is below {LEAST_TOP_INCOME}, so these seem to be bands or thousands. "
            "Give whole yearly amounts, or leave the column out with --column income=",
        )
    others = table.others.drop(frame.columns, strict=False)
    crowded = [each.name for each in others if each.n_unique() > MAX_GROUPS]
    notes = (
        [f"{table.source}: these have too many values to be groups: {listed(crowded)}."]
        if crowded
        else []
    )
    if codes := int(is_code.sum()):
        notes.append(
            f"{table.source}: incomes such as -9 are taken for no answer, and are drawn: "
            f"{counted(codes, 'household')}."
        )
    return frame.hstack(others.drop(crowded)), [*table.doubts, *notes]


def people_in(table: Table | None) -> pl.DataFrame:
    if table is None:
        return pl.DataFrame(schema=PEOPLE)
    # An empty cell means no, unless it had been drawn. Then it is drawn again.
    marks = pl.col("assumed").fill_null("").str.split(" ")
    frame = with_all_columns(table.frame, PEOPLE).with_columns(
        pl.col(name).fill_null(pl.when(~marks.list.contains(name)).then(pl.lit(no)))
        for name, no in (("wheelchair", False), ("away", ""))
        if name in table.frame
    )
    crowd = (
        frame.select(pl.col("household").cum_count().over("household")).to_series() == MAX_SIZE + 1
    )
    too_many = f"its household has over {MAX_SIZE} people. Is that the household's ID?"
    table.refuse((at, too_many) for at in crowd.arg_true())
    return frame
