"""Queues and purchases, at outside shops and local services alike."""

from labkit.evening.definitions.events import Kind, Reason
from labkit.evening.rules.acts import (
    begin,
    pay,
    record,
    review_queue,
    supply_obstacle,
    use_supplies,
    wake,
    wake_household,
    walk,
)
from labkit.evening.rules.ledger import FOOD
from labkit.evening.rules.options import is_staff_meal
from labkit.evening.rules.state import EAT, QUEUE, SHOP, Evening, Outlet, Person


def visit(evening: Evening, person: Person, outlet: Outlet) -> None:
    """Set off at once and queue, even before opening, however long the queue."""
    person.outlet = outlet
    if person.place is not outlet.place:
        walk(evening, person, outlet.place)
        return
    outlet.queue.append(person)
    person.tried.append(outlet)
    begin(evening, person, QUEUE, None)
    if evening.keeps_records:
        record(evening, person, Kind.QUEUED, subject=outlet.place.name)
    if outlet.serving < outlet.places and outlet.open <= evening.now:  # or a review is due anyway
        review_queue(evening, outlet, evening.now)


def admit(evening: Evening, outlet: Outlet) -> None:
    """Serve the queue in order of arrival while places are free."""
    if evening.now < outlet.open or (evening.now < outlet.close and _lacks_worker(evening, outlet)):
        return
    while outlet.queue and outlet.serving < outlet.places:
        person = outlet.queue.popleft()
        portions = 1 if outlet.serves_meals else len(person.household.members)
        if obstacle := find_obstacle(evening, person, outlet, portions):
            turn_away(evening, person, outlet, obstacle)
        else:
            reserve_and_serve(evening, person, outlet, portions)


def _lacks_worker(evening: Evening, outlet: Outlet) -> bool:
    """Would a visit that began now run into staffed hours before the worker is ready?"""
    if outlet.staffed_from is None or evening.now + outlet.visit_minutes <= outlet.staffed_from:
        return False
    ready_at = outlet.worker_ready_at
    return ready_at is None or ready_at > max(evening.now, outlet.staffed_from)


def find_obstacle(evening: Evening, person: Person, outlet: Outlet, portions: int) -> Reason | None:
    too_late = evening.now + outlet.visit_minutes > outlet.close
    if too_late and not is_staff_meal(person, outlet, evening.now):
        return Reason.UNSTAFFED if _lacks_worker(evening, outlet) else Reason.CLOSED
    cents = portions * outlet.price_cents
    if portions > outlet.stock:
        return Reason.SOLD_OUT
    if cents > evening.ledger.balances[person.household.account]:
        return Reason.NO_MONEY
    if outlet.needs is None:
        return None
    return supply_obstacle(evening, outlet.needs[portions], cents)


def turn_away(evening: Evening, person: Person, outlet: Outlet, reason: Reason) -> None:
    causes = {Reason.SOLD_OUT: outlet.sale_event, Reason.UNSTAFFED: outlet.vacancy_event}
    cause = causes.get(reason, evening.disconnections.get(reason))
    record(evening, person, Kind.TURNED_AWAY, cause=cause, subject=outlet.place.name, reason=reason)
    person.outlet = None
    wake(evening, person)


def reserve_and_serve(evening: Evening, person: Person, outlet: Outlet, portions: int) -> None:
    """Take stock, money, a place, inputs and room for outputs, all together."""
    household, cents = person.household, portions * outlet.price_cents
    outlet.stock -= portions
    outlet.serving += 1
    pay(evening, household.account, outlet.account, cents, FOOD, person)
    person.spent_cents += cents
    if outlet.needs is not None:
        evening.ledger.local_sales_cents += cents
        use_supplies(evening, person, outlet.needs[portions])

    is_meal = outlet.serves_meals
    if evening.keeps_records:
        kind = Kind.BOUGHT_MEAL if is_meal else Kind.BOUGHT_GROCERIES
        cause = outlet.vacancy_event if evening.now > person.since else None
        name = outlet.place.name
        outlet.sale_event = record(evening, person, kind, cause=cause, subject=name, cents=cents)
    activity = EAT if is_meal else SHOP
    begin(evening, person, activity, evening.now + outlet.visit_minutes)
    if is_meal:
        person.dined_out = True
        if person.is_shopper:
            wake_household(evening, household, cause=outlet.sale_event)
    else:
        person.carrying, household.portions = True, portions


def leave(evening: Evening, person: Person, outlet: Outlet) -> None:
    """Give up a place to whoever is next."""
    person.outlet = None
    outlet.serving -= 1
    outlet.vacancy_event = person.last_event
    if outlet.queue:
        review_queue(evening, outlet, evening.now)
