"""Each household's ways to get food: the outlets that it knows, by each mode that it has."""

from labkit.town.compiling import rule
from labkit.town.rules.draws import Purpose, lasting, luck_of, taste_for
from labkit.town.rules.state import NONE, UNLIMITED, Household, Option, Outlet, Week
from labkit.town.travel.minutes import trip_minutes
from labkit.town.travel.networks import Mode
from labkit.town.travel.table import TravelTable

METRES_A_MINUTES_DRIVE = 750  # beyond the map
SLACK = 1e-3  # minutes, so that rounding never lifts the least of a trip above a real one
CAR_FIRST = tuple(sorted(range(Mode.BUS), key=lambda mode: mode != Mode.CAR))


@rule
def form_habits(week: Week, household: Household) -> None:
    """What stays the same for a household all through a run."""
    rules = week.rules
    household.luck = luck_of(rules.seed, household.key)
    spread = rules.hour_value_spread * (2 * lasting(household, Purpose.VALUE_OF_TIME) - 1)
    household.minute_cents = rules.hour_value_cents / 60 * (1 + spread)
    household.payday = int(7 * lasting(household, Purpose.PAYDAY))
    household.takes_aid = lasting(household, Purpose.TAKE_UP) < rules.take_up
    household.has_bus_pass = lasting(household, Purpose.BUS_PASS) < rules.bus_pass_share
    if lasting(household, Purpose.LIFT) < rules.lift_share:
        first = int(7 * lasting(household, Purpose.DAY_OF_LIFT))
        for number in range(rules.lift_days):
            household.lift_days |= 1 << (first + 7 * number // rules.lift_days) % 7


@rule
def cost_of(option: Option, portions: int) -> float:
    """Of a portion: its price, the household's dislike, and its share of the trip."""
    return option.price_cents + option.dislike_cents + option.trip_cents / portions


@rule
def pace_of(week: Week, adult: int, mode: int) -> float:
    """Or 0, if this adult cannot go that way."""
    if not week.adults[adult].modes >> mode & 1:
        return 0.0
    return week.adults[adult].pace if week.modes[mode].has_pace else 1.0


@rule
def companions(week: Week, household: Household, adult: int, mode: int) -> int:
    """A bit for each adult who goes this way at this one's pace, if this one is their first."""
    pace, bits = pace_of(week, adult, mode), 0
    for other in range(household.first_adult, household.last_adult):
        if pace and pace_of(week, other, mode) == pace:
            if other < adult:
                return 0
            bits |= 1 << (other - household.first_adult)
    return bits


@rule
def may_use(week: Week, household: Household, outlet: Outlet, mode: int) -> bool:
    """Lifts are for groceries, and free food is for those who would take it."""
    if mode == Mode.LIFT and (outlet.serves_meals or not household.lift_days):
        return False
    return (
        (mode == Mode.DELIVERY) == (outlet.delivers_minutes > 0)
        and (household.takes_aid or not outlet.is_aid)
        and week.is_member[outlet.group, household.row]
    )


@rule
def add_option(
    week: Week, household: Household, row: int, mode: int, adults: int, minutes: float, fare: int
) -> None:
    outlet, option = week.outlets[row], week.options[household.last_option]
    option.outlet, option.mode, option.adults = row, mode, adults
    option.driving_cents = int(2 * minutes * week.modes[mode].cents_a_minute + 0.5) + 2 * fare
    option.fee_cents, option.connection = outlet.fee_cents + 2 * fare, NONE
    option.dislike_cents = outlet.dislike_cents - outlet.taste_cents * taste_for(household, outlet)
    weight = week.rules.bus_minute_share if mode == Mode.BUS else 1.0
    way_cents = option.driving_cents + 2 * minutes * weight * household.minute_cents
    trip_cents = outlet.fee_cents + way_cents + outlet.visit_minutes * household.minute_cents
    option.trip_cents, option.minutes = trip_cents + outlet.wariness * way_cents, minutes
    option.price_cents, option.carry, most = outlet.price_cents, UNLIMITED, household.size
    if not outlet.serves_meals:  # children's portions are cheaper and lighter
        option.price_cents = int(outlet.price_cents * household.appetite + 0.5)
        option.carry = int(min(week.modes[mode].carry / household.appetite, UNLIMITED))
        most = min(option.carry, week.rules.pantry_days * household.size)
    option.least_cents = cost_of(option, most)
    option.taken, option.avoid_until, option.sure_days = 0, 0, NONE
    household.last_option += 1


@rule
def is_outdone(
    week: Week, household: Household, by_car: Option, mode: int, adults: int, minutes: float
) -> bool:
    """Could the same people always drive instead, sooner, for less, and with as large a load?"""
    saved_cents = 2 * (minutes - by_car.minutes) * household.minute_cents
    can_carry = week.modes[mode].carry <= week.modes[Mode.CAR.value].carry
    return saved_cents > by_car.driving_cents and not adults & ~by_car.adults and can_carry


@rule
def add_options(
    week: Week, household: Household, table: TravelTable, unchanged: bool, changed: bool
) -> None:
    """Of the outlets that a proposal leaves ``unchanged``, of the ``changed`` ones, or of both."""
    columns, by_car = table.cost.shape[2], week.ranks  # which is free until the options are sorted
    if not columns:
        return
    for column in range(columns):
        by_car[column].number = NONE
    for mode in CAR_FIRST:
        terms = week.modes[mode]
        for adult in range(household.first_adult, household.last_adult):
            adults, pace = companions(week, household, adult, mode), pace_of(week, adult, mode)
            for column in range(columns if adults else 0):
                row = table.outlet[household.row, terms.network, column]
                outlet = week.outlets[row]
                is_wanted = changed if outlet.is_changed else unchanged
                if not (is_wanted and may_use(week, household, outlet, mode)):
                    continue
                further = outlet.further_minutes
                if terms.network != Mode.CAR:
                    further *= METRES_A_MINUTES_DRIVE
                cost = table.cost[household.row, terms.network, column] + further
                minutes = 0.0
                if mode != Mode.DELIVERY:
                    minutes = trip_minutes(cost, terms.rate, pace, terms.minutes)
                if not (
                    cost <= outlet.delivers_minutes
                    if mode == Mode.DELIVERY
                    else minutes <= outlet.reach_minutes
                ):
                    continue
                driving = week.options[by_car[column].number]
                if mode == Mode.CAR:
                    by_car[column].number = household.last_option
                elif (
                    by_car[column].number != NONE
                    and driving.outlet == row
                    and is_outdone(week, household, driving, mode, adults, minutes)
                ):
                    continue
                add_option(week, household, row, mode, adults, minutes, 0)


@rule
def add_rides(week: Week, household: Household, is_added: bool, changed: bool) -> None:
    """By bus, for a household without a car. Each has the least minutes that it could take.

    Of the known buses, they go either to the ``changed`` outlets or to the others.
    """
    table = week.added_buses if is_added else week.known_buses
    if not (len(table.connections) and pace_of(week, household.first_adult, Mode.BUS.value)):
        return
    for on_foot in range(2):
        owner = 2 * table.origin[household.row] + on_foot
        for adult in range(household.first_adult, household.last_adult):
            adults = companions(week, household, adult, on_foot)
            for row in range(table.firsts[owner], table.firsts[owner + 1] if adults else 0):
                way, rate = table.connections[row], week.modes[on_foot].rate
                outlet = week.outlets[way.outlet]
                pace = pace_of(week, adult, on_foot) * rate * way.metres_a_minute
                minutes = way.least_minutes * min(pace, 1) + week.rules.bus_wait_minutes - SLACK
                is_wanted = (
                    is_added or outlet.is_changed == changed
                ) and minutes <= outlet.reach_minutes
                if is_wanted and may_use(week, household, outlet, Mode.BUS.value):
                    fare = week.fares[way.service, int(household.has_bus_pass)]
                    add_option(week, household, way.outlet, Mode.BUS.value, adults, minutes, fare)
                    option = week.options[household.last_option - 1]
                    option.connection, option.is_added, option.slowness = row, is_added, pace - 1
                    option.least_minutes = minutes
