"""The small acts that every rule is made of: begin, walk, wake, pay, record."""

from heapq import heappush

from labkit.core.units import divide_up
from labkit.evening.events import Event, Kind, Reason, Rejection
from labkit.evening.ledger import SHARED_FUNDS, UTILITY_COMPANIES, Purpose, Transfer
from labkit.evening.state import Activity, Evening, Household, Outlet, Person, Place, Span, Turn
from labkit.evening.supplies import Load


def trip_minutes(evening: Evening, person: Person, start: Place, end: Place) -> int:
    """ceil((metres / speed + outside minutes) * pace), at least one, in exact arithmetic."""
    if start is end:
        return 0
    speed = evening.scenario.layout.metres_per_minute
    metres = start.routes[end.node].metres + start.stairs_metres + end.stairs_metres
    outside = start.outside_minutes + end.outside_minutes
    return max(1, divide_up((metres + outside * speed) * person.pace_thousandths, speed * 1000))


def arrival(evening: Evening, person: Person, place: Place) -> int:
    """When somebody who left now would be there."""
    return evening.now + trip_minutes(evening, person, person.place, place)


def begin(evening: Evening, person: Person, activity: Activity, until: int | None) -> None:
    """Start an activity the minute the last one ends. Without ``until`` it lasts until a wake."""
    if evening.now > person.since:
        person.past.append(Span(person.activity, person.since, evening.now, person.place))
    person.activity, person.since, person.until = activity, evening.now, until
    if until is not None:
        heappush(evening.agenda, (until, Turn.PERSON, person.rank))


def walk(evening: Evening, person: Person, place: Place, *, cause: int | None = None) -> None:
    until = arrival(evening, person, place)
    begin(evening, person, Activity.WALK, until)
    person.came_from, person.place = person.place, place
    record(evening, person, Kind.SET_OFF, subject=place.name, until=until, cause=cause)


def wake(evening: Evening, person: Person) -> None:
    """End somebody's wait this minute, so that they decide again."""
    person.until = evening.now
    heappush(evening.agenda, (evening.now, Turn.PERSON, person.rank))


def wake_household(evening: Evening, household: Household, *, cause: int | None) -> None:
    for member in household.members:
        if member.activity is Activity.WAIT and member.until != evening.now:
            member.prompt_event = cause
            wake(evening, member)


def review_queue(evening: Evening, outlet: Outlet, minute: int) -> None:
    """Have an outlet look at its queue, after everybody has moved in that minute."""
    heappush(evening.agenda, (minute, Turn.OUTLET, outlet.index))


def pay(
    evening: Evening,
    payer: str,
    payee: str,
    cents: int,
    purpose: Purpose,
    person: Person | None = None,
) -> None:
    resident = person.resident.id if person else None
    evening.ledger.post(Transfer(evening.now, payer, payee, cents, purpose, resident))


def supply_obstacle(evening: Evening, load: Load, *, takings_cents: int = 0) -> Reason | None:
    """What keeps an operation from having its inputs, room for its outputs and its bill paid."""
    if reason := evening.supplies.obstacle(load):
        return reason
    if evening.supplies.charge_cents(load) > evening.spare_funds_cents + takings_cents:
        return Reason.NO_SHARED_FUNDS
    return None


def use_supplies(evening: Evening, person: Person, load: Load) -> None:
    evening.supplies.take(load)
    charge = evening.supplies.charge_cents(load)
    pay(evening, SHARED_FUNDS, UTILITY_COMPANIES, charge, Purpose.UTILITIES, person)


def record(
    evening: Evening,
    person: Person | None,
    kind: Kind,
    *,
    cause: int | None = None,
    subject: str | None = None,
    until: int | None = None,
    cents: int | None = None,
    reason: Reason | None = None,
    rejected: tuple[Rejection, ...] = (),
) -> int:
    """Log an event. Its cause, unless given, is what woke the person, or their own last event."""
    number, resident = len(evening.events), None
    if person:
        if cause is None:
            cause = person.last_event if person.prompt_event is None else person.prompt_event
        resident, person.last_event, person.prompt_event = person.resident.id, number, None
    evening.events.append(
        Event(number, evening.now, resident, kind, cause, subject, until, cents, reason, rejected)
    )
    return number
