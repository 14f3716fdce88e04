"""What a design costs, compared with the shared funds."""

from dataclasses import dataclass

from labkit.core.units import divide_up
from labkit.evening.definitions.hours import START
from labkit.evening.definitions.scenario import Wages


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
