"""Cook what there is, and record why any dinner is missed."""

import math

from labkit.town.compiling import rule, subroutine
from labkit.town.rules.draws import Purpose, draw
from labkit.town.rules.events import record
from labkit.town.rules.money import can_afford
from labkit.town.rules.riding import fares_of
from labkit.town.rules.state import NONE, Household, Kind, Week
from labkit.town.rules.time_windows import chance_today


@rule
def dine_at_home(week: Week, household: Household) -> None:
    """Whoever is away at dinner time eats before or after it, so this needs no free time."""
    portions = min(household.pantry, household.size)
    if portions:
        cook(week, household, portions)
    if portions < household.size:
        miss(week, household, household.size - portions)


@rule
def cook(week: Week, household: Household, portions: int) -> None:
    """The portions take their share of the money and the time that went into the pantry."""
    cents = household.pantry_cents * portions // household.pantry
    driving_cents = household.pantry_driving_cents * portions // household.pantry
    fetching_minutes = household.pantry_minutes * portions / household.pantry
    minutes = week.rules.cooking_minutes * (0.5 + draw(week, household, Purpose.COOKING))
    dislike_cents = household.pantry_dislike_cents * portions / household.pantry
    household.pantry -= portions
    household.pantry_dislike_cents -= dislike_cents
    household.dislike_cents += dislike_cents
    household.pantry_cents -= cents
    household.pantry_driving_cents -= driving_cents
    household.pantry_minutes -= fetching_minutes
    household.food_cents += cents
    household.driving_cents += driving_cents
    household.food_minutes += fetching_minutes + minutes
    record(week, household, Kind.COOKED, portions, cents, minutes)


@subroutine
def miss(week: Week, household: Household, dinners: int) -> None:
    reason, household.shopping_bar = reason_for_missing(week, household), math.inf
    household.missed_no_money += dinners * (reason == Kind.NO_MONEY)
    household.missed_nothing_open += dinners * (reason == Kind.NOTHING_OPEN)
    household.missed_too_far += dinners * (reason == Kind.TOO_FAR)
    household.missed_turned_away += dinners * (reason == Kind.TURNED_AWAY)
    record(week, household, reason, dinners, 0, 0.0)


@rule
def reason_for_missing(week: Week, household: Household) -> Kind:
    if household.was_turned_away:
        return Kind.TURNED_AWAY
    has_shop = can_pay = False
    for row in range(household.first_option, household.first_meal):
        option = week.options[row]
        if option.price_cents:
            has_shop = True
            load = min(
                option.carry, (household.money_cents - fares_of(option)) // option.price_cents
            )
            is_affordable = load > 0 and (
                can_afford(week, household, option, 1) or can_afford(week, household, option, load)
            )
            can_pay |= is_affordable
            if not is_affordable and chance_today(week, household, option).adult != NONE:
                return Kind.NO_MONEY  # or its money is kept for a cheaper shop
    if has_shop and not can_pay:
        return Kind.NO_MONEY
    # A household that shopped today and has money left could not carry enough.
    return Kind.NOTHING_OPEN if has_shop and not household.shopping_tries else Kind.TOO_FAR
