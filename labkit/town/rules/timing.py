"""When an errand can be run: the outlet must be open while one adult is free to go and return."""

from typing import NamedTuple

from labkit.town.rules.compiling import rule
from labkit.town.rules.draws import Purpose, draw
from labkit.town.rules.state import NONE, Household, Option, Week


class Chance(NamedTuple):
    """The first and last times to arrive. If there is no chance, ``adult`` is ``NONE``."""

    adult: int
    earliest: float
    latest: float
    closing: float


@rule
def first_chance(
    week: Week, household: Household, option: Option, weekday: int, late_minutes: float
) -> Chance:
    routine, hours = 7 * household.routine + weekday, 7 * option.outlet + weekday
    visit_minutes = week.outlets[option.outlet].visit_minutes
    for row in range(week.free_starts[routine], week.free_starts[routine + 1]):
        free = week.free_times[row]
        if not free.modes >> option.mode & 1:
            continue
        leaving = max(free.start + late_minutes * free.follows_work, household.now)
        for opening in range(week.open_starts[hours], week.open_starts[hours + 1]):
            open_time = week.open_times[opening]
            earliest = max(leaving + option.minutes, open_time.start)
            latest = min(free.end - option.minutes, open_time.end) - visit_minutes
            if earliest <= latest:
                return Chance(free.adult, earliest, latest, open_time.end)
    return Chance(NONE, 0.0, 0.0, 0.0)


@rule
def chance_today(week: Week, household: Household, option: Option) -> Chance:
    late_minutes = week.rules.late_work_minutes * draw(week, household, Purpose.END_OF_WORK)
    return first_chance(week, household, option, week.today.weekday, late_minutes)


@rule
def is_sure_within(week: Week, option: Option, days: int) -> bool:
    """Will it be possible on one of so many days after today?"""
    from_tomorrow = (option.sure_days | option.sure_days << 7) >> (week.today.weekday + 1)
    return from_tomorrow & ((1 << min(days, 7)) - 1) != 0
