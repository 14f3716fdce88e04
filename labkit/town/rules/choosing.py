"""Whether to shop or eat out today, where, and by which mode."""

import math
from typing import NamedTuple

from labkit.town.compiling import rule
from labkit.town.rules.draws import Purpose, draw
from labkit.town.rules.events import record
from labkit.town.rules.money import can_afford, is_covered, is_within_means
from labkit.town.rules.options import cost_of
from labkit.town.rules.riding import table_of
from labkit.town.rules.state import NONE, Household, Kind, Option, Week
from labkit.town.rules.time_windows import chance_today, is_sure_within, survey

MOST_SHOPPING_TRIES = 3  # in a day
TOP_UP_DAYS = 2  # of food, at most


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
def bar_of(choice: Choice) -> float:
    """No option that costs more can beat this choice."""
    return math.inf if choice.price else choice.cost


@rule
def is_in_need(household: Household) -> bool:
    """Of free food."""
    return household.is_short or household.low_price_outlet == NONE


@rule
def weigh(week: Week, household: Household, row: int, wanted: int) -> Choice:
    """With as many of the wanted portions as the household could get, carry and pay for."""
    option = week.options[row]
    outlet, lacks_money = week.outlets[option.outlet], household.is_short
    if option.avoid_until > week.today.day or (outlet.is_aid and not is_in_need(household)):
        return no_choice()
    least = household.size if outlet.serves_meals else 1  # nobody is left out of a meal
    portions = min(wanted, option.carry, outlet.weekly_limit * household.size - option.taken)
    if lacks_money and not (option.fee_cents or can_afford(week, household, option, least)):
        return no_choice()  # with no fee to spread, a larger load is no easier to pay for
    if option.price_cents * portions > household.money_cents:
        portions = household.money_cents // option.price_cents
    while portions >= least and not can_afford(week, household, option, portions):
        portions -= 1
    if portions < least:
        return no_choice()
    price = option.price_cents + option.fee_cents / portions if lacks_money else 0.0
    return Choice(row, portions, price, cost_of(option, portions))


@rule
def can_wait_for(week: Week, household: Household, option: Option) -> bool:
    """Can the household count on this option before its pantry runs out?"""
    survey(week, household, option)
    full = 7 * household.size
    cents = full * option.price_cents + option.fee_cents
    return (
        option.is_reliable
        and is_sure_within(week, option, household.pantry // household.size)
        and is_within_means(household, cents, full)
    )


@rule
def cannot_beat(household: Household, option: Option, wanted: int, best: Choice) -> bool:
    """Even if the household could get all that it wants there."""
    price = option.price_cents + option.fee_cents / wanted if household.is_short else 0.0
    return price > best.price or (price == best.price and cost_of(option, wanted) >= best.cost)


@rule
def with_the_ride(
    week: Week, household: Household, option: Option, choice: Choice, minutes: float
) -> Choice:
    """A trip by bus is weighed at its quickest, until its real minutes each way are needed."""
    if option.connection == NONE:
        return choice
    felt_minutes = 2 * (minutes - option.least_minutes) * week.rules.bus_minute_share
    cents = felt_minutes * household.minute_cents / choice.portions
    return Choice(choice.option, choice.portions, choice.price, choice.cost + cents)


@rule
def best_today(
    week: Week, household: Household, rows: range, wanted: int, least: int, best: Choice
) -> Choice:
    """Of the options that are possible today and beat ``best``, or else that one."""
    for row in rows:
        option = week.options[row]
        if option.least_cents >= bar_of(best):
            break
        if cannot_beat(household, option, wanted, best):
            continue
        choice = weigh(week, household, row, wanted)
        if choice.portions >= least and is_better(choice, best):
            chance = chance_today(week, household, option)
            choice = with_the_ride(week, household, option, choice, chance.minutes)
            if chance.adult != NONE and is_better(choice, best):
                best = choice
    return best


@rule
def best_later(week: Week, household: Household, wanted: int) -> Choice:
    best = no_choice()
    for row in range(household.first_option, household.first_meal):
        option = week.options[row]
        if option.least_cents >= bar_of(best):
            break
        if cannot_beat(household, option, wanted, best):
            continue
        choice = weigh(week, household, row, wanted)
        if is_better(choice, best) and can_wait_for(week, household, option):
            choice = with_the_ride(week, household, option, choice, option.usual_minutes)
            if is_better(choice, best):
                best = choice
    return best


@rule
def choose_groceries(week: Week, household: Household) -> Choice:
    """Shop when the pantry is low, or earlier if today offers what the coming days do not."""
    size, shops = household.size, range(household.first_option, household.first_meal)
    capacity, low = week.rules.pantry_days * size, week.rules.low_pantry_days * size
    room, is_low = capacity - household.pantry, household.pantry < low
    if room < (1 if is_low else size):
        return no_choice()
    later = no_choice()
    if household.pantry >= size:
        later = best_later(week, household, room if is_low else max(room, capacity - low + size))
    # If today is just as good as waiting, only a low pantry is filled.
    to_beat = Choice(NONE, 0, later.price, later.cost + (1e-6 if is_low else -1e-6))
    best = best_today(week, household, shops, room, 1 if is_low else size, to_beat)
    household.shopping_bar = max(household.shopping_bar, bar_of(best))
    if is_low and best.option == NONE and later.option != NONE:
        household.errand = later.option
        record(week, household, Kind.WAITED, 0, 0, 0.0)
    return best


@rule
def from_the_pantry(week: Week, household: Household, more_cents: float) -> Choice:
    """What a portion at home has cost, with ``more_cents`` on top."""
    cents = household.pantry_cents + household.pantry_driving_cents + household.pantry_dislike_cents
    cost = (cents + household.pantry_minutes * household.minute_cents) / household.pantry
    price = float(household.low_price_cents) if household.is_short else 0.0
    return Choice(NONE, 0, price, cost + more_cents)


@rule
def choose_top_up(week: Week, household: Household) -> Choice:
    """A little fresh food, if that is worth the trip."""
    room = week.rules.pantry_days * household.size - household.pantry
    wanted = min(room, TOP_UP_DAYS * household.size)
    going_without = from_the_pantry(week, household, week.rules.top_up_cents / wanted)
    shops = range(household.first_option, household.first_meal)
    best = best_today(week, household, shops, wanted, wanted, going_without)
    household.top_up_bar = max(household.top_up_bar, bar_of(best))
    return best


@rule
def choose_meal(week: Week, household: Household) -> Choice:
    cooking, rules, size = no_choice(), week.rules, household.size
    if household.pantry >= size:
        cents = rules.cooking_minutes * household.minute_cents / size
        cooking = from_the_pantry(week, household, cents - rules.home_preference_cents)
    meals = range(household.first_meal, household.last_option)
    best = best_today(week, household, meals, size, size, cooking)
    household.meal_bar = max(household.meal_bar, bar_of(best))
    return best


@rule
def plan_errand(week: Week, household: Household) -> bool:
    """Shopping comes first, and then perhaps a meal out. Is there an errand left to run today?"""
    choice, household.is_topping_up = no_choice(), False
    household.is_short = not is_covered(household, household.money_cents, household.pantry)
    household.was_in_need |= is_in_need(household)
    if not household.is_done_shopping and household.shopping_tries < MOST_SHOPPING_TRIES:
        choice = choose_groceries(week, household)
        if choice.option == NONE and household.wants_top_up and household.pantry:
            choice = choose_top_up(week, household)
            household.is_topping_up = choice.option != NONE
    household.is_done_shopping = choice.option == NONE
    if household.is_done_shopping and not household.has_eaten:
        choice = choose_meal(week, household)
    if choice.option == NONE:
        return False

    option = week.options[choice.option]
    chance = chance_today(week, household, option)
    if option.connection != NONE:
        option.minutes, household.sets_out = chance.minutes, chance.sets_out
        household.ride_there = table_of(week, option).journeys[chance.journey].start
    household.errand, household.portions = choice.option, choice.portions
    household.adult, household.closing = chance.adult, chance.closing
    household.arrival = chance.earliest
    if household.now == 0:  # a day's first errand falls in the first half of the time that suits
        slack = chance.latest - chance.earliest
        household.arrival += slack / 2 * draw(week, household, Purpose.SETTING_OUT)
    return True
