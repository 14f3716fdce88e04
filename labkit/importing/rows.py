"""A row of a table, whichever kind of file it came from."""

import unicodedata
from dataclasses import dataclass, field

MAX_COLUMNS = 200
MAX_LINES = 1_048_576  # a spreadsheet's height, which some export in full as empty rows

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


class Unreadable(str):
    """A workbook cell whose value cannot be trusted. ``reason`` says why."""

    __slots__ = ("reason",)
    reason: str

    @classmethod
    def because(cls, text: str, reason: str) -> "Unreadable":
        cell = cls(text)
        cell.reason = reason
        return cell


@dataclass(frozen=True, slots=True)
class Row:
    """A table row. ``merged`` has, by column, the values that merged cells extend into it."""

    number: int
    cells: list[str]
    merged: dict[int, str] = field(default_factory=dict)

    def own(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""


def tidy(cell: str) -> str:
    """Normalise a cell's Unicode and spaces, so that cells that look the same compare equal."""
    return " ".join(unicodedata.normalize("NFC", cell).translate(_INVISIBLE).split())
