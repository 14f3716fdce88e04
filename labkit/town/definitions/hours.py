"""Weekly hours in OpenStreetMap's ``opening_hours`` syntax, as minutes of one ordinary week."""

import datetime as dt
import re
from functools import lru_cache
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator

from labkit.core.errors import quote
from labkit.core.fields import Text
from labkit.core.units import DAY_MINUTES, clock

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DAY_BEGINS = 4 * 60  # so that a late evening belongs to the day that it began on
NEVER = ("off", "closed")

# A row for each day and a column for each minute, from 04:00.
Timetable = NDArray[np.bool_]

_MONDAY = dt.datetime(2026, 10, 12, 4)  # noqa: DTZ001 (local time, in a week with no holiday)
_MINUTE = dt.timedelta(minutes=1)
_DAY_NAME = re.compile(
    r"\b(mo|tu|we|th|fr|sa|su)(?:n|e|es|d|dnes|u|ur|urs|i|t|tur)?(?:day)?\b[.:]?", re.IGNORECASE
)
_HALF_DAY = re.compile(r"\b(1[0-2]|0?[1-9])(?::(\d\d))? ?([ap])\.?m\b\.?", re.IGNORECASE)
_AFTERNOON_AS_MORNING = re.compile(r"(?<![\d:])0?(?:[5-9]|1[0-2]):\d\d-([1-9]):\d\d")
_HALF_DAY_AT_THE_END = re.compile(
    r"(?<![\d:])([1-9]|1[0-2])(?::\d\d)?-(1[0-2]|0?[1-9])(?::\d\d)? ?p\.?m\b", re.IGNORECASE
)
_TIME = re.compile(r"\d:\d\d|24/7|sunrise|sunset|dawn|dusk")
_HOW = 'write them like "Mo-Fr 08:00-20:00; Sa 09:00-14:00"'


def _tidied(text: str) -> str:
    """Turn what people type, such as ``Mon–Fri 9am to 5.30pm``, into the standard syntax."""

    def whole_day(match: re.Match[str]) -> str:
        return f"{int(match[1]) % 12 + 12 * (match[3].lower() == 'p'):02}:{match[2] or '00'}"

    text = re.sub(r"\s*(?:[–—−-]|\bto\b)\s*", "-", " ".join(text.split()))
    text = re.sub(r"(?<=\d)\.(?=\d\d(?!\d))", ":", re.sub(r"(?i)^daily\b", "Mo-Su", text))
    for match in _HALF_DAY_AT_THE_END.finditer(text):
        if int(match[1]) <= int(match[2]) % 12:
            raise ValueError("could begin in the morning or the afternoon; write am or pm twice")
    text = _HALF_DAY.sub(whole_day, _DAY_NAME.sub(lambda match: match[1].title(), text))
    return re.sub(r"(?<=:\d\d) (?=(Mo|Tu|We|Th|Fr|Sa|Su)\b)", "; ", text)


@lru_cache(maxsize=2048)
def timetable(hours: str) -> Timetable:
    """The minutes that these hours cover. No hours cover none."""
    from opening_hours import OpeningHours, State

    minutes = np.zeros(len(DAYS) * DAY_MINUTES, dtype=bool)
    week = (_MONDAY, _MONDAY + dt.timedelta(len(DAYS)))
    for start, end, state, _ in OpeningHours(hours or "off").intervals(*week):
        first, last = (((each or week[1]) - _MONDAY) // _MINUTE for each in (start, end))
        minutes[first:last] = state != State.CLOSED
    minutes.flags.writeable = False
    return minutes.reshape(len(DAYS), DAY_MINUTES)


@lru_cache(maxsize=2048)
def read_hours(typed: str) -> str:
    """Return the hours in the standard syntax, or raise a ValueError that says what to write."""
    from opening_hours import validate

    hours = _tidied(typed)
    if hours.lower() in NEVER:
        return NEVER[0]
    # The syntax allows a bare comment, such as "by appointment", and takes it for always open.
    if not (validate(hours) and _TIME.search(hours)):
        raise ValueError(f"cannot be read as hours; {_HOW}")
    if match := _AFTERNOON_AS_MORNING.search(hours):
        hour = int(match[1])
        raise ValueError(f"could end in the morning or the afternoon; write 0{hour} or {hour + 12}")
    if not timetable(hours).any():
        raise ValueError(f"covers no part of an ordinary week in October; {_HOW}")
    for rule in (each.strip() for each in hours.split(";")):
        if rule and validate(rule) and timetable(rule).any():
            _check_rule(rule, timetable(hours))
    return hours


def _check_rule(rule: str, whole: Timetable) -> None:
    """Refuse what the syntax allows, but which would not mean what its writer meant."""
    if not _TIME.search(rule):
        raise ValueError(f"has no times in {quote(rule)}; {_HOW}")
    if re.search(r"\[-?\d|\bweek ?\d", rule):
        raise ValueError(f"does not come every week in {quote(rule)}; the model has only one week")
    if not (timetable(rule) & whole).any():
        how = 'put a comma between the times of one day, like "Mo-Fr 09:00-13:00,14:00-17:00"'
        raise ValueError(f"has a later rule that cancels {quote(rule)}; {how}")


def spans(minutes: Timetable) -> list[tuple[int, int, int]]:
    """Each unbroken stretch of a day, as its weekday, its first minute and its end."""
    steps = np.diff(minutes, axis=1, prepend=False, append=False)
    days, edges = (each.tolist() for each in np.nonzero(steps))
    return list(zip(days[::2], edges[::2], edges[1::2], strict=True))


def between(start: int, end: int) -> Timetable:
    """From one time on the clock to another, every day."""
    after_start = (np.arange(DAY_MINUTES) + DAY_BEGINS - start) % DAY_MINUTES
    return np.tile(after_start < ((end - start) % DAY_MINUTES or DAY_MINUTES), (len(DAYS), 1))


def time_of_day(minute: float) -> str:
    return clock((round(minute) + DAY_BEGINS) % DAY_MINUTES)


Hours = Annotated[Text, AfterValidator(read_hours)]
