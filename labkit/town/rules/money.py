"""What a household can afford, so that no choice today costs it a dinner later."""

from labkit.town.rules.compiling import rule
from labkit.town.rules.state import UNLIMITED, Household, Outlet, Week


@rule
def days_to_payday(week: Week, household: Household) -> int:
    """From 1 to 7. Today counts, and payday does not."""
    return 7 - (week.today.weekday + 7 - household.payday) % 7


@rule
def find_low_price(week: Week, household: Household) -> int:
    """Of the groceries that it can count on; or else of any that it can get; or else nothing."""
    reliable, possible = UNLIMITED, UNLIMITED
    for row in range(household.first_option, household.first_meal):
        option = week.options[row]
        outlet = week.outlets[option.outlet]
        if outlet.fee_cents or option.avoid_until > week.today.day:
            continue
        if option.is_reliable:
            reliable = min(reliable, outlet.price_cents)
        elif option.sure_days and outlet.weekly_limit == UNLIMITED:
            possible = min(possible, outlet.price_cents)
    return reliable if reliable < UNLIMITED else possible if possible < UNLIMITED else 0


@rule
def is_covered(week: Week, household: Household, money_cents: int, portions: int) -> bool:
    """At the low price, would these last until after this payday and the next?"""
    days = days_to_payday(week, household) + week.rules.low_pantry_days
    needed_cents = (days * household.size - portions) * household.low_price_cents
    next_week_cents = household.weekly_cents - 7 * household.size * household.low_price_cents
    return money_cents + min(next_week_cents, 0) >= needed_cents


@rule
def is_short(week: Week, household: Household) -> bool:
    return not is_covered(week, household, household.money_cents, household.pantry)


@rule
def is_within_means(household: Household, cents: int, portions: int) -> bool:
    """Is this no dearer than the low price, or could it pay as much for every dinner?"""
    is_cheap = cents <= portions * household.low_price_cents
    return is_cheap or cents * 7 * household.size <= portions * household.weekly_cents


@rule
def can_afford(week: Week, household: Household, outlet: Outlet, portions: int) -> bool:
    cents = portions * outlet.price_cents + outlet.fee_cents
    if cents > household.money_cents or cents > portions * week.rules.most_price_cents:
        return False
    return is_within_means(household, cents, portions) or is_covered(
        week, household, household.money_cents - cents, household.pantry + portions
    )
