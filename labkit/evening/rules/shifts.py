"""Paid shifts: getting there in time, and being paid."""

from labkit.evening.budget import pay_cents, shift_start
from labkit.evening.events import Kind
from labkit.evening.hours import END
from labkit.evening.ledger import SHARED_FUNDS, Purpose
from labkit.evening.rules.acts import arrival, begin, pay, record, review_queue, trip_minutes, walk
from labkit.evening.state import Activity, Evening, Outlet, Person, Place

NEVER = 10 * END


def starts_at(evening: Evening, post: Outlet) -> int:
    return shift_start(evening.scenario.wages, post.staffed_from or post.open)


def full_wages_cents(evening: Evening, post: Outlet) -> int:
    return pay_cents(evening.scenario.wages, post.close - starts_at(evening, post))


def must_leave_at(evening: Evening, person: Person, place: Place) -> int:
    """The last minute at which somebody can leave a place and be on time for their shift."""
    if person.shift is None:
        return NEVER
    trip = trip_minutes(evening, person, place, person.shift.place)
    return starts_at(evening, person.shift) - trip


def report_for_shift(evening: Evening, person: Person, post: Outlet) -> None:
    """Walk to the post and start. A late worker is paid from arrival, and prepares from then."""
    if person.place is not post.place:
        walk(evening, person, post.place, cause=post.built_event)
    elif evening.now < starts_at(evening, post):
        begin(evening, person, Activity.WAIT, starts_at(evening, post))
    else:
        begin(evening, person, Activity.SHIFT, post.close)
        post.worker_ready_at = evening.now + evening.scenario.wages.preparation_minutes
        post.vacancy_event = record(
            evening, person, Kind.BEGAN_SHIFT, subject=post.place.name, until=post.close
        )
        review_queue(evening, post, evening.now)
        review_queue(evening, post, post.worker_ready_at)


def drop_missed_shift(evening: Evening, person: Person) -> None:
    """Nobody sets off for a shift that will be over when they arrive."""
    post = person.shift
    if post and arrival(evening, person, post.place) >= post.close:
        _release(evening, person, post)
        post.vacancy_event = record(evening, person, Kind.MISSED_SHIFT, subject=post.place.name)


def end_shift(evening: Evening, person: Person, post: Outlet) -> None:
    cents = pay_cents(evening.scenario.wages, evening.now - person.since)
    _release(evening, person, post)
    pay(evening, SHARED_FUNDS, person.household.account, cents, Purpose.SHIFT_WAGES, person)
    record(evening, person, Kind.ENDED_SHIFT, subject=post.place.name, cents=cents)


def _release(evening: Evening, person: Person, post: Outlet) -> None:
    evening.promised_wages_cents -= full_wages_cents(evening, post)
    person.shift = None
