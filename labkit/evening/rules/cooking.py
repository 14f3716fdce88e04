"""Dinner at home, and the waste collection that can unblock it."""

from labkit.evening.definitions.events import Kind, Reason
from labkit.evening.definitions.geography import HOME
from labkit.evening.rules.acts import (
    begin,
    pay,
    record,
    supply_obstacle,
    use_supplies,
    wake,
    wake_household,
    walk,
)
from labkit.evening.rules.ledger import SHARED_FUNDS, WASTE_CONTRACTOR, Purpose
from labkit.evening.rules.shifts import must_leave_at
from labkit.evening.rules.state import (
    BLOCKED,
    COOK,
    COOKING,
    EAT,
    READY,
    UNCOOKED,
    WAIT,
    Evening,
    Person,
)


def unpack_and_cook(evening: Evening, person: Person) -> None:
    """Whoever brings the groceries cooks them, unless a shift calls them away first."""
    household = person.household
    if person.place is not household.home:
        walk(evening, person, household.home)
        return
    person.carrying, person.choice = False, HOME
    household.dinner, household.fetcher = UNCOOKED, None
    done = evening.now + evening.cook_minutes
    if not person.shift or done <= must_leave_at(person, person.shift, household.home):
        cook(evening, person)
    else:
        _think_again(evening, person)


def dine_at_home(evening: Evening, person: Person) -> None:
    """Go home, then eat, cook or wait, as the household's dinner allows."""
    household = person.household
    if person.place is not household.home:
        walk(evening, person, household.home)
    elif household.dinner is READY:
        household.portions -= 1
        begin(evening, person, EAT, evening.now + evening.eat_minutes)
        if evening.keeps_records:
            record(
                evening, person, Kind.BEGAN_EATING, cause=household.dinner_event, until=person.until
            )
    elif household.dinner is UNCOOKED:
        cook(evening, person)
    else:
        leave_at = must_leave_at(person, person.shift, household.home) if person.shift else None
        begin(evening, person, WAIT, leave_at)


def cook(evening: Evening, person: Person) -> None:
    household = person.household
    load = evening.cooking_needs[household.portions]
    if reason := supply_obstacle(evening, load):
        household.dinner, household.blocked_by = BLOCKED, reason
        cause = evening.disconnections.get(reason)
        record(evening, person, Kind.COULD_NOT_COOK, cause=cause, reason=reason)
        _think_again(evening, person)
        return
    use_supplies(evening, person, load)
    household.dinner = COOKING
    household.ready_at = evening.now + evening.cook_minutes
    begin(evening, person, COOK, household.ready_at)
    household.dinner_event = record(evening, person, Kind.BEGAN_COOKING, until=household.ready_at)


def _think_again(evening: Evening, person: Person) -> None:
    """Make the household choose again, because dinner at home is not going as planned."""
    person.household.dinner_event = person.last_event
    begin(evening, person, WAIT, None)
    wake(evening, person)
    wake_household(evening, person.household, cause=person.last_event)


def dish_up(evening: Evening, person: Person) -> None:
    household = person.household
    household.dinner = READY
    household.dinner_event = record(evening, person, Kind.COOKED)
    wake_household(evening, household, cause=household.dinner_event)


def collect_waste(evening: Evening) -> None:
    """Empty the bins if the fee can be paid. Households blocked by full bins may then cook."""
    fee_cents = evening.scenario.collection.fee_cents
    if fee_cents > evening.spare_funds_cents:
        record(evening, None, Kind.NOT_COLLECTED, reason=Reason.NO_SHARED_FUNDS)
        return
    pay(evening, SHARED_FUNDS, WASTE_CONTRACTOR, fee_cents, Purpose.COLLECTION)
    evening.supplies.collected_g = evening.supplies.waste_g
    collected = record(evening, None, Kind.COLLECTED, cents=fee_cents)
    for household in evening.households:
        if household.blocked_by is Reason.BINS_FULL:
            household.dinner, household.blocked_by = UNCOOKED, None
            household.dinner_event = collected
            wake_household(evening, household, cause=collected)
