"""Find a table's header row, and which of its columns holds what."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain
from typing import Self

from labkit.core.errors import InputError, quote, suggest
from labkit.core.validation import shortened
from labkit.importing.cells import cell_problem, is_error, unescape_formula
from labkit.importing.rows import Row
from labkit.importing.sheets import Sheet

HEADER_WITHIN = 30

# From a field to other names that people give its column.
Synonyms = Mapping[str, tuple[str, ...]]
Readers = Mapping[str, Callable[[str], object]]  # from a field to what reads its cells


def plain(header: str) -> str:
    """Reduce a header to its letters and digits: ``Work End (hh:mm)`` becomes ``workend``."""
    return re.sub(r"[\W_]", "", re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", header).casefold())


@dataclass(frozen=True, slots=True)
class Columns:
    """A sheet, split at its header. ``positions`` says where each recognised field is."""

    sheet: Sheet
    header: Row
    positions: dict[str, int]
    doubled: dict[str, list[str]]

    @property
    def headers(self) -> list[str]:
        return [cell for cell in self.header.cells if cell]

    @property
    def mapping(self) -> dict[str, str]:
        return {field: self.header.cells[position] for field, position in self.positions.items()}

    @property
    def unused(self) -> list[int]:
        """The positions of the headers that stand for no field."""
        used = self.positions.values()
        return [at for at, cell in enumerate(self.header.cells) if cell and at not in used]

    @property
    def ignored(self) -> list[str]:
        return [self.header.cells[at] for at in self.unused]

    @property
    def body(self) -> list[Row]:
        """The rows below the header, without repeats of it from joined files or printed pages."""
        rows = (row for row in self.sheet.rows if row.number > self.header.number)
        return [row for row in rows if row.cells != self.header.cells]

    def cell(self, row: Row, field: str) -> str:
        return self.cell_at(row, self.positions[field]) if field in self.positions else ""

    def cell_at(self, row: Row, position: int) -> str:
        cell = row.merged.get(position) or row.own(position)
        return unescape_formula(cell) if self.sheet.title is None else cell

    def is_aside(self, row: Row) -> bool:
        """Is this row a comment or a footnote, or empty in every column that is read?"""
        first, filled = next(filter(None, row.cells)), sum(map(bool, row.cells))
        is_footnote = filled == 1 and re.match(r"#|\*|(notes?|source):", first, re.IGNORECASE)
        is_empty = not any(map(row.own, self.positions.values()))
        is_a_value = is_error(first) and first.strip("#")  # a row of # is a divider
        return is_empty or bool(is_footnote and not is_a_value)

    def records(
        self,
        required: Iterable[str],
        is_remark: Callable[[Self, Row], bool],
        most: int,
        noun: str,
        source: str,
    ) -> list[Row]:
        """The rows that hold data. Refuses a bad header, no rows, too many, or an error cell."""
        if faults := list(self.faults(required)):
            raise InputError(source, *faults)
        rows = [row for row in self.body if not is_remark(self, row)]
        if self.sheet.is_cut_short or len(rows) > most:
            raise InputError(source, f"has more {noun} than the limit of {most:,}.")
        if not rows:
            raise InputError(source, f"has no {noun} below its header in row {self.header.number}.")
        if faults := list(self._error_cells(rows)):
            raise InputError(source, *shortened(faults))
        return rows

    def _error_cells(self, rows: Iterable[Row]) -> Iterator[str]:
        """The cells in these rows that hold an error in place of a value."""
        for row in rows:
            for field in self.positions:
                if reason := cell_problem(cell := self.cell(row, field)):
                    yield f"row {row.number}, {field}: {quote(cell)} {reason}."

    def overflow(self, row: Row) -> list[str]:
        if any(row.cells[len(self.header.cells) :]) and self.sheet.title is None:
            return ["cells: there are more than in the header. Quote any text with a comma in it."]
        return []

    def faults(self, required: Iterable[str]) -> Iterator[str]:
        for field, headers in self.doubled.items():
            rivals = " and ".join(map(quote, headers))
            yield f"{rivals} could each be {field}. Map one, or rename the other."
        for field in required:
            if field not in self.positions and field not in self.doubled:
                hint = suggest(field, (quote(header)[1:-1] for header in self.ignored))
                yield (
                    f"the header in row {self.header.number} has no column for {field}. "
                    f"Rename one, or map one to it. {hint}"
                )

    def notices(self) -> Iterator[str]:
        if self.sheet.title:
            yield f"Read the sheet {quote(self.sheet.title)}."
        if self.ignored:
            yield f"Columns not used: {', '.join(map(quote, self.ignored[:12]))}."

    def doubts(self, taken: Iterable[Row], fields: Iterable[str]) -> Iterator[str]:
        """Yield warnings about what was assumed or skipped and may be a mistake."""
        if self.sheet.title is None:
            names = (self.cell(row, "name") for row in self.body)
            others = (cell for row in [*self.body, self.header] for cell in row.cells)
            yield from self.sheet.file.encoding_doubts(chain(names, others))
        if skipped := sorted({row.number for row in self.body} - {row.number for row in taken}):
            yield f"Rows skipped as remarks or totals: {', '.join(map(str, skipped[:12]))}."
        for field in (each for each in fields if each not in self.positions):
            for header in get_close_matches(field, map(str.lower, self.ignored), cutoff=0.75):
                yield f"The column {quote(header)} is not used. Was it meant to be {field}?"


def is_total(row: Row) -> bool:
    first = next(filter(None, row.cells))
    return bool(re.fullmatch(r"(grand |sub)?totals?:?|sum|count", first, re.IGNORECASE))


def find_columns(
    sheets: Iterable[Sheet], synonyms: Synonyms, chosen: Mapping[str, str | None], source: str
) -> Columns:
    """Use the row naming most fields as the header. ``chosen`` maps a field to a header or None."""
    for field in chosen:
        if field not in synonyms:
            raise InputError(
                source, f"there is no field {quote(field)}. {suggest(field, synonyms)}"
            )
    candidates = (
        _read_as_header(sheet, row, synonyms, chosen)
        for sheet in sheets
        for row in sheet.rows[:HEADER_WITHIN]
    )
    best = max(candidates, key=_likelihood, default=None)
    if best is None:
        raise InputError(source, "is empty.")
    for field, header in chosen.items():
        if header is not None and field not in best.positions and field not in best.doubled:
            hint = suggest(header, best.headers)
            raise InputError(source, f"has no column {quote(header)} for {field}. {hint}")
    return best


def _likelihood(columns: Columns) -> tuple[int, int]:
    """Score a possible header by its known fields, or by its text cells if under two are known."""
    named = len(columns.positions) + len(columns.doubled)
    words = sum(bool(re.search(r"[^\W\d]", cell)) for cell in columns.header.cells)
    return (named, 0) if named > 1 else (0, words)


def _read_as_header(
    sheet: Sheet, row: Row, synonyms: Synonyms, chosen: Mapping[str, str | None]
) -> Columns:
    positions, doubled = {}, {}
    plains = [plain(cell[:200]) for cell in row.cells]
    for field, others in synonyms.items():
        if field in chosen:
            header = chosen[field]
            exact = [at for at, cell in enumerate(row.cells) if cell == header]
            tiers = [exact, _where(plains, [header] if header else [])]
        else:
            tiers = [_where(plains, [field]), _where(plains, others)]
            tiers = [[at for at in tier if row.cells[at] not in chosen.values()] for tier in tiers]
        matches = next(filter(None, tiers), [])
        if len(matches) == 1:
            positions[field] = matches[0]
        elif matches:
            doubled[field] = [row.cells[at] for at in matches]
    return Columns(sheet, row, positions, doubled)


def _where(plains: list[str], names: Iterable[str]) -> list[int]:
    wanted = set(map(plain, names)) - {""}
    return [at for at, each in enumerate(plains) if each in wanted]
