"""A comparison's tables as files."""

import polars as pl

from labkit.core.arguments import one_of
from labkit.core.errors import LabError, quote
from labkit.evening.comparison import Comparison, runs_of
from labkit.experiments.paired import ARMS
from labkit.importing.files import File
from labkit.storage.exports import FORMATS

TABLES = ("residents", "totals", "timelines", "events", "ledger")


def results_file(
    result: Comparison, table: str, kind: str, arms: tuple[str, str] | None = None
) -> File:
    """Export a table as ``csv`` or ``parquet``. ``arms`` renames the two sides being compared."""
    one_of(TABLES, table, "table")
    if kind not in FORMATS:
        raise LabError(f"Results are written as .csv or .parquet, not {quote('.' + kind)}.")
    frame: pl.DataFrame = getattr(result, table)
    names = {each.id: each.household_name for each in runs_of(result)[1].setup.roster.residents}
    if table == "residents" and any(names.values()):
        frame = frame.with_columns(household_name=pl.col("id").replace_strict(names))
    if arms:
        frame = frame.with_columns(pl.col("arm").replace(ARMS, arms))
    return File(f"evening-{table}.{kind}", FORMATS[kind](frame))
