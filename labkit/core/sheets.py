"""CSV and xlsx files as numbered rows of text. What the cells mean is decided elsewhere."""

import csv
import datetime as dt
import io
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from labkit.core.archives import is_zip, open_zip
from labkit.core.documents import MEBIBYTE, MEGABYTE, check_size, unfenced
from labkit.core.errors import InputError, LabError
from labkit.core.files import File

MOST_TABLE_BYTES = 20 * MEGABYTE
MOST_WORKBOOK_BYTES = 64 * MEBIBYTE
MOST_COLUMNS = 200
MOST_LINES = 1_048_576  # a spreadsheet's height, which some export in full as empty rows
MOST_SHEETS = 20

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_LONG_LINE = re.compile(r"(?:\A|[\r\n])[^\r\n]{100000}")
_DECLARED = re.compile(r'\A"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)


class Row(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True, slots=True)
class Sheet:
    """``title`` is a worksheet's name, or None for a CSV file. Empty rows are left out."""

    title: str | None
    rows: list[Row]
    is_cut_short: bool


def read_sheets(file: File, *, most_rows: int, seconds: bool = False) -> Iterator[Sheet]:
    """Each table in a file, read no further than ``most_rows`` rows that hold something.

    A workbook's times are rounded to the minute, unless ``seconds`` are wanted.
    """
    check_size(len(file.data), file.name, most_bytes=MOST_TABLE_BYTES)
    if file.data.startswith(_OLD_WORKBOOK):
        raise InputError(file.name, "is an old or password-protected workbook. Save it as .xlsx.")
    if is_zip(file.data):
        yield from _worksheets(file, most_rows, seconds)
    else:
        yield _sheet(None, _csv_rows(file), most_rows)


def _sheet(title: str | None, rows: Iterable[Row], most_rows: int) -> Sheet:
    tidied = (Row(number, list(map(_tidy, cells))) for number, cells in rows)
    kept = list(islice((row for row in tidied if any(row.cells)), most_rows + 1))
    return Sheet(title, kept[:most_rows], len(kept) > most_rows)


def _tidy(cell: str) -> str:
    """Make cells that look the same be the same, or one household could become two."""
    return " ".join(unicodedata.normalize("NFC", cell).translate(_INVISIBLE).split())


def _csv_rows(file: File) -> Iterator[Row]:
    text = unfenced(file.text(most_bytes=MOST_TABLE_BYTES))
    if _LONG_LINE.search(text):
        raise InputError(file.name, "has a line of over 100,000 characters; it is not a table.")
    if max(text.count("\n"), text.count("\r")) > MOST_LINES:
        raise InputError(file.name, f"has more lines than the limit of {MOST_LINES:,}.")
    declared = _DECLARED.match(text)
    delimiter = declared[1] if declared and declared[1] in ",;\t|" else _likeliest_delimiter(text)
    reader = csv.reader(
        _lines(text[declared.end() :] if declared else text),
        delimiter=delimiter,
        skipinitialspace=True,
    )
    first_line = 1
    try:
        for cells in reader:
            # A quote that is never closed swallows the rows after it, without complaint.
            if reader.line_num > first_line and any(_holds_rows(cell, delimiter) for cell in cells):
                raise csv.Error
            if any(cells):
                yield Row(first_line, cells[:MOST_COLUMNS])
            first_line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            file.name, f'row {first_line}: a quote (") is never closed, or stands for ditto.'
        ) from error


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text))


def _holds_rows(cell: str, delimiter: str) -> bool:
    """Is a cell of several lines really other rows? Prose has a space after its commas."""
    later_lines = cell.splitlines()[1:]
    tight = re.compile(re.escape(delimiter) + r"(?! )")
    return bool(later_lines) and (
        cell.startswith(delimiter)
        or any(len(tight.findall(line)) > 1 for line in later_lines)
        or any(line.count(delimiter) > 1 and re.search(r"\d:\d\d", line) for line in later_lines)
    )


def _likeliest_delimiter(text: str) -> str:
    """The one that splits most of the first lines into the same number of cells."""
    sample = list(islice((line for line in _lines(text[:200_000]) if line.strip()), 60))

    def agreement(delimiter: str) -> tuple[int, int]:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(len(cells) for cells in csv.reader(sample, delimiter=delimiter))
        split = {width: lines for width, lines in widths.items() if width > 1}
        return sum(split.values()), max(split, key=split.__getitem__, default=0)

    return max("\t;,|", key=agreement)


def _worksheets(file: File, most_rows: int, seconds: bool) -> Iterator[Sheet]:
    import openpyxl

    with open_zip(file.data, file.name, most_unpacked=MOST_WORKBOOK_BYTES):
        pass  # within the limits
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            books = [
                openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=data_only)
                for data_only in (True, False)
            ]
        with closing(books[0]), closing(books[1]):
            pairs = zip(books[0].worksheets, books[1].worksheets, strict=True)
            for values, formulas in islice(pairs, MOST_SHEETS):
                if values.sheet_state == "visible":
                    yield _sheet(
                        values.title, _worksheet_rows(values, formulas, seconds), most_rows
                    )
    except LabError:
        raise
    except Exception as error:  # openpyxl passes on whatever its XML parsers raise
        raise InputError(
            file.name, "is not a readable workbook. Save it as .xlsx or CSV."
        ) from error


def _worksheet_rows(values: Any, formulas: Any, seconds: bool) -> Iterator[Row]:  # noqa: ANN401
    """A formula gives its stored result; one that has none gives its own text, not a blank."""
    rows = []
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # the stated size is often wrong, and sometimes the whole grid
        rows.append(islice(sheet.iter_rows(), MOST_LINES))
    for number, (shown, typed) in enumerate(zip(*rows, strict=True), 1):
        if shown:
            pairs = zip(shown[:MOST_COLUMNS], typed, strict=False)
            yield Row(number, [_as_text(b if _lacks_result(a) else a, seconds) for a, b in pairs])


def _lacks_result(cell: Any) -> bool:  # noqa: ANN401
    return cell.value is None and cell.data_type != "str"


def _as_text(cell: Any, with_seconds: bool) -> str:  # noqa: ANN401
    value = cell.value
    if isinstance(value, dt.datetime) and (value.time() != dt.time() or "h" in cell.number_format):
        value = value.time()
    if isinstance(value, dt.time):
        value = dt.timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    if isinstance(value, dt.timedelta) and with_seconds and "s" in cell.number_format:
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return "{}:{:02}:{:02}".format(*divmod(minutes, 60), seconds)
    if isinstance(value, dt.timedelta):
        return "{:02}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if type(value) in (int, float) and cell.number_format in ("0.00", "00.00", "#,##0.00"):
        return f"{value:.2f}" if round(value, 2) == value else str(value)
    return "" if value is None else str(value)
