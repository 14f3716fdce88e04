"""Read a column of amounts or durations, using its header and other cells to resolve ambiguity."""

import re
from collections.abc import Iterable

from labkit.core.units import parse_decimal

_SECONDS_IN = {
    **dict.fromkeys(("ms", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86_400),
}
TIME_UNITS = tuple(_SECONDS_IN)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_PART = r"([\d.,'’ ]*\d)\s*([a-z]+)\.?,?\s*"


class Amounts:
    """Reads a column's numbers. The other cells decide what ``7,200`` means, or it is refused."""

    def __init__(self, cells: Iterable[str], *, is_whole: bool = False) -> None:
        numbers = [match[0] for cell in cells for match in re.finditer(r"\d[\d.,]*", cell)]
        clear = [each for each in numbers if not _GROUPED.fullmatch(each)]
        self._points = {
            m[1] for each in clear if (m := re.search(r"([.,])(\d{1,2}|\d{4,})$", each))
        }
        self._points |= {each[1] for each in clear if re.match("0[.,]", each)}
        self._is_whole, self._has_wholes = is_whole, any(each.isdecimal() for each in clear)

    def read(self, cell: str) -> float:
        match = _GROUPED.fullmatch(cell.strip())
        if not match or match[1] in self._points:
            return float(parse_decimal(cell))
        whole = cell.replace(match[1], "")
        # A sheet that writes 60 without decimals would write 7.2, and never 7.200.
        if self._points or self._is_whole or (self._has_wholes and match[0].endswith("0")):
            return float(whole)
        raise ValueError(f"could mean {whole} or {match[0]}0; write one of those")


class Durations:
    """Reads a column's durations. A bare number is in the header's unit, or else in seconds."""

    def __init__(self, header: str, cells: Iterable[str]) -> None:
        self._amounts, header = Amounts(cells), header.casefold()
        colons = re.search(r"\b(h|m)\1?:(mm|ss)\b", header)
        header = re.sub(r"(\bper |\ba |/ ?)[a-z]+", "", header)  # "minutes per day" is in minutes
        units = [word for word in re.findall("[a-z]+", header) if word in _SECONDS_IN]
        self._before_colon = colons and _SECONDS_IN[colons[1]]
        self._unit = _SECONDS_IN[units[-1]] if units and not colons else 1

    def read(self, cell: str) -> float:
        """Return the seconds in a cell such as ``90``, ``1.5 min``, ``1h 30m`` or ``0:01:30``."""
        text = cell.casefold()
        if match := re.fullmatch(r"(\d{1,6}):([0-5]\d)(?::([0-5]\d))?", text):
            unit = 3600 if match[3] else self._before_colon
            if not unit:
                raise ValueError("could be minutes or hours; write it like 90 s or 0:01:30")
            return unit * (int(match[1]) + int(match[2]) / 60) + int(match[3] or 0)
        if len(text) < 60 and re.fullmatch(f"(?:{_PART}){{1,4}}", text):
            parts = re.findall(_PART, text)
            if all(unit in _SECONDS_IN for _, unit in parts):
                return sum(self._amounts.read(n) * _SECONDS_IN[unit] for n, unit in parts)
        if re.search(r"[^\d.,'’ e+-]", text):
            raise ValueError("is not a length of time; write it like 90, 90 s or 1.5 min")
        if self._before_colon:
            raise ValueError("has no colon, though its header has; write it like 90 s or 1:30")
        return self._amounts.read(text) * self._unit
