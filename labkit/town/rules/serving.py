"""Queues, bookings and purchases."""

from labkit.town.compiling import rule, subroutine
from labkit.town.rules.draws import Purpose, draw
from labkit.town.rules.events import note_purchase, record
from labkit.town.rules.money import can_afford, find_low_price
from labkit.town.rules.riding import ease_of, fares_of, ride_home
from labkit.town.rules.state import DAYS, NONE, UNLIMITED, Household, Kind, Option, Outlet, Week
from labkit.town.rules.time_windows import survey


@rule
def open_for_the_day(week: Week, outlet: Outlet) -> None:
    outlet.stock, outlet.orders = outlet.portions_a_day, 0
    for place in range(outlet.places):
        week.places_free_at[outlet.first_place + place] = 0.0


@rule
def portions_left(week: Week, household: Household, outlet: Outlet) -> int:
    """Of those that it wants. In a sample, the last to come is served in full or not at all.

    Its chance is the share of those that it stands for who would have been.
    """
    weight, orders = household.weight, outlet.orders_a_day - outlet.orders
    if weight == 1:
        return max(min(household.portions, int(outlet.stock)), 0) if orders >= 1 else 0
    share = min(outlet.stock / household.portions, orders) / weight
    is_served = draw(week, household, Purpose.LAST_IN) < share
    if not is_served:
        outlet.stock = 0  # the others that it stands for have had the rest
    return household.portions if is_served else 0


@rule
def visit(week: Week, household: Household) -> None:
    """Households must come here in the order in which they arrive, or in which they book."""
    option = week.options[household.errand]
    outlet = week.outlets[option.outlet]
    if outlet.is_shared:
        join_the_queue(week, household, option, outlet)
    else:
        serve(week, household, option, household.portions, 0.0)


@subroutine
def join_the_queue(week: Week, household: Household, option: Option, outlet: Outlet) -> None:
    portions = portions_left(week, household, outlet)
    is_too_little = portions < household.portions and (
        outlet.serves_meals or not portions or not can_afford(week, household, option, portions)
    )
    if is_too_little:
        turn_away(week, household, Kind.FULLY_BOOKED if outlet.is_booked else Kind.SOLD_OUT, 0.0)
        return

    wait = 0.0
    if outlet.places:  # visits are equally long, so the places come free in turn
        place = outlet.first_place + int(outlet.orders) % outlet.places
        queued = max(week.places_free_at[place] - household.arrival, 0.0)
        busy = outlet.busy_minutes * household.weight
        # In a sample, the many that one household stands for do not all come in the same minute.
        wait = max(queued - max(busy - outlet.visit_minutes, 0.0), 0.0)
        done = household.arrival + wait + outlet.visit_minutes
        if wait > week.rules.patience_minutes or (wait and done > household.closing):
            turn_away(week, household, Kind.GAVE_UP, min(wait, week.rules.patience_minutes))
            return
        week.places_free_at[place] = household.arrival + queued + busy
    outlet.stock -= portions * household.weight
    outlet.orders += household.weight
    serve(week, household, option, portions, wait)


@rule
def go_home(week: Week, household: Household, option: Option, wait: float, visit: float) -> float:
    """After so many minutes in the queue and at the counter. Returns all the minutes away."""
    if option.connection != NONE:
        household.money_cents -= fares_of(option)
        return ride_home(week, household, option, household.arrival + wait + visit)
    minutes = 2 * option.minutes + wait + visit
    household.now = household.arrival + minutes - option.minutes
    return minutes


@rule
def serve(week: Week, household: Household, option: Option, portions: int, wait: float) -> None:
    outlet = week.outlets[option.outlet]
    cents = portions * option.price_cents + outlet.fee_cents
    minutes = go_home(week, household, option, wait, outlet.visit_minutes)
    ease_cents = ease_of(week, household, option, minutes - wait - outlet.visit_minutes)
    note_purchase(week, household, portions, cents)
    household.money_cents -= cents
    if outlet.weekly_limit < UNLIMITED:
        for row in range(household.first_option, household.last_option):
            week.options[row].taken += portions * (week.options[row].outlet == option.outlet)

    if outlet.serves_meals:
        household.has_eaten = True
        household.meals_out += 1
        household.dislike_cents += portions * (
            option.dislike_cents + week.rules.home_preference_cents
        )
        household.dislike_cents -= ease_cents
        household.food_cents += cents
        household.driving_cents += option.driving_cents
        household.food_minutes += minutes
    else:
        household.shopping_tries += 1
        household.shopping_trips += 1
        household.wants_top_up = False
        household.pantry += portions
        household.pantry_dislike_cents += portions * option.dislike_cents - ease_cents
        household.pantry_cents += cents
        household.pantry_driving_cents += option.driving_cents
        household.pantry_minutes += minutes
    kind = Kind.ATE_OUT if outlet.serves_meals else Kind.SHOPPED
    record(week, household, kind, portions, cents, minutes)


@subroutine
def turn_away(week: Week, household: Household, why: Kind, wait: float) -> None:
    option = week.options[household.errand]
    outlet = week.outlets[option.outlet]
    minutes = 0.0 if outlet.is_booked else go_home(week, household, option, wait, 0.0)
    if not outlet.is_booked:
        household.wasted_trips += 1
        household.shopping_tries += not outlet.serves_meals
        household.food_minutes += minutes
        household.dislike_cents -= ease_of(week, household, option, minutes - wait)
        household.driving_cents += option.driving_cents
    household.was_turned_away = True
    record(week, household, why, 0, 0, minutes)
    avoid(
        week,
        household,
        option,
        0.0 if outlet.is_booked else option.driving_cents + minutes * household.minute_cents,
    )


@rule
def avoid(week: Week, household: Household, failed: Option, lost_cents: float) -> None:
    """Stay away for some days; but from the last shop that is left, only until tomorrow.

    After that, it is worth going there only for a gain that would make up for the loss.
    """
    outlet, today = week.outlets[failed.outlet], week.today.day
    is_last = not outlet.serves_meals and outlet.price_cents > 0
    for row in range(household.first_option, household.last_option):
        other = week.options[row]
        if is_last and other.outlet != failed.outlet and other.avoid_until <= today:
            survey(week, household, other)
            is_last = not other.is_reliable
    days = week.rules.avoid_days * (0.5 + draw(week, household, Purpose.MEMORY))
    until = min(today + (1 if is_last else 1 + int(days)), DAYS)
    for row in range(household.first_option, household.last_option):
        if week.options[row].outlet == failed.outlet:
            week.options[row].avoid_until = until
            week.options[row].trip_cents += lost_cents
    if not outlet.serves_meals:
        household.avoids_until = max(household.avoids_until, until)
    if not (is_last or outlet.serves_meals):
        find_low_price(week, household, True)
