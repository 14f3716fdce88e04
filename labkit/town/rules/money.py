"""What a household can afford, so that no choice today costs it a dinner later."""

import math

from labkit.town.compiling import rule, subroutine
from labkit.town.rules.state import NONE, UNLIMITED, Household, Option, Week
from labkit.town.rules.time_windows import survey


@subroutine
def find_low_price(week: Week, household: Household, with_limited: bool) -> None:
    """Of the groceries that it can count on; or else of any that it can get; or else nothing.

    Unless ``with_limited``, the shops that have a queue or can run out are passed over.
    """
    reliable, possible = UNLIMITED, UNLIMITED
    household.low_price_outlet = NONE
    for row in range(household.first_option, household.first_meal):
        option = week.options[row]
        outlet = week.outlets[option.outlet]
        is_ordinary = not (option.fee_cents or outlet.is_aid) and outlet.weekly_limit == UNLIMITED
        is_ordinary &= with_limited or not outlet.is_shared
        if is_ordinary and option.price_cents < reliable and option.avoid_until <= week.today.day:
            survey(week, household, option)
            if option.is_reliable:
                reliable, household.low_price_outlet = option.price_cents, option.outlet
            elif option.sure_days:
                possible = min(possible, option.price_cents)
    household.low_price_cents = reliable
    if reliable == UNLIMITED:
        household.low_price_cents = possible if possible < UNLIMITED else 0
        household.shopping_bar = math.inf


@rule
def find_first_price(week: Week, household: Household) -> int:
    """What it has paid for groceries so far. A shop that may turn it away has saved it nothing."""
    find_low_price(week, household, True)
    outlet = household.low_price_outlet
    if outlet != NONE and not week.outlets[outlet].is_shared:
        return household.low_price_cents
    find_low_price(week, household, False)
    cents = household.low_price_cents
    find_low_price(week, household, True)
    household.shopping_bar = math.inf  # any other shop could have been the one
    return cents


@rule
def is_covered(household: Household, money_cents: int, portions: int) -> bool:
    """At the low price, would these last until this payday and the next?"""
    needed = household.days_to_payday * household.size - portions
    next_week_cents = household.weekly_cents - 7 * household.size * household.low_price_cents
    return money_cents + min(next_week_cents, 0) >= needed * household.low_price_cents


@rule
def is_within_means(household: Household, cents: int, portions: int) -> bool:
    """Is this no dearer than the low price, or could it pay as much for every dinner?"""
    is_cheap = cents <= portions * household.low_price_cents
    return is_cheap or cents * 7 * household.size <= portions * household.weekly_cents


@rule
def can_afford(week: Week, household: Household, option: Option, portions: int) -> bool:
    cents = portions * option.price_cents + option.fee_cents
    if cents > household.money_cents or cents > portions * week.rules.most_price_cents:
        return False
    reserve = week.rules.low_pantry_days * household.size  # in case it cannot shop on payday
    return is_within_means(household, cents, portions) or is_covered(
        household, household.money_cents - cents, household.pantry + portions - reserve
    )
