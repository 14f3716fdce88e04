"""Whether to shop or eat out today, where, and by which mode."""

import math
from typing import NamedTuple

from labkit.town.rules.compiling import rule
from labkit.town.rules.draws import Purpose, draw
from labkit.town.rules.events import record
from labkit.town.rules.money import can_afford, is_short, is_within_means
from labkit.town.rules.state import NONE, Household, Kind, Option, Week
from labkit.town.rules.timing import chance_today, is_sure_within

MOST_SHOPPING_TRIES = 3  # in a day


class Choice(NamedTuple):
    """``price`` and ``cost`` are per portion. The price is left at 0 unless money is short."""

    option: int
    portions: int
    price: float
    cost: float


@rule
def no_choice() -> Choice:
    return Choice(NONE, 0, math.inf, math.inf)


@rule
def is_better(one: Choice, other: Choice) -> bool:
    return one.price < other.price or (one.price == other.price and one.cost < other.cost)


@rule
def weigh(week: Week, household: Household, row: int, wanted: int) -> Choice:
    """The price, and the trip's money and time, divided among the portions that it would get."""
    option = week.options[row]
    outlet = week.outlets[option.outlet]
    least = household.size if outlet.serves_meals else 1  # nobody is left out of a meal
    portions = min(wanted, option.carry, outlet.weekly_limit * household.size - option.taken)
    if outlet.price_cents * portions > household.money_cents:
        portions = household.money_cents // outlet.price_cents
    while portions >= least and not can_afford(week, household, outlet, portions):
        portions -= 1
    if portions < least:
        return no_choice()
    price = outlet.price_cents + outlet.fee_cents / portions
    minutes = 2 * option.minutes + outlet.visit_minutes
    cost = price + (option.driving_cents + minutes * household.minute_cents) / portions
    return Choice(row, portions, price if is_short(week, household) else 0.0, cost)


@rule
def is_welcome(week: Week, option: Option) -> bool:
    """It is not, for some days after the household was turned away there."""
    return option.avoid_until <= week.today.day


@rule
def can_wait_for(week: Week, household: Household, option: Option) -> bool:
    """Can the household count on this option before its pantry runs out?"""
    outlet, full = week.outlets[option.outlet], 7 * household.size
    return (
        option.is_reliable
        and is_sure_within(week, option, household.pantry // household.size)
        and is_within_means(household, full * outlet.price_cents + outlet.fee_cents, full)
    )


@rule
def choose_groceries(week: Week, household: Household) -> Choice:
    """Shop when the pantry is low, or earlier if today offers what the coming days do not."""
    capacity = week.rules.pantry_days * household.size
    room, low = capacity - household.pantry, week.rules.low_pantry_days * household.size
    is_low, best = household.pantry < low, no_choice()
    for row in range(household.first_option, household.first_meal):
        option = week.options[row]
        if is_welcome(week, option) and (is_low or not can_wait_for(week, household, option)):
            choice = weigh(week, household, row, room)
            is_worth_it = (is_low or choice.portions >= household.size) and is_better(choice, best)
            if is_worth_it and chance_today(week, household, option).adult != NONE:
                best = choice
    if best.option == NONE:
        return best

    room_by_then = max(room, capacity - low + household.size)
    for row in range(household.first_option, household.first_meal):
        option = week.options[row]
        if is_welcome(week, option) and can_wait_for(week, household, option):
            later = weigh(week, household, row, room if is_low else room_by_then)
            if is_better(later, best):
                household.errand = row
                record(week, household, Kind.WAITED, 0, 0, 0.0)
                return no_choice()
    return best


@rule
def cooking(week: Week, household: Household) -> Choice:
    """What a meal out has to beat."""
    if household.pantry < household.size:
        return no_choice()
    cents = household.pantry_cents + household.pantry_driving_cents
    cost = (cents + household.pantry_minutes * household.minute_cents) / household.pantry
    cost += week.rules.cooking_minutes * household.minute_cents / household.size
    price = float(household.low_price_cents) if is_short(week, household) else 0.0
    return Choice(NONE, 0, price, cost - week.rules.home_preference_cents)


@rule
def choose_meal(week: Week, household: Household) -> Choice:
    best = cooking(week, household)
    for row in range(household.first_meal, household.last_option):
        option = week.options[row]
        if is_welcome(week, option):
            choice = weigh(week, household, row, household.size)
            if is_better(choice, best) and chance_today(week, household, option).adult != NONE:
                best = choice
    return best


@rule
def plan_errand(week: Week, household: Household) -> bool:
    """Shopping comes first, and then perhaps a meal out. Is there an errand left to run today?"""
    choice = no_choice()
    if not household.is_done_shopping and household.shopping_tries < MOST_SHOPPING_TRIES:
        choice = choose_groceries(week, household)
    household.is_done_shopping = choice.option == NONE
    knows_meals = household.first_meal < household.last_option
    if household.is_done_shopping and knows_meals and not household.has_eaten:
        choice = choose_meal(week, household)
    if choice.option == NONE:
        return False

    chance = chance_today(week, household, week.options[choice.option])
    household.errand, household.portions = choice.option, choice.portions
    household.adult, household.closing = chance.adult, chance.closing
    household.arrival = chance.earliest
    if household.now == 0:  # a day's first errand falls in the first half of the time that suits
        slack = chance.latest - chance.earliest
        household.arrival += slack / 2 * draw(week, household, Purpose.SETTING_OUT)
    return True
