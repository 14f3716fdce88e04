"""Queues, bookings and purchases."""

from labkit.town.rules.compiling import rule
from labkit.town.rules.draws import Purpose, draw
from labkit.town.rules.events import record
from labkit.town.rules.money import can_afford, find_low_price
from labkit.town.rules.state import UNLIMITED, Household, Kind, Option, Outlet, Week


@rule
def open_for_the_day(week: Week, outlet: Outlet) -> None:
    outlet.stock, outlet.orders = outlet.portions_a_day, 0
    for place in range(outlet.places):
        week.places_free_at[outlet.first_place + place] = 0.0


@rule
def visit(week: Week, household: Household) -> None:
    """Households must come here in the order in which they arrive, or in which they book."""
    option = week.options[household.errand]
    outlet = week.outlets[option.outlet]
    portions = min(household.portions, outlet.stock)
    is_too_little = portions < household.portions and (
        outlet.serves_meals or not portions or not can_afford(week, household, outlet, portions)
    )
    if is_too_little or outlet.orders >= outlet.orders_a_day:
        turn_away(week, household, Kind.FULLY_BOOKED if outlet.is_booked else Kind.SOLD_OUT, 0.0)
        return

    wait = 0.0
    if outlet.places:  # visits are equally long, so the places come free in turn
        place = outlet.first_place + outlet.orders % outlet.places
        wait = max(week.places_free_at[place] - household.arrival, 0.0)
        done = household.arrival + wait + outlet.visit_minutes
        if wait > week.rules.patience_minutes or (wait and done > household.closing):
            turn_away(week, household, Kind.GAVE_UP, min(wait, week.rules.patience_minutes))
            return
        week.places_free_at[place] = done
    serve(week, household, option, portions, wait)


@rule
def serve(week: Week, household: Household, option: Option, portions: int, wait: float) -> None:
    outlet = week.outlets[option.outlet]
    cents = portions * outlet.price_cents + outlet.fee_cents
    minutes = 2 * option.minutes + wait + outlet.visit_minutes
    outlet.stock -= portions
    outlet.orders += 1
    outlet.portions_served += portions
    outlet.sales_cents += cents
    household.money_cents -= cents
    household.now = household.arrival + minutes - option.minutes
    if outlet.weekly_limit < UNLIMITED:
        for row in range(household.first_option, household.last_option):
            week.options[row].taken += portions * (week.options[row].outlet == option.outlet)

    if outlet.serves_meals:
        household.has_eaten = True
        household.meals_out += 1
        household.food_cents += cents
        household.driving_cents += option.driving_cents
        household.food_minutes += minutes
    else:
        household.shopping_tries += 1
        household.shopping_trips += 1
        household.pantry += portions
        household.pantry_cents += cents
        household.pantry_driving_cents += option.driving_cents
        household.pantry_minutes += minutes
    kind = Kind.ATE_OUT if outlet.serves_meals else Kind.SHOPPED
    record(week, household, kind, portions, cents, minutes)


@rule
def turn_away(week: Week, household: Household, why: Kind, wait: float) -> None:
    option = week.options[household.errand]
    outlet = week.outlets[option.outlet]
    minutes = 0.0 if outlet.is_booked else 2 * option.minutes + wait
    if not outlet.is_booked:
        household.wasted_trips += 1
        household.shopping_tries += not outlet.serves_meals
        household.food_minutes += minutes
        household.driving_cents += option.driving_cents
        household.now = household.arrival + minutes - option.minutes
    household.was_turned_away = True
    record(week, household, why, 0, 0, minutes)
    avoid(week, household, option)


@rule
def avoid(week: Week, household: Household, failed: Option) -> None:
    """Stay away for some days; but from the last shop that is left, only until tomorrow."""
    outlet, today = week.outlets[failed.outlet], week.today.day
    is_last = not outlet.serves_meals and outlet.price_cents > 0
    for row in range(household.first_option, household.last_option):
        other = week.options[row]
        if other.is_reliable and other.outlet != failed.outlet and other.avoid_until <= today:
            is_last = False
    days = week.rules.avoid_days * (0.5 + draw(week, household, Purpose.MEMORY))
    until = today + (1 if is_last else 1 + int(days))
    household.avoids_until = max(household.avoids_until, until)
    for row in range(household.first_option, household.last_option):
        if week.options[row].outlet == failed.outlet:
            week.options[row].avoid_until = until
    if not is_last:
        household.low_price_cents = find_low_price(week, household)
