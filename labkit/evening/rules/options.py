"""Ways to get dinner, judged from opening hours and trip times and nothing else."""

from dataclasses import dataclass

from labkit.evening.events import Reason
from labkit.evening.hours import END, START
from labkit.evening.rules.acts import arrival, trip_minutes
from labkit.evening.rules.shifts import must_leave_at
from labkit.evening.service import Offer
from labkit.evening.state import HOME, Activity, Dinner, Evening, Outlet, Person, Place


@dataclass(slots=True)
class Option:
    """Dinner from an outlet, or at home if there is none. One with an obstacle cannot be taken."""

    outlet: Outlet | None
    dinner_by: int | None
    obstacle: Reason | None = None

    @property
    def name(self) -> str:
        return self.outlet.place.name if self.outlet else HOME


def find_options(evening: Evening, person: Person) -> list[Option]:
    """Everything a hungry resident considers. On a tie, the earlier one in the list wins."""
    meals = _from_outlets(evening, person, Offer.MEAL)
    if person.household.dinner is not Dinner.NONE:
        return [_at_home(evening, person), *meals]
    if person.is_shopper:
        groceries = _from_outlets(evening, person, Offer.GROCERIES)
        if _any_open(meals) and _any_open(groceries) and _would_strand_someone(evening, person):
            for meal in meals:
                meal.obstacle = meal.obstacle or Reason.HOUSEMATE_STRANDED
        return meals + groceries
    if _any_open(meals) or (person.shift and person.shift.offer is Offer.MEAL):
        return meals
    if _shopper_is_out(evening, person):
        return meals + _from_outlets(evening, person, Offer.GROCERIES)
    return [Option(None, None, Reason.AWAITING_SHOPPER), *meals]


def _any_open(options: list[Option]) -> bool:
    return any(option.obstacle is None for option in options)


def _at_home(evening: Evening, person: Person) -> Option:
    household, cooking = person.household, evening.scenario.cooking
    if household.dinner is Dinner.BLOCKED:
        return Option(None, None, household.blocked_by)
    there = arrival(evening, person, household.home)
    if household.dinner is Dinner.UNCOOKED:
        dinner_by = there + cooking.cook_minutes + cooking.eat_minutes
    else:
        dinner_by = max(there, household.ready_at) + cooking.eat_minutes
    clashes = dinner_by > must_leave_at(evening, person, household.home)
    return Option(None, dinner_by, Reason.SHIFT if clashes else None)


def _from_outlets(evening: Evening, person: Person, offer: Offer) -> list[Option]:
    return [_from_outlet(evening, person, each) for each in evening.outlets if each.offer is offer]


def _from_outlet(evening: Evening, person: Person, outlet: Outlet) -> Option:
    if outlet in person.tried:
        return Option(outlet, None, Reason.ALREADY_TRIED)
    dinner_by = _dinner_by(evening, person, outlet, person.place, evening.now)
    if dinner_by is None:
        return Option(outlet, None, Reason.CLOSED)
    table = outlet.place if outlet.offer is Offer.MEAL else person.household.home
    clashes = dinner_by > must_leave_at(evening, person, table)
    return Option(outlet, dinner_by, Reason.SHIFT if clashes else None)


def _dinner_by(
    evening: Evening, person: Person, outlet: Outlet, start: Place, leaving: int
) -> int | None:
    """When dinner would be over if there were no queue. A visit must end by closing time."""
    there = leaving + trip_minutes(evening, person, start, outlet.place)
    served = max(there, outlet.open) + outlet.visit_minutes
    if served > outlet.close and not is_staff_meal(person, outlet, there):
        return None
    if outlet.offer is Offer.MEAL:
        return served
    cooking = evening.scenario.cooking
    home = served + trip_minutes(evening, person, outlet.place, person.household.home)
    return home + cooking.cook_minutes + cooking.eat_minutes


def is_staff_meal(person: Person, outlet: Outlet, minute: int) -> bool:
    """A meal service's worker may still eat there as their shift ends."""
    worked = outlet.worker is person and outlet.worker_ready_at is not None
    return worked and outlet.offer is Offer.MEAL and minute == outlet.close


def _when_free(evening: Evening, person: Person) -> tuple[Place, int]:
    """Where and when somebody's work, and any shift after it, lets them go."""
    work_end = person.resident.work_end
    post = next((each for each in evening.outlets if each.worker is person), None)
    if post and post.close > (work_end or START):
        return post.place, post.close
    if work_end is None:
        return person.household.home, START
    return evening.gate, max(START, work_end)


def _would_strand_someone(evening: Evening, shopper: Person) -> bool:
    """Is there a housemate who could reach no meal service in its hours?"""
    meals = [outlet for outlet in evening.outlets if outlet.offer is Offer.MEAL]
    for mate in shopper.household.members:
        if mate is not shopper and mate.fed_at is None and not mate.dined_out:
            place, minute = _when_free(evening, mate)
            if not any(
                meal.place is place or _dinner_by(evening, mate, meal, place, minute)
                for meal in meals
            ):
                return True
    return False


def _shopper_is_out(evening: Evening, person: Person) -> bool:
    """Has the shopper dined out, or are they kept until too late to have dinner made by 22:00?"""
    shopper = next(member for member in person.household.members if member.is_shopper)
    if shopper.dined_out:
        return True
    if shopper.activity is not Activity.WORK and shopper.shift is None:
        return False
    place, minute = _when_free(evening, shopper)
    shops = (outlet for outlet in evening.outlets if outlet.offer is Offer.GROCERIES)
    dinners = (_dinner_by(evening, shopper, shop, place, minute) for shop in shops)
    return not any(dinner_by and dinner_by <= END for dinner_by in dinners)
