"""What a played week comes to, for each household and for the town."""

from typing import Any

import numpy as np

from labkit.experiments.model import Measure
from labkit.town.definitions.hours import timetable
from labkit.town.map.geometry import Floats
from labkit.town.rules.layout import Layout

MISSED, BURDEN, SUBSIDY = "missed_dinners", "burden_cents", "subsidy_cents"
REASONS = {
    "missed_no_money": "no money",
    "missed_nothing_open": "nothing open when free",
    "missed_too_far": "too far",
    "missed_turned_away": "turned away",
}
MEASURES = {
    MISSED: Measure(label="Missed dinners", better="lower", essential=True),
    **{name: Measure(label=f"Missed: {why}", better="lower") for name, why in REASONS.items()},
    "households_missing": Measure(label="Households that miss any", better="lower"),
    BURDEN: Measure(
        label="Burden",
        unit="cents",
        better="lower",
        help="Spending, time at one value for everybody, and a value for each missed dinner.",
    ),
    # Neither of these is better when it is lower, since hungry people do not buy or cook.
    "spending_cents": Measure(label="Spending", unit="cents"),
    "food_minutes": Measure(label="Minutes on food"),
    "wasted_trips": Measure(label="Wasted trips", better="lower"),
    "shopping_trips": Measure(label="Shopping trips"),
    "portions_served": Measure(label="Portions at new outlets"),
    SUBSIDY: Measure(label="Subsidy", unit="cents"),
}
BUDGET = ("Food", "Wages", "Rent", "Utilities", "Capital", "Vouchers", "Price cuts", "Sales")
WEEKS_A_YEAR = 52


def _vouchers_spent(layout: Layout, week: Any) -> Floats:  # noqa: ANN401
    return np.minimum(layout.changes.voucher_cents, week.households["food_cents"])  # type: ignore[no-any-return]


def household_outcomes(layout: Layout, week: Any) -> dict[str, Floats]:  # noqa: ANN401
    households, assumptions = week.households, layout.assumptions
    missed, minutes = sum(households[name] for name in REASONS), households["food_minutes"]
    spending = (
        households["food_cents"] + households["driving_cents"] - _vouchers_spent(layout, week)
    )
    valued = (
        minutes * (assumptions.hour_value_cents / 60) + missed * assumptions.missed_dinner_cents
    )
    return {
        MISSED: missed,
        BURDEN: spending + np.rint(valued),
        "spending_cents": spending,
        "food_minutes": minutes,
    }


def _hours_open(hours: str | None) -> float:
    return np.count_nonzero(timetable(hours or "")) / 60


def budget(layout: Layout, week: Any) -> dict[str, int]:  # noqa: ANN401
    """The week's cost of the proposal, in cents. Sales are negative.

    Of an outlet that is there already, it pays for longer hours, a lower price, and the further
    rent and capital that the change states.
    """
    lines, assumptions, shops = dict.fromkeys(BUDGET, 0.0), layout.assumptions, layout.place.shops
    served = week.outlets["portions_served"].tolist()
    for at, new in enumerate(layout.changes.outlets[len(shops) :], len(shops)):
        staff_hours = (new.staff or 0) * _hours_open(new.hours)
        staff_hours += served[at] * (new.staff_minutes or 0) / 60
        lines["Food"] += served[at] * (new.food_cents or 0)
        lines["Wages"] += staff_hours * assumptions.wage_cents
        lines["Rent"] += new.rent_cents or 0
        lines["Utilities"] += served[at] * (new.utilities_cents or 0)
        lines["Capital"] += (new.capital_cents or 0) / (new.life_years or 1) / WEEKS_A_YEAR
        lines["Sales"] -= week.outlets["sales_cents"][at]
    for at, stated in layout.changes.changed.items():
        old, new = shops[at].filled, layout.changes.outlets[at]
        longer = max(_hours_open(new.hours) - _hours_open(old.hours), 0)
        lines["Wages"] += longer * (new.staff or 0) * assumptions.wage_cents
        lines["Rent"] += stated.rent_cents or 0
        lines["Capital"] += (stated.capital_cents or 0) / (new.life_years or 1) / WEEKS_A_YEAR
        lines["Price cuts"] += served[at] * max(old.price(assumptions) - new.price(assumptions), 0)
    lines["Vouchers"] = _vouchers_spent(layout, week).sum()
    return {name: round(cents) for name, cents in lines.items()}


def totals(layout: Layout, week: Any, outcomes: dict[str, Floats]) -> dict[str, float]:  # noqa: ANN401
    counted = (*REASONS, "wasted_trips", "shopping_trips")
    columns = outcomes | {name: week.households[name] for name in counted}
    found = {name: column.sum() for name, column in columns.items()} | {
        "households_missing": np.count_nonzero(outcomes[MISSED]),
        "portions_served": week.outlets["portions_served"][len(layout.place.shops) :].sum(),
        SUBSIDY: sum(budget(layout, week).values()),
    }
    return {name: float(found[name]) for name in MEASURES}
