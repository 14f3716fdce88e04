"""Every number that the town's rules use, each with a plausible range and where it comes from."""

from typing import Annotated, Any

from pydantic import Field

from labkit.core.authored import Authored
from labkit.core.fields import Number, Share, Whole

GUESS = "A guess."
OSRM = "The default of the OSRM router."

Positive = Annotated[Number, Field(gt=0, le=1000)]
Minutes = Annotated[Number, Field(ge=0, le=600)]
Portions = Annotated[Whole, Field(ge=1, le=1000)]
Money = Annotated[Whole, Field(ge=0, le=10**9)]
Hour = Annotated[Whole, Field(ge=0, le=24)]


def _assumed(value: float, low: float, high: float, title: str, source: str = GUESS) -> Any:  # noqa: ANN401
    extra: dict[str, Any] = {"range": [type(value)(low), type(value)(high)]}
    return Field(value, title=title, description=source, json_schema_extra=extra)


def _money(value: int, low: int, high: int, title: str) -> Any:  # noqa: ANN401
    extra: dict[str, Any] = {"range": [low, high], "unit": "cents"}
    return Field(value, title=title, description=GUESS, json_schema_extra=extra)


class Assumptions(Authored):
    """How households behave, and what things cost."""

    supermarket_price_cents: Money = _money(300, 250, 375, "Groceries for a dinner, supermarket")
    small_shop_price_cents: Money = _money(420, 375, 500, "Groceries for a dinner, small shop")
    most_price_cents: Money = _money(2000, 1500, 3000, "The most that anybody pays for a dinner")
    least_money_cents: Money = _money(1500, 1100, 1900, "Weekly dinner money a person, at least")
    income_share: Share = _assumed(0.06, 0.04, 0.09, "Share of income that is added to that")

    walking_kmh: Positive = _assumed(4.0, 3.5, 5, "Walking speed with shopping, km/h")
    wheelchair_kmh: Positive = _assumed(3.0, 2.5, 4, "Wheelchair speed, km/h")
    cycling_kmh: Positive = _assumed(15.0, 11, 17, "Cycling speed, km/h", OSRM)
    older_pace: Positive = _assumed(1.3, 1.1, 1.6, "Times as long that a walk takes from age 75")
    children_pace: Positive = _assumed(1.3, 1.1, 1.6, "Times as long with a child under 10 along")
    parking_minutes: Minutes = _assumed(4.0, 2, 7, "Minutes to start and park a car, each way")
    driving_cents: Money = _money(12, 6, 20, "Cost of a minute's driving")
    meal_trip_minutes: Minutes = _assumed(40.0, 30, 50, "Longest way to a meal, minutes")
    shopping_trip_minutes: Minutes = _assumed(90.0, 60, 120, "Longest way to groceries, minutes")
    carry_on_foot: Portions = _assumed(14, 10, 20, "Portions carried on foot or by wheelchair")
    carry_by_bicycle: Portions = _assumed(18, 12, 26, "Portions carried by bicycle")
    carry_by_car: Portions = _assumed(84, 50, 100, "Portions carried by car")

    pantry_days: Annotated[Whole, Field(ge=1, le=14)] = _assumed(7, 6, 8, "Days that food keeps")
    low_pantry_days: Annotated[Whole, Field(ge=1, le=7)] = _assumed(
        2, 1, 3, "Shop when fewer days' food is left"
    )
    errands_from_hour: Hour = _assumed(7, 6, 8, "Nobody sets out before this hour")
    errands_until_hour: Hour = _assumed(22, 21, 23, "Everybody is home by this hour")
    sleep_hours: Hour = _assumed(7, 6, 8, "Hours asleep after a night shift")
    late_work_minutes: Minutes = _assumed(30.0, 10, 60, "Work ends up to so many minutes late")
    cooking_minutes: Minutes = _assumed(30.0, 20, 45, "Minutes to cook a dinner")
    home_preference_cents: Money = _money(400, 150, 700, "Worth of eating at home, a person")
    patience_minutes: Minutes = _assumed(20.0, 10, 40, "Longest wait in a queue, minutes")
    avoid_days: Positive = _assumed(8.0, 6, 14, "Days that a wasted trip is remembered")

    hour_value_cents: Money = _money(900, 500, 1500, "Value of an hour")
    hour_value_spread: Share = _assumed(0.6, 0.3, 0.9, "Households' own values differ by up to")
    missed_dinner_cents: Money = _money(2500, 1500, 5000, "Value of a missed dinner")
    wage_cents: Money = _money(1800, 1400, 2600, "Cost of an hour's work at a service")


def _share(value: float, title: str) -> Any:  # noqa: ANN401
    return Field(value, title=title, description=GUESS)


class Shares(Authored):
    """What is drawn for households and people where the tables say nothing."""

    mean_size: Annotated[Number, Field(ge=1, le=10)] = _share(2.3, "People in a household")
    older: Share = _share(0.33, "Households of one or two that are 65 or over")
    single_parent: Share = _share(0.15, "Younger households of several with one adult")
    working: Share = _share(0.75, "Adults from 18 to 64 who go out to work")
    late_shift: Share = _share(0.1, "Workers on a late shift")
    night_shift: Share = _share(0.05, "Workers on a night shift")
    wheelchair: Share = _share(0.008, "Adults under 65 who use a wheelchair")
    older_wheelchair: Share = _share(0.05, "Older people who use a wheelchair")
    carless_in_houses: Share = _share(0.15, "Households in houses that have no car")
    carless_in_flats: Share = _share(0.4, "Households in flats that have no car")
    bicycle: Share = _share(0.2, "Households that would shop by bicycle")
    median_income: Annotated[Number, Field(gt=0, le=1e10)] = _share(
        27_000, "Median yearly income of one person living alone"
    )
    income_spread: Annotated[Number, Field(ge=0, le=2)] = _share(
        0.6, "Standard deviation of the logarithm of income"
    )
    income_in_flats: Positive = _share(1.0, "Income in flats, as a multiple of that in houses")


def usual_ranges() -> dict[str, tuple[float, float]]:
    extras: dict[str, Any] = {n: f.json_schema_extra for n, f in Assumptions.model_fields.items()}
    return {name: tuple(extra["range"]) for name, extra in extras.items()}
