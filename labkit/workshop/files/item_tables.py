"""The kinds of item as a table, which reads back as an item list."""

import re

import polars as pl

from labkit.importing.files import File
from labkit.storage.exports import as_csv, as_xlsx
from labkit.workshop.definitions.goods import Goods
from labkit.workshop.definitions.item_lists import ATTRIBUTES, FIELDS, extra_header

Value = str | float | None


def items_table(goods: Goods) -> pl.DataFrame:
    """Return the items as a table of text, written as a person would type it."""
    header, rows = _table(goods)
    typed = [list(map(_as_typed, row)) for row in rows]
    return pl.DataFrame(typed, schema=dict.fromkeys(header, pl.String), orient="row")


def items_csv(goods: Goods) -> File:
    return File("items.csv", as_csv(items_table(goods)))


def items_xlsx(goods: Goods) -> File:
    header, rows = _table(goods)
    own = len(FIELDS)
    cells = ([*row[:own], *map(_as_number, row[own:])] for row in rows)
    return File("items.xlsx", as_xlsx({"Items": [header, *cells]}))


def _table(goods: Goods) -> tuple[list[str], list[list[Value]]]:
    headers = dict.fromkeys(header for kind in goods.items.values() for header in kind.extra)
    rows = [
        [
            kind.id or key,
            *(_in_words(getattr(kind, attribute)) for attribute in ATTRIBUTES.values()),
            *(kind.extra.get(header) or None for header in headers),
        ]
        for key, kind in goods.items.items()
    ]
    return [*FIELDS, *map(extra_header, headers)], rows


def _in_words(value: Value) -> Value:
    return ("no", "yes")[value] if isinstance(value, bool) else value


def _as_typed(value: Value) -> str | None:
    if isinstance(value, float):  # a fourth decimal, so that 1.125 cannot be taken for 1125
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value).removesuffix(".0"))
    return None if value is None else str(value)


def _as_number(cell: Value) -> Value:
    """Convert a cell to a number only if it reads back as the same text, unlike 007 or 1.50."""
    is_number = re.fullmatch(r"0|-?[1-9]\d{0,8}|-?(0|[1-9]\d{0,8})\.\d{0,3}[1-9]", str(cell))
    return float(str(cell)) if is_number else cell
