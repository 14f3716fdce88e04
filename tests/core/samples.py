"""Workbooks as a spreadsheet would save them."""

import io
import zipfile
from typing import NamedTuple

import openpyxl


class Shown(NamedTuple):
    """What a cell stores, and its number format."""

    value: float
    number_format: str


def workbook(*rows, before=None):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = book.active.cell(number, column)
            if isinstance(value, Shown):
                cell.value, cell.number_format = value
            else:
                cell.value = value
    if before:
        before(book)
    book.save(data)
    return data.getvalue()


def merged(data, *ranges):
    """Written by hand, because openpyxl would build every cell of a range."""
    cells = "".join(f'<mergeCell ref="{each}"/>' for each in ranges)
    end, changed = f"</sheetData><mergeCells>{cells}</mergeCells>", io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", end.encode()))
    return changed.getvalue()
