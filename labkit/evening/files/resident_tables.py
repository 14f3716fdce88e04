"""A roster as a table, and as templates to fill in."""

import polars as pl

from labkit.core.units import clock
from labkit.evening.definitions.roster import Roster
from labkit.importing.files import File
from labkit.storage.exports import as_csv, as_xlsx


def residents_table(roster: Roster) -> pl.DataFrame:
    """A roster in the columns and words that a person would type."""
    return pl.DataFrame(
        {
            "id": each.id,
            "name": each.name,
            "household": each.household_name or str(each.household),
            "work_end": "" if each.work_end is None else clock(each.work_end),
            "pace": each.pace,
            "shopper": "yes" if roster.shops(each) else "no",
            "can_staff": "yes" if each.can_staff else "no",
        }
        for each in roster.residents
    )


def residents_csv(roster: Roster) -> File:
    return File("residents.csv", as_csv(residents_table(roster)))


def residents_xlsx(roster: Roster) -> File:
    table = residents_table(roster)
    return File("residents.xlsx", as_xlsx({"Residents": [table.columns, *table.iter_rows()]}))
