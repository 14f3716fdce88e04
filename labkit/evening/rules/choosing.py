"""What a resident does next."""

from labkit.evening.events import Kind, Reason, Rejection
from labkit.evening.rules.acts import arrival, begin, record, wake_household, walk
from labkit.evening.rules.cooking import dine_at_home, unpack_and_cook
from labkit.evening.rules.options import Option, find_options
from labkit.evening.rules.serving import visit
from labkit.evening.rules.shifts import NEVER, drop_missed_shift, must_leave_at, report_for_shift
from labkit.evening.service import Offer
from labkit.evening.state import Activity, Dinner, Evening, Person

NOTHING = ""


def carry_on(evening: Evening, person: Person) -> None:
    """Finish the errand in hand; else see to dinner; else pass the time."""
    drop_missed_shift(evening, person)
    if person.outlet:
        visit(evening, person, person.outlet)
    elif person.carrying and person.place is not person.household.home:
        walk(evening, person, person.household.home)
    elif person.carrying:
        unpack_and_cook(evening, person)
    elif person.fed_at is None and (option := choose_dinner(evening, person)):
        if option.outlet:
            visit(evening, person, option.outlet)
        else:
            dine_at_home(evening, person)
    else:
        pass_time(evening, person)


def choose_dinner(evening: Evening, person: Person) -> Option | None:
    """Pick the option that would finish dinner soonest."""
    household = person.household
    was_fetching = household.fetcher is person
    if was_fetching:  # turned away empty-handed
        household.dinner, household.fetcher = Dinner.NONE, None

    options = find_options(evening, person)
    feasible = (option for option in options if option.obstacle is None)
    best = min(feasible, key=lambda option: option.dinner_by or NEVER, default=None)
    fetching = best and best.outlet and best.outlet.offer is Offer.GROCERIES
    if fetching and not person.is_shopper and not was_fetching:
        shopper = next(member for member in household.members if member.is_shopper)
        record(evening, person, Kind.TOOK_OVER, cause=shopper.last_event)
    _record_choice(evening, person, best, options)

    if best and best.dinner_by and fetching:
        household.dinner, household.fetcher = Dinner.BEING_FETCHED, person
        household.ready_at = best.dinner_by - evening.scenario.cooking.eat_minutes
        household.dinner_event = person.last_event
    elif was_fetching:
        wake_household(evening, household, cause=person.last_event)
    return best


def _record_choice(
    evening: Evening, person: Person, best: Option | None, options: list[Option]
) -> None:
    """Log a change of mind, with every option that was passed over and why."""
    choice = best.name if best else NOTHING
    if choice == person.choice and (best or person.prompt_event is None):
        return
    person.choice = choice
    rejected = tuple(
        Rejection(option.name, option.obstacle or Reason.SLOWER, option.dinner_by)
        for option in options
        if option is not best
    )
    if best is None:
        record(evening, person, Kind.NO_OPTION, rejected=rejected)
    else:
        cause = None if best.outlet else person.household.dinner_event
        until = best.dinner_by
        record(
            evening, person, Kind.CHOSE, cause=cause, subject=choice, until=until, rejected=rejected
        )


def pass_time(evening: Evening, person: Person) -> None:
    """Diners go to the courtyard while it lasts, others go home, and staff leave in time."""
    gathering, fed = evening.scenario.courtyard, person.fed_at is not None
    joins = fed and arrival(evening, person, evening.courtyard) < gathering.close
    place = evening.courtyard if joins else person.household.home
    leave_at = must_leave_at(evening, person, place)

    if person.shift and arrival(evening, person, place) >= leave_at:
        report_for_shift(evening, person, person.shift)
    elif person.place is not place:
        walk(evening, person, place)
    elif joins:
        begin(evening, person, Activity.COURTYARD, min(leave_at, gathering.close))
        record(evening, person, Kind.JOINED_COURTYARD, until=person.until)
    else:
        activity = Activity.REST if fed else Activity.WAIT
        begin(evening, person, activity, leave_at if person.shift else None)
