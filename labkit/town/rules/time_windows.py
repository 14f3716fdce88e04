"""When an errand can be run: the outlet must be open while one adult is free to go and return."""

import math
from typing import NamedTuple

from labkit.town.compiling import rule, subroutine
from labkit.town.rules.draws import Purpose, draw
from labkit.town.rules.riding import round_trip
from labkit.town.rules.state import NONE, UNLIMITED, Household, Option, Table, Week
from labkit.town.travel.networks import Mode


class Chance(NamedTuple):
    """The first and last times to arrive. If there is no chance, ``adult`` is ``NONE``."""

    adult: int
    earliest: float
    latest: float
    closing: float
    minutes: float  # each way
    sets_out: float  # these two are of a trip by bus
    journey: int


class Day(NamedTuple):
    weekday: int
    calendar: int  # where its week begins in ``open_starts``
    now: float
    late_minutes: float  # by which work ends late


@rule
def spans_of(starts: Table[int], owner: int, weekday: int) -> range:
    return range(starts[7 * owner + weekday], starts[7 * owner + weekday + 1])


@subroutine
def best_ride(week: Week, household: Household, option: Option, day: Day) -> Chance:
    """Of the round trips by bus, the one that takes the least time."""
    best, outlet = Chance(NONE, 0.0, 0.0, 0.0, math.inf, 0.0, NONE), week.outlets[option.outlet]
    for adult in range(household.last_adult - household.first_adult):
        if not option.adults >> adult & 1:
            continue
        schedule = week.adults[household.first_adult + adult].schedule
        for row in spans_of(week.free_starts, schedule, day.weekday):
            free = week.free_times[row]
            leaving = max(free.start + day.late_minutes * free.follows_work, day.now)
            for opening in spans_of(week.open_starts, option.outlet, day.calendar + day.weekday):
                hours = week.open_times[opening]
                trip = round_trip(week, option, day.weekday, leaving, free.end, hours)
                minutes, at = (trip.minutes - outlet.visit_minutes) / 2, trip.arrival
                if minutes < best.minutes and minutes <= outlet.reach_minutes:
                    best = Chance(
                        adult, at, at, trip.last_moment, minutes, trip.sets_out, trip.journey
                    )
    return best


@rule
def first_chance(week: Week, household: Household, option: Option, day: Day) -> Chance:
    if option.connection != NONE:
        return best_ride(week, household, option, day)
    best = Chance(NONE, math.inf, 0.0, 0.0, option.minutes, 0.0, NONE)
    if option.mode == Mode.LIFT and not household.lift_days >> day.weekday & 1:
        return best
    visit_minutes = week.outlets[option.outlet].visit_minutes
    for adult in range(household.last_adult - household.first_adult):
        if not option.adults >> adult & 1:
            continue
        schedule = week.adults[household.first_adult + adult].schedule
        for row in spans_of(week.free_starts, schedule, day.weekday):
            free = week.free_times[row]
            leaving = max(free.start + day.late_minutes * free.follows_work, day.now)
            for opening in spans_of(week.open_starts, option.outlet, day.calendar + day.weekday):
                open_time = week.open_times[opening]
                earliest = max(leaving + option.minutes, open_time.start)
                latest = min(free.end - option.minutes, open_time.end) - visit_minutes
                if earliest <= latest and earliest < best.earliest:
                    best = Chance(adult, earliest, latest, open_time.end, option.minutes, 0.0, NONE)
    return best


@rule
def chance_today(week: Week, household: Household, option: Option) -> Chance:
    late_minutes = week.rules.late_work_minutes * draw(week, household, Purpose.END_OF_WORK)
    today = Day(week.today.weekday, week.today.calendar, household.now, late_minutes)
    return first_chance(week, household, option, today)


@subroutine
def find_sure_days(week: Week, household: Household, option: Option) -> None:
    outlet, option.sure_days, days, minutes = week.outlets[option.outlet], 0, 0, 0.0
    for weekday in range(7):
        day = Day(weekday, 0, 0.0, week.rules.late_work_minutes)
        chance = first_chance(week, household, option, day)
        if chance.adult != NONE:
            minutes += chance.minutes
            option.sure_days |= 1 << weekday
            days += 1
    option.usual_minutes = minutes / max(days, 1)
    needed = min(7 * household.size, household.weekly_cents // max(option.price_cents, 1))
    is_shop = not (outlet.serves_meals or outlet.is_aid) and outlet.weekly_limit == UNLIMITED
    option.is_reliable = is_shop and days * option.carry >= max(needed, 1)


@rule
def survey(week: Week, household: Household, option: Option) -> None:
    """Find, once, the days on which an option is sure, and whether it could feed the household."""
    if option.sure_days == NONE:
        find_sure_days(week, household, option)


@rule
def is_sure_within(week: Week, option: Option, days: int) -> bool:
    """Will it be possible on one of so many days after today?"""
    from_tomorrow = (option.sure_days | option.sure_days << 7) >> (week.today.weekday + 1)
    return from_tomorrow & ((1 << min(days, 7)) - 1) != 0
