"""Frames as files to take away."""

import io
from collections.abc import Iterable, Sequence

import polars as pl

from labkit.importing.cells import escape_formula


def as_csv(frame: pl.DataFrame) -> bytes:
    """CSV that a spreadsheet opens with its accents intact, and without running any of it."""
    nested = [name for name, kind in frame.schema.items() if kind.is_nested()]
    flat = frame.with_columns(pl.struct(name).struct.json_encode() for name in nested)
    shielded = (
        pl.Series(name, [text and escape_formula(text) for text in flat[name]], pl.String)
        for name, kind in flat.schema.items()
        if kind == pl.String
    )
    return flat.with_columns(shielded).rename(escape_formula).write_csv().encode("utf-8-sig")


def as_xlsx(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A workbook of one sheet, in which text stays text."""
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book, file = openpyxl.Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    sheet.title = title
    for row in (header, *rows):
        sheet.append([ILLEGAL_CHARACTERS_RE.sub("", v) if isinstance(v, str) else v for v in row])
    for cells in sheet.iter_rows():
        for cell in cells:
            if isinstance(cell.value, str):
                cell.data_type = "s"  # even if it begins with =
    book.save(file)
    return file.getvalue()


def as_parquet(frame: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    frame.write_parquet(file)
    return file.getvalue()


FORMATS = {"csv": as_csv, "parquet": as_parquet}
