"""The columns of households and people. ``assumed`` names the cells of a row that were drawn."""

import polars as pl

ADULT_AGE, DRIVING_AGE, OLDER_AGE, SLOWER_AGE, LEFT_ALONE_AGE = 16, 18, 65, 75, 10
MAX_SIZE, MAX_PEOPLE = 40, 400_000

HOUSEHOLDS = pl.Schema(
    {
        "id": pl.String(),
        "lat": pl.Float64(),
        "lon": pl.Float64(),
        "size": pl.Int64(),
        "workers": pl.Int64(),
        "income": pl.Float64(),
        "cars": pl.Int64(),
        "bicycles": pl.Int64(),
        "dwelling": pl.String(),
        "assumed": pl.String(),
    }
)
PEOPLE = pl.Schema(
    {
        "household": pl.String(),
        "age": pl.Int64(),
        "pace": pl.Float64(),
        "wheelchair": pl.Boolean(),
        "away": pl.String(),  # empty for somebody who is at home, and null if that is not known
        "assumed": pl.String(),
    }
)


def with_all_columns(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    missing = (pl.lit(None, kind).alias(name) for name, kind in schema.items() if name not in frame)
    return frame.with_columns(missing).select(*schema, pl.exclude(*schema))
