"""The basic actions that the rules are built from: begin, walk, wake, pay and record."""

import math
from heapq import heappush

from labkit.evening.definitions.events import Event, Kind, Reason, Rejection
from labkit.evening.definitions.geography import Place
from labkit.evening.definitions.supplies import Load
from labkit.evening.rules.ledger import (
    SHARED_FUNDS,
    UTILITIES,
    UTILITY_COMPANIES,
    Purpose,
    Transfer,
)
from labkit.evening.rules.state import (
    TURNS,
    WAIT,
    WALK,
    Activity,
    Evening,
    Household,
    Outlet,
    Person,
    Span,
)


def begin(evening: Evening, person: Person, activity: Activity, until: int | None) -> None:
    """End the current activity and start another. Without ``until``, it lasts until ``wake``."""
    now = evening.now
    person.minutes[person.activity] += now - person.since
    if evening.keeps_records and now > person.since:
        person.past.append(Span(person.activity, person.since, now, person.place))
    person.activity, person.since, person.until = activity, now, until
    if until is not None:
        heappush(evening.agenda, until * TURNS + person.turn)


def trip_minutes(evening: Evening, person: Person, start: Place, end: Place) -> int:
    """Return a trip's actual minutes. In a random run, the outside part differs from the plan."""
    minutes = person.trips[start][end]
    if evening.luck and (outside := start.outside_minutes + end.outside_minutes):
        draw = evening.luck.normal("trip", person.resident.id, start.name, end.name)
        stretch = math.expm1(draw * evening.scenario.luck.trip_spread)
        return max(1, minutes + round(outside * person.resident.pace * stretch))
    return minutes


def walk(evening: Evening, person: Person, place: Place, cause: int | None = None) -> None:
    start = person.place
    begin(evening, person, WALK, evening.now + trip_minutes(evening, person, start, place))
    person.came_from, person.place = start, place
    if evening.keeps_records:
        record(evening, person, Kind.SET_OFF, subject=place.name, until=person.until, cause=cause)


def wake(evening: Evening, person: Person) -> None:
    """End somebody's wait this minute, so that they decide again."""
    person.until = evening.now
    heappush(evening.agenda, evening.now * TURNS + person.turn)


def wake_household(evening: Evening, household: Household, *, cause: int | None) -> None:
    for member in household.members:
        if member.activity is WAIT and member.until != evening.now:
            member.prompt_event = cause
            wake(evening, member)


def review_queue(evening: Evening, outlet: Outlet, minute: int) -> None:
    """Schedule an outlet to serve its queue in that minute, after every resident has acted."""
    heappush(evening.agenda, minute * TURNS + outlet.turn)


def pay(
    evening: Evening,
    payer: str,
    payee: str,
    cents: int,
    purpose: Purpose,
    person: Person | None = None,
) -> None:
    """Transfer money. Balances always sum to zero, because outside accounts can go negative."""
    ledger = evening.ledger
    ledger.balances[payer] -= cents
    ledger.balances[payee] += cents
    ledger.paid_for[purpose] += cents
    if cents and evening.keeps_records:
        resident = person.resident.id if person else None
        ledger.transfers.append(Transfer(evening.now, payer, payee, cents, purpose, resident))


def supply_obstacle(evening: Evening, load: Load, takings_cents: int = 0) -> Reason | None:
    """Return why the utilities or the shared funds cannot cover this load, or None if they can."""
    if reason := evening.supplies.obstacle(load):
        return reason
    if load.charge_cents > takings_cents + evening.spare_funds_cents:
        return Reason.NO_SHARED_FUNDS
    return None


def use_supplies(evening: Evening, person: Person, load: Load) -> None:
    evening.supplies.take(load)
    pay(evening, SHARED_FUNDS, UTILITY_COMPANIES, load.charge_cents, UTILITIES, person)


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
) -> int | None:
    """Log an event. Its cause, unless given, is what woke the person, or their own last event."""
    if not evening.keeps_records:
        return None
    number, resident = len(evening.events), None
    if person:
        if cause is None:
            cause = person.last_event if person.prompt_event is None else person.prompt_event
        resident, person.last_event, person.prompt_event = person.resident.id, number, None
    evening.events.append(
        Event(number, evening.now, resident, kind, cause, subject, until, cents, reason, rejected)
    )
    return number
