"""Read a user's table into a frame, with a reader for each column that is recognised."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import polars as pl

from labkit.core.errors import InputError, quote
from labkit.core.units import parse_decimal
from labkit.core.validation import shortened
from labkit.importing.amounts import Amounts
from labkit.importing.cells import is_blank
from labkit.importing.columns import Columns, find_columns, is_total
from labkit.importing.documents import MEGABYTE
from labkit.importing.files import File
from labkit.importing.rows import Row
from labkit.importing.sheets import Sheet, read_sheets

MAX_BYTES = 60 * MEGABYTE
SPARE_ROWS = 1_000  # for titles and remarks

Read = Callable[[str], object]
Reader = Callable[[str, list[str]], Read]  # from a column's header and its cells


class Field(NamedTuple):
    kind: Any  # the type of its values
    reader: Reader
    synonyms: tuple[str, ...] = ()


def plainly(read: Read) -> Reader:
    return lambda _header, _cells: read


def identifier(cell: str) -> str:
    if re.fullmatch(r"\d[.,]\d+E\+\d\d", cell):
        raise ValueError("is an ID that a spreadsheet has rounded; format the column as text")
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def _degrees(cell: str) -> float:
    degrees = float(parse_decimal(cell.removesuffix("°")))
    if abs(degrees) > 180:
        raise ValueError("is not in degrees; give WGS 84 coordinates, such as 60.5301")
    return degrees


def counts(most: int) -> Reader:
    """Surveys write "3+" for their last class, and a negative number for no answer."""

    def reader(_header: str, cells: list[str]) -> Read:
        amounts = Amounts(cells, is_whole=True)

        def read(cell: str) -> int | None:
            if (number := amounts.read(re.sub(r" ?(\+|or more)$", "", cell))) < 0:
                return None
            if number > most or not number.is_integer():
                raise ValueError(f"is not a whole number from 0 to {most:,}")
            return int(number)

        return read

    return reader


def without_currency(cell: str) -> str:
    return re.sub(r"[$€£¥]|\b[A-Z]{3}\b", "", cell).replace("−", "-").strip()


TEXT = Field(str, plainly(str))
POSITION = {
    "lat": Field(float, plainly(_degrees), ("latitude", "y", "home_lat")),
    "lon": Field(float, plainly(_degrees), ("longitude", "lng", "long", "x", "home_lon")),
}


@dataclass(frozen=True, slots=True)
class Table:
    """``others`` are the columns that were not recognised, as text."""

    source: str
    frame: pl.DataFrame
    others: pl.DataFrame
    rows: list[int]  # the number of each, in the file
    mapping: dict[str, str]
    doubts: list[str]

    def refuse(self, faults: Iterable[tuple[int, str]]) -> None:
        if found := [f"row {self.rows[at]}: {fault}" for at, fault in faults]:
            raise InputError(self.source, *shortened(found))


@dataclass(frozen=True, slots=True)
class Format:
    noun: str
    fields: Mapping[str, Field]
    required: tuple[str, ...]
    most: int

    def sheets(self, file: File) -> list[Sheet]:
        return list(read_sheets(file, max_rows=self.most + SPARE_ROWS, max_bytes=MAX_BYTES))

    def read(
        self,
        sheets: Sequence[Sheet],
        source: str,
        chosen: Mapping[str, str | None],
        *,
        may_be_empty: bool = False,
    ) -> Table:
        """``chosen`` maps a field to its header, or to None if no column is to be used for it."""
        synonyms = {name: each.synonyms for name, each in self.fields.items()}
        columns = find_columns(sheets, synonyms, chosen, source)
        if faults := list(columns.faults(self.required)):
            raise InputError(
                source, *(f"{each} To map: --column 'FIELD=HEADER'" for each in faults)
            )
        is_empty = may_be_empty and not columns.body
        rows = [] if is_empty else columns.records((), _is_remark, self.most, self.noun, source)
        faults = [f"row {row.number}, {each}" for row in rows for each in columns.overflow(row)]
        values = [self._column(columns, name, rows, faults) for name in columns.positions]
        if faults:
            raise InputError(source, *shortened(faults))
        others = {
            columns.header.cells[at]: [columns.cell_at(row, at) or None for row in rows]
            for at in columns.unused
        }
        return Table(
            source,
            pl.DataFrame(values),
            pl.DataFrame(others, dict.fromkeys(others, pl.String)),
            [row.number for row in rows],
            columns.mapping,
            [f"{source}: {each}" for each in columns.doubts(rows, self.fields)],
        )

    def _column(self, columns: Columns, name: str, rows: list[Row], faults: list[str]) -> pl.Series:
        field, cells = self.fields[name], [columns.cell(row, name) for row in rows]
        is_text, values = field.reader is TEXT.reader, list[object]()
        try:
            read = cache(field.reader(columns.mapping[name], list(dict.fromkeys(cells))))
        except ValueError as error:
            faults.append(f"the column {quote(columns.mapping[name])} {error}.")
            return pl.Series(name, [])
        for row, cell in zip(rows, cells, strict=True):
            try:
                if not cell or (is_blank(cell) and not is_text):
                    values.append(None)
                    faults += [f"row {row.number}, {name}: is empty."] * (name in self.required)
                else:
                    values.append(read(cell))
            except ValueError as error:
                faults.append(f"row {row.number}, {name}: {quote(cell)} {_sentence(error)}")
        return pl.Series(name, values, field.kind)


def _sentence(error: ValueError) -> str:
    return str(error) + "." * (not str(error).endswith((".", "?")))


def _is_remark(columns: Columns, row: Row) -> bool:
    return columns.is_aside(row) or is_total(row)
