"""What a design asks of the shared funds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from labkit.core.units import divide_up, money
from labkit.evening.definitions.design import DesignError
from labkit.evening.definitions.hours import START
from labkit.evening.definitions.scenario import Wages

if TYPE_CHECKING:
    from labkit.evening.definitions.setup import Setup


@dataclass(frozen=True, slots=True)
class Budget:
    funds_cents: int
    building_cents: int
    stock_cents: int
    wages_cents: int
    collection_cents: int

    @property
    def total_cents(self) -> int:
        return self.building_cents + self.stock_cents + self.wages_cents + self.collection_cents

    @property
    def shortfall_cents(self) -> int:
        return max(0, self.total_cents - self.funds_cents)


def pay_cents(wages: Wages, minutes: int) -> int:
    return divide_up(wages.shift_hourly_cents * minutes, 60)


def shift_start(wages: Wages, staffed_from: int) -> int:
    return max(START, staffed_from - wages.preparation_minutes)


def budget_of(setup: "Setup") -> Budget:
    design, scenario = setup.design, setup.figures
    late = scenario.late_hours
    staffed_hours = [
        (each.service.open, each.service.close) for each in setup.placed if each.worker
    ]
    if design.late_hours:
        staffed_hours.append((scenario.shops[late.shop].close, late.close))
    return Budget(
        funds_cents=scenario.funds.shared_cents,
        building_cents=design.footpath * scenario.footpath.cost_cents
        + design.late_hours * late.cost_cents
        + sum(each.capital_cents for each in setup.placed),
        stock_cents=sum(each.stock_cents for each in setup.placed),
        wages_cents=sum(
            pay_cents(scenario.wages, close - shift_start(scenario.wages, staffed_from))
            for staffed_from, close in staffed_hours
        ),
        collection_cents=design.collection * scenario.collection.fee_cents,
    )


def require_affordable(setup: "Setup") -> None:
    """Refuse a design that costs too much. Changing nothing is always possible."""
    budget, currency = setup.budget, setup.scenario.currency
    if budget.shortfall_cents and budget.total_cents > budget.collection_cents:
        raise DesignError(
            f"This design is {money(budget.shortfall_cents, currency)} over budget: it needs "
            f"{money(budget.total_cents, currency)} for construction, opening stock, wages and "
            f"collection, and the shared funds hold {money(budget.funds_cents, currency)}. "
            "Remove an idea."
        )
