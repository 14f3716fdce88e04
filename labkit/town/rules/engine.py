"""Play the days. Households meet only at outlets that have a queue or a limit."""

from heapq import heappop, heappush
from typing import Any

from labkit.town.compiling import entry, rule
from labkit.town.rules.choosing import TOP_UP_DAYS, plan_errand
from labkit.town.rules.dinner import dine_at_home
from labkit.town.rules.draws import Purpose, draw, lasting
from labkit.town.rules.events import record
from labkit.town.rules.money import find_first_price, find_low_price
from labkit.town.rules.options import add_options, add_rides, cost_of, form_habits
from labkit.town.rules.serving import open_for_the_day, visit
from labkit.town.rules.state import DAYS, NONE, WARM_UP_DAYS, Household, Kind, Week
from labkit.town.rules.time_windows import survey


@rule
def sort_options(week: Week, household: Household) -> None:
    """Groceries and then meals, each with the cheapest first, so that a search can stop early."""
    options, ranks, first = week.options, week.ranks, household.first_option
    count, household.first_meal = household.last_option - first, first
    for number in range(count):
        option = options[first + number]
        options[first + count + number] = option  # the table has room for a copy
        is_meal = week.outlets[option.outlet].serves_meals
        household.first_meal += not is_meal
        cents, at = option.least_cents, number
        least = household.first_meal - first if is_meal else 0
        while at > least and (
            ranks[at - 1].cents > cents or (not is_meal and at >= household.first_meal - first)
        ):
            ranks[at].cents, ranks[at].number = ranks[at - 1].cents, ranks[at - 1].number
            at -= 1
        ranks[at].cents, ranks[at].number = cents, number
    for at in range(count):
        options[first + at] = options[first + count + ranks[at].number]


@rule
def move_in(week: Week, household: Household, first_option: int) -> None:
    form_habits(week, household)
    household.first_option = household.last_option = first_option
    for is_added in range(2):
        table = week.added if is_added else week.known
        add_options(week, household, table, True, is_added == 1)
        add_rides(week, household, is_added == 1, False)
    sort_options(week, household)


@rule
def begin(week: Week, household: Household) -> None:
    """Part of the way from one payday to the next, with a first pantry that has been paid for.

    Whoever has money to spare has long had a reserve. It would take them months to save one.
    """
    rules, size = week.rules, household.size
    usual_cents = int(rules.supermarket_price_cents * household.appetite + 0.5)
    price_cents = find_first_price(week, household) or usual_cents
    cents = household.weekly_cents * household.payday // 7
    spare_cents = household.weekly_cents - 7 * size * price_cents
    if spare_cents >= 0:
        cents += spare_cents + rules.low_pantry_days * size * price_cents
    days = 1 + int(rules.pantry_days * lasting(household, Purpose.FIRST_PANTRY))
    household.pantry = min(days * size, cents // max(price_cents, 1))
    household.pantry_cents = household.pantry * price_cents
    # What is left over after buying whole portions comes round in a cycle of some weeks.
    # Random change starts a household anywhere in that cycle, so the measured week is a fair one.
    change_cents = price_cents * lasting(household, Purpose.SMALL_CHANGE)
    change_cents += rules.small_shop_price_cents * lasting(household, Purpose.MORE_CHANGE)
    household.money_cents = cents - household.pantry_cents + int(change_cents)
    household.errand, household.days_to_payday = NONE, household.payday + 1
    record(week, household, Kind.BEGAN, household.pantry, household.money_cents, 0.0)


@rule
def forget_the_warm_up(household: Household) -> None:
    household.missed_no_money = household.missed_nothing_open = 0
    household.missed_too_far = household.missed_turned_away = 0
    household.shopping_trips = household.meals_out = household.wasted_trips = 0
    household.food_cents = household.driving_cents = 0
    household.food_minutes = household.dislike_cents = 0.0


@rule
def wake(week: Week, household: Household) -> None:
    if week.today.day == 0:
        begin(week, household)
    elif week.today.day <= household.avoids_until:  # or nothing has changed
        find_low_price(week, household, True)
    if week.today.day == WARM_UP_DAYS:
        forget_the_warm_up(household)
    household.days_to_payday -= 1
    if household.days_to_payday == 0:
        household.days_to_payday = 7
        household.money_cents += household.weekly_cents
        record(week, household, Kind.PAID, 0, household.weekly_cents, 0.0)
    if week.today.weekday == 0:
        for row in range(household.first_option, household.last_option):
            week.options[row].taken = 0
    household.now, household.shopping_tries = 0.0, 0
    household.has_eaten = household.was_turned_away = household.is_done_shopping = False
    has_room = household.pantry <= (week.rules.pantry_days - 1) * household.size
    household.wants_top_up = (
        has_room and 7 * draw(week, household, Purpose.TOP_UP) < week.rules.top_ups_a_week
    )


@rule
def go_on(week: Week, household: Household) -> float:
    """Go on with the day. Return when it next meets others at an outlet, or else ``NONE``."""
    while plan_errand(week, household):
        outlet = week.outlets[week.options[household.errand].outlet]
        if outlet.is_shared:
            household.meets_others = True
            return household.now if outlet.is_booked else household.arrival
        visit(week, household)
    if household.wants_top_up:
        household.dislike_cents += week.rules.top_up_cents
    if not household.has_eaten:
        dine_at_home(week, household)
    return NONE


@rule
def dawn(week: Week, day: int, is_together: bool) -> None:
    week.today.day, week.today.weekday = day, day % 7
    week.today.calendar = week.rules.calendar * (1 + day // 7)
    for number in range(len(week.outlets) if is_together else 0):
        open_for_the_day(week, week.outlets[number])


@entry
def play(week: Week, rows: Any, is_together: bool) -> None:  # noqa: ANN401
    """Play these households together, or else each by itself until it would meet others.

    Most never do, and one household's days in a row need hardly any memory.
    """
    at_once = max(len(rows), 1) if is_together else 1
    arrivals = [(0.0, 0.0, 0)][:0]  # Numba needs to see what a list will hold
    for first in range(0, len(rows), at_once):
        options, purchases = 0, week.today.purchases
        for at in range(first, first + at_once):
            move_in(week, week.households[rows[at]], options)
            options = week.households[rows[at]].last_option
        if not is_together and week.households[rows[first]].meets_others:
            continue  # as is expected of it, so only its options had to be counted
        for day in range(DAYS):
            dawn(week, day, is_together)
            awake = first
            while awake < first + at_once or (arrivals and is_together):
                if awake < first + at_once:
                    household = week.households[rows[awake]]
                    wake(week, household)
                    awake += 1
                else:
                    household = week.households[heappop(arrivals)[2]]
                    visit(week, household)
                minute = go_on(week, household)
                if minute != NONE:
                    place_in_line = draw(week, household, Purpose.PLACE_IN_LINE)
                    heappush(arrivals, (minute, place_in_line, household.row + 0))
            if arrivals:
                arrivals.pop()
                week.today.purchases = purchases
                break


@rule
def could_matter(week: Week, household: Household, row: int) -> bool:
    """Could this option have made any difference to the weeks that the household has played?"""
    option = week.options[row]
    if week.outlets[option.outlet].is_aid and not household.was_in_need:
        return False
    if week.outlets[option.outlet].serves_meals:
        return option.least_cents <= household.meal_bar
    top_up_cents = cost_of(option, TOP_UP_DAYS * household.size)
    return (
        option.least_cents <= household.shopping_bar
        or top_up_cents <= household.top_up_bar
        or option.price_cents < household.low_price_cents
        or option.outlet == household.low_price_outlet
    )


@entry
def mark_reached(week: Week, is_reached: Any) -> None:  # noqa: ANN401
    """Mark the new and changed outlets that somebody could get to while they are open."""
    for number in range(len(week.households)):
        household = week.households[number]
        household.takes_aid = True
        add_options(week, household, week.added, False, True)
        add_rides(week, household, True, True)
        for row in range(household.last_option):
            option = week.options[row]
            if not is_reached[option.outlet]:
                survey(week, household, option)
                is_reached[option.outlet] = option.sure_days > 0


@entry
def mark_touched(week: Week, is_added: bool, is_touched: Any) -> None:  # noqa: ANN401
    """Mark the played households to which what is added, or what has changed, could matter."""
    table = week.added if is_added else week.known
    for number in range(len(week.households)):
        household = week.households[number]
        household.first_option = household.last_option = 0
        add_options(week, household, table, False, True)
        add_rides(week, household, is_added, True)
        for row in range(household.last_option):
            is_touched[number] |= could_matter(week, household, row)
