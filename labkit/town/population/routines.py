"""When the adults of a household can run an errand, and how they can travel."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from labkit.core.units import DAY_MINUTES
from labkit.town.definitions.hours import Timetable, between, spans, timetable

NIGHT_ENDS = between(0, 9 * 60).ravel()  # work that ends then is followed by sleep


class Adult(NamedTuple):
    away: str
    modes: int  # a bit for each mode


Routine = tuple[Adult, ...]


class ErrandHours(NamedTuple):
    from_hour: int
    until_hour: int
    sleep_hours: int


class FreeTime(NamedTuple):
    """One stretch of one adult's day, in minutes from 04:00."""

    weekday: int
    start: int
    end: int
    follows_work: bool
    modes: int
    adult: int


def somebody_is_home(routine: Routine) -> Timetable:
    return ~np.all([timetable(adult.away) for adult in routine], axis=0)  # type: ignore[no-any-return]


@lru_cache(maxsize=4096)
def _free_spans(away: str, hours: ErrandHours) -> list[tuple[int, int, int, bool]]:
    at_work = timetable(away).ravel()
    is_back = np.roll(at_work, 1) & ~at_work
    busy = at_work.copy()
    for minute in np.flatnonzero(is_back & NIGHT_ENDS):
        busy[(minute + np.arange(hours.sleep_hours * 60)) % len(busy)] = True
    free = ~busy.reshape(-1, DAY_MINUTES) & between(hours.from_hour * 60, hours.until_hour * 60)
    return [(*span, bool(is_back[span[0] * DAY_MINUTES + span[1]])) for span in spans(free)]


def free_times(routine: Routine, hours: ErrandHours) -> Iterator[FreeTime]:
    """In order of time. Each errand is run by one adult, so their times are not joined up."""
    times = (
        FreeTime(*span, adult.modes, number)
        for number, adult in enumerate(routine)
        if adult not in routine[:number]
        for span in _free_spans(adult.away, hours)
    )
    return iter(sorted(times))
