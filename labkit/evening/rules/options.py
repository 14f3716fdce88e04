"""Ways to get dinner, judged from opening hours and trip times and nothing else."""

from labkit.evening.definitions.events import Reason
from labkit.evening.definitions.geography import Place
from labkit.evening.definitions.hours import END, START
from labkit.evening.rules.shifts import must_leave_at
from labkit.evening.rules.state import BLOCKED, NO_DINNER, UNCOOKED, WORK, Evening, Outlet, Person

# An option is (when dinner would end, the outlet or None for home, any reason that rules it out).
Option = tuple[int | None, Outlet | None, Reason | None]

_AWAITING_SHOPPER: Option = (None, None, Reason.AWAITING_SHOPPER)


def find_options(evening: Evening, person: Person) -> list[Option]:
    """Everything a hungry resident considers. On a tie, the earlier one in the list wins."""
    meals = _from_outlets(evening, person, evening.meals) if evening.meals else []
    if person.household.dinner is not NO_DINNER:
        return [_at_home(evening, person), *meals]
    can_dine_out = bool(meals) and _any_open(meals)
    stands_in = can_dine_out and _must_stand_in(evening, person)
    if person.is_shopper or stands_in:
        groceries = _from_outlets(evening, person, evening.groceries)
        if can_dine_out and _any_open(groceries) and _would_strand_someone(evening, person):
            meals = [(by, meal, why or Reason.HOUSEMATE_STRANDED) for by, meal, why in meals]
            return meals + groceries
        return meals if stands_in else meals + groceries
    if can_dine_out or (person.shift and person.shift.serves_meals):
        return meals
    if _shopper_is_out(evening, person.household.shopper):
        return meals + _from_outlets(evening, person, evening.groceries)
    return [_AWAITING_SHOPPER, *meals]


def _any_open(options: list[Option]) -> bool:
    for _, _, obstacle in options:  # noqa: SIM110 (three times as fast as any())
        if obstacle is None:
            return True
    return False


def _at_home(evening: Evening, person: Person) -> Option:
    household = person.household
    if household.dinner is BLOCKED:
        return None, None, household.blocked_by
    ready = evening.now + person.trips[person.place][household.home]
    if household.dinner is UNCOOKED:
        ready += evening.cook_minutes
    elif ready < household.ready_at:
        ready = household.ready_at
    dinner_by = ready + evening.eat_minutes
    clashes = person.shift and dinner_by > must_leave_at(person, person.shift, household.home)
    return dinner_by, None, Reason.SHIFT if clashes else None


def _from_outlets(evening: Evening, person: Person, outlets: list[Outlet]) -> list[Option]:
    options: list[Option] = []
    for outlet in outlets:
        if outlet in person.tried:
            options.append((None, outlet, Reason.ALREADY_TRIED))
        elif dinner_by := _dinner_by(evening, person, outlet, person.place, evening.now):
            table = outlet.place if outlet.serves_meals else person.household.home
            clashes = person.shift and dinner_by > must_leave_at(person, person.shift, table)
            options.append((dinner_by, outlet, Reason.SHIFT if clashes else None))
        else:
            options.append((None, outlet, Reason.CLOSED))
    return options


def _dinner_by(
    evening: Evening, person: Person, outlet: Outlet, start: Place, leaving: int
) -> int | None:
    """When dinner would be over if there were no queue. A visit must end by closing time."""
    there = leaving + person.trips[start][outlet.place]
    served = (there if there > outlet.open else outlet.open) + outlet.visit_minutes
    if served > outlet.close and not is_staff_meal(person, outlet, there):
        return None
    if outlet.serves_meals:
        return served
    home = served + person.trips[outlet.place][person.household.home]
    return home + evening.cook_minutes + evening.eat_minutes


def is_staff_meal(person: Person, outlet: Outlet, minute: int) -> bool:
    """A meal service's worker may still eat there as their shift ends."""
    worked = outlet.worker is person and outlet.worker_ready_at is not None
    return worked and outlet.serves_meals and minute == outlet.close


def _when_free(evening: Evening, person: Person) -> tuple[Place, int]:
    """Return where and when a person becomes free, after their work and any later shift."""
    if person.post and person.post.close > (person.work_end or START):
        return person.post.place, person.post.close
    if person.work_end is None:
        return person.household.home, START
    return evening.gate, person.work_end


def _would_strand_someone(evening: Evening, shopper: Person) -> bool:
    """Is there a housemate who could reach no meal service in its hours?"""
    for mate in shopper.household.members:
        if mate is not shopper and mate.fed_at is None and not mate.dined_out:
            place, minute = _when_free(evening, mate)
            for meal in evening.meals:
                if meal.place is place or _dinner_by(evening, mate, meal, place, minute):
                    break
            else:
                return True
    return False


def _must_stand_in(evening: Evening, person: Person) -> bool:
    """Would the shopping fall to this housemate?"""
    return not person.is_shopper and _shopper_is_out(evening, person.household.shopper)


def _shopper_is_out(evening: Evening, shopper: Person) -> bool:
    """Has the shopper dined out, or will work keep them too late to finish dinner by 22:00?"""
    if shopper.dined_out:
        return True
    if shopper.activity is not WORK and shopper.shift is None:
        return False
    place, minute = _when_free(evening, shopper)
    for shop in evening.groceries:
        dinner_by = _dinner_by(evening, shopper, shop, place, minute)
        if dinner_by and dinner_by <= END:
            return False
    return True
