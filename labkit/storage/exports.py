"""Export data frames as CSV, xlsx or Parquet files."""

import io
from collections.abc import Iterable, Sequence

import polars as pl

from labkit.importing.cells import escape_formula


def as_csv(frame: pl.DataFrame) -> bytes:
    """Encode as CSV so that a spreadsheet shows accents correctly and runs no cell as a formula."""
    nested = [name for name, kind in frame.schema.items() if kind.is_nested()]
    flat = frame.with_columns(pl.struct(name).struct.json_encode() for name in nested)
    shielded = (
        pl.Series(name, [text and escape_formula(text) for text in flat[name]], pl.String)
        for name, kind in flat.schema.items()
        if kind == pl.String
    )
    return flat.with_columns(shielded).rename(escape_formula).write_csv().encode("utf-8-sig")


def as_xlsx(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Make a workbook with one sheet, in which text is never treated as a formula."""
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
