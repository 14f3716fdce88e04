"""Play the days. Households meet only at outlets that have a queue or a limit."""

from heapq import heappop, heappush

from labkit.town.rules.choosing import plan_errand
from labkit.town.rules.compiling import entry, rule
from labkit.town.rules.dinner import dine_at_home
from labkit.town.rules.draws import Purpose, draw
from labkit.town.rules.events import record
from labkit.town.rules.money import days_to_payday, find_low_price
from labkit.town.rules.serving import open_for_the_day, visit
from labkit.town.rules.state import NONE, UNLIMITED, Household, Kind, Option, Week
from labkit.town.rules.timing import first_chance


@rule
def survey(week: Week, household: Household, option: Option) -> None:
    """Find the days on which an option is sure, and whether it could feed the household."""
    outlet, days = week.outlets[option.outlet], 0
    for weekday in range(7):
        if (
            first_chance(week, household, option, weekday, week.rules.late_work_minutes).adult
            != NONE
        ):
            option.sure_days |= 1 << weekday
            days += 1
    needed = min(7 * household.size, household.weekly_cents // max(outlet.price_cents, 1))
    is_shop = not outlet.serves_meals and outlet.weekly_limit == UNLIMITED
    option.is_reliable = is_shop and days * option.carry >= max(needed, 1)


@entry
def survey_options(week: Week) -> None:
    """No luck is involved, so this is done once for all runs."""
    for number in range(len(week.households)):
        household = week.households[number]
        for row in range(household.first_option, household.last_option):
            survey(week, household, week.options[row])


@rule
def begin(week: Week, household: Household) -> None:
    """Part of the way from one payday to the next, with a first pantry that has been paid for."""
    rules, size = week.rules, household.size
    spread = rules.hour_value_spread * (2 * draw(week, household, Purpose.VALUE_OF_TIME) - 1)
    household.minute_cents = rules.hour_value_cents / 60 * (1 + spread)
    household.payday = int(7 * draw(week, household, Purpose.PAYDAY))
    price_cents = rules.supermarket_price_cents
    saved_cents = max(household.weekly_cents - 7 * size * price_cents, 0)
    cents = saved_cents + household.weekly_cents * household.payday // 7
    days = 1 + int(rules.pantry_days * draw(week, household, Purpose.FIRST_PANTRY))
    household.pantry = min(days * size, cents // max(price_cents, 1))
    household.pantry_cents = household.pantry * price_cents
    # What is left over after buying whole portions comes round in a cycle of some weeks.
    # Random change starts a household anywhere in that cycle, so the measured week is a fair one.
    change_cents = price_cents * draw(week, household, Purpose.SMALL_CHANGE)
    change_cents += rules.small_shop_price_cents * draw(week, household, Purpose.MORE_CHANGE)
    household.money_cents = cents - household.pantry_cents + int(change_cents)
    record(week, household, Kind.BEGAN, household.pantry, household.money_cents, 0.0)


@rule
def wake(week: Week, household: Household) -> None:
    if week.today.day == 0:
        begin(week, household)
    if days_to_payday(week, household) == 7:
        household.money_cents += household.weekly_cents
        record(week, household, Kind.PAID, 0, household.weekly_cents, 0.0)
    if week.today.weekday == 0:
        for row in range(household.first_option, household.last_option):
            week.options[row].taken = 0
    if week.today.day <= household.avoids_until:  # or nothing has changed
        household.low_price_cents = find_low_price(week, household)
    household.now, household.shopping_tries = 0.0, 0
    household.has_eaten = household.was_turned_away = household.is_done_shopping = False


@rule
def go_on(week: Week, household: Household) -> float:
    """Go on with the day. Return when it next meets others at an outlet, or else ``NONE``."""
    while plan_errand(week, household):
        outlet = week.outlets[week.options[household.errand].outlet]
        if outlet.is_shared:
            return household.now if outlet.is_booked else household.arrival
        visit(week, household)
    if not household.has_eaten:
        dine_at_home(week, household)
    return NONE


@entry
def play_days(week: Week, first_day: int, last_day: int) -> None:
    for day in range(first_day, last_day):
        week.today.day, week.today.weekday = day, day % 7
        for number in range(len(week.outlets)):
            open_for_the_day(week, week.outlets[number])

        arrivals = [(0.0, 0.0, 0)][:0]  # Numba needs to see what a list will hold
        for number in range(len(week.households)):
            household = week.households[number]
            wake(week, household)
            minute = go_on(week, household)
            if minute != NONE:
                heappush(arrivals, (minute, draw(week, household, Purpose.PLACE_IN_LINE), number))
        while arrivals:
            _, place_in_line, number = heappop(arrivals)
            visit(week, week.households[number])
            minute = go_on(week, week.households[number])
            if minute != NONE:
                heappush(arrivals, (minute, place_in_line, number))
