"""What a resident does next."""

from labkit.evening.definitions.events import Kind, Reason, Rejection
from labkit.evening.definitions.geography import HOME
from labkit.evening.definitions.hours import END
from labkit.evening.rules.acts import begin, record, trip_minutes, wake_household, walk
from labkit.evening.rules.cooking import dine_at_home, unpack_and_cook
from labkit.evening.rules.options import Option, find_options
from labkit.evening.rules.serving import visit
from labkit.evening.rules.shifts import drop_missed_shift, must_leave_at, report_for_shift
from labkit.evening.rules.state import (
    BEING_FETCHED,
    COURTYARD,
    NO_DINNER,
    REST,
    WAIT,
    WALK,
    Evening,
    Outlet,
    Person,
)

NOTHING = ""
NEVER = 10**9


def carry_on(evening: Evening, person: Person) -> None:
    """Continue the current errand. If there is none, get dinner, or else pass the time."""
    if person.shift:
        drop_missed_shift(evening, person, person.shift)
    if person.outlet:
        visit(evening, person, person.outlet)
    elif person.carrying:
        unpack_and_cook(evening, person)
    elif person.fed_at is None and (option := choose_dinner(evening, person)):
        if outlet := option[1]:
            visit(evening, person, outlet)
        else:
            dine_at_home(evening, person)
    elif person.fed_at is None or person.shift or evening.keeps_records:
        pass_time(evening, person)
    else:
        wind_down(evening, person)


def choose_dinner(evening: Evening, person: Person) -> Option | None:
    """Pick the option that would finish dinner soonest."""
    household = person.household
    was_fetching = household.fetcher is person
    if was_fetching:  # turned away empty-handed
        household.dinner, household.fetcher = NO_DINNER, None

    options, best, soonest = find_options(evening, person), None, NEVER
    for option in options:
        dinner_by, _, obstacle = option
        if dinner_by and dinner_by < soonest and not obstacle:
            best, soonest = option, dinner_by
    fetches = best and best[1] and not best[1].serves_meals
    if evening.keeps_records:
        if fetches and not person.is_shopper and not was_fetching:
            record(evening, person, Kind.TOOK_OVER, cause=household.shopper.last_event)
        _record_choice(evening, person, best, options)

    if fetches:
        household.dinner, household.fetcher = BEING_FETCHED, person
        household.ready_at = soonest - evening.eat_minutes
        household.dinner_event = person.last_event
    elif was_fetching:
        wake_household(evening, household, cause=person.last_event)
    return best


def _name(option: Option) -> str:
    return option[1].place.name if option[1] else HOME


def _record_choice(
    evening: Evening, person: Person, best: Option | None, options: list[Option]
) -> None:
    """Log the choice if it has changed, with every rejected option and the reason for it."""
    choice = _name(best) if best else NOTHING
    if choice == person.choice and (best or person.prompt_event is None):
        return
    person.choice = choice
    rejected = tuple(
        Rejection(_name(option), option[2] or Reason.SLOWER, option[0])
        for option in options
        if option is not best
    )
    if best is None:
        cause = person.shift.built_event if person.shift else None
        record(evening, person, Kind.NO_OPTION, cause=cause, rejected=rejected)
        return
    dinner_by, outlet, _ = best
    if outlet is None:
        cause = person.household.dinner_event
    else:  # if the first choice is something newly built, its building is the cause
        cause = None if person.tried else _what_is_new(evening, person, outlet)
    record(
        evening, person, Kind.CHOSE, cause=cause, subject=choice, until=dinner_by, rejected=rejected
    )


def _what_is_new(evening: Evening, person: Person, outlet: Outlet) -> int | None:
    """Return the event that built the service, the later hours (if needed) or the footpath."""
    over_at = evening.now + person.trips[person.place][outlet.place] + outlet.visit_minutes
    is_as_usual = outlet.room is None and over_at <= (outlet.staffed_from or outlet.close)
    return outlet.footpath_event if is_as_usual else outlet.built_event


def pass_time(evening: Evening, person: Person) -> None:
    """Send fed residents to the courtyard while it is open, the rest home, and staff to work."""
    now, here, place, until = evening.now, person.place, person.household.home, None
    if person.fed_at and now + person.trips[here][evening.courtyard] < evening.gathering_ends:
        place, until = evening.courtyard, evening.gathering_ends
    if person.shift:
        leave_at = must_leave_at(person, person.shift, place)
        if now + person.trips[here][place] >= leave_at:
            report_for_shift(evening, person, person.shift)
            return
        until = min(leave_at, until or NEVER)

    if here is not place:
        walk(evening, person, place)
    elif place is evening.courtyard:
        begin(evening, person, COURTYARD, until)
        if evening.keeps_records:
            record(evening, person, Kind.JOINED_COURTYARD, until=until)
    else:
        begin(evening, person, REST if person.fed_at else WAIT, until)


def wind_down(evening: Evening, person: Person) -> None:
    """Skip ahead: add up the rest of the evening that ``pass_time`` would play step by step."""
    now, here, ends, walked = evening.now, person.place, evening.gathering_ends, 0
    begin(evening, person, REST, None)
    if now + person.trips[here][evening.courtyard] < ends:
        walked, here = trip_minutes(evening, person, here, evening.courtyard), evening.courtyard
        now += walked
        if now < ends:
            person.courtyard_minutes += evening.minutes_of_gathering(now, ends)
            now = ends
    home = trip_minutes(evening, person, here, person.household.home)
    person.minutes[WALK] += walked + (home if now + home < END else END - now)
