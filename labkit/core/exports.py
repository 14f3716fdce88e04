"""Frames as files to take away."""

import io

import polars as pl

from labkit.core.cells import shield


def as_csv(frame: pl.DataFrame) -> bytes:
    """CSV that a spreadsheet opens with its accents intact, and without running any of it."""
    nested = [name for name, kind in frame.schema.items() if kind.is_nested()]
    flat = frame.with_columns(pl.struct(name).struct.json_encode() for name in nested)
    shielded = (
        pl.Series(name, [text and shield(text) for text in flat[name]], pl.String)
        for name, kind in flat.schema.items()
        if kind == pl.String
    )
    return flat.with_columns(shielded).write_csv().encode("utf-8-sig")


def as_parquet(frame: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    frame.write_parquet(file)
    return file.getvalue()


FORMATS = {"csv": as_csv, "parquet": as_parquet}
