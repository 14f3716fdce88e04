"""Water, power, wastewater and waste, counted in whole millilitres, watt-hours and grams."""

import math
from dataclasses import dataclass

from labkit.core.units import divide_up
from labkit.evening.definitions.design import Utility
from labkit.evening.definitions.events import Reason
from labkit.evening.definitions.scenario import Utilities

CUT_OFF = {
    Utility.WATER: ("water_ml", Reason.WATER_DISCONNECTED),
    Utility.POWER: ("power_wh", Reason.POWER_DISCONNECTED),
    Utility.SEWAGE: ("sewage_ml", Reason.SEWAGE_DISCONNECTED),
}


@dataclass(frozen=True, slots=True)
class Load:
    """The utilities that one operation uses, and what they cost."""

    water_ml: int
    power_wh: int
    sewage_ml: int
    waste_g: int
    charge_cents: int = 0


def _thousandths(*amounts: float) -> tuple[int, ...]:
    """Convert to thousandths, rounding up so that a tiny amount never becomes zero."""
    return tuple(max(math.ceil(round(each * 1000, 6)), int(each > 0)) for each in amounts)


class Needs(dict[int, Load]):
    """Maps a number of portions to its load, which is computed on first use."""

    def __init__(
        self, tariffs: Utilities, litres: float, kwh: float, sewage: float, kg: float
    ) -> None:
        self._tariffs, self._portion = tariffs, _thousandths(litres, kwh, sewage, kg)

    def __missing__(self, portions: int) -> Load:
        water, power, sewage, waste = [amount * portions for amount in self._portion]
        millionths = (
            water * self._tariffs.water_cents_per_m3
            + power * self._tariffs.power_cents_per_kwh * 1000
            + sewage * self._tariffs.sewage_cents_per_m3
        )
        # The bill is rounded up to the cent for each operation.
        self[portions] = Load(water, power, sewage, waste, divide_up(millionths, 1_000_000))
        return self[portions]


def capacity_of(limits: Utilities) -> Load:
    amounts = (limits.water_litres, limits.power_kwh, limits.sewage_litres, limits.waste_kg)
    return Load(*_thousandths(*amounts))


@dataclass(slots=True)
class Supplies:
    """The utilities that the block has used so far, and its capacity for each."""

    capacity: Load
    disconnected: tuple[Utility, ...]
    water_ml: int = 0
    power_wh: int = 0
    sewage_ml: int = 0
    waste_g: int = 0
    collected_g: int = 0

    def obstacle(self, load: Load) -> Reason | None:
        for utility in self.disconnected:
            amount, reason = CUT_OFF[utility]
            if getattr(load, amount):
                return reason
        if self.water_ml + load.water_ml > self.capacity.water_ml:
            return Reason.WATER_USED_UP
        if self.power_wh + load.power_wh > self.capacity.power_wh:
            return Reason.POWER_USED_UP
        if self.sewage_ml + load.sewage_ml > self.capacity.sewage_ml:
            return Reason.SEWAGE_FULL
        if self.waste_g - self.collected_g + load.waste_g > self.capacity.waste_g:
            return Reason.BINS_FULL
        return None

    def take(self, load: Load) -> None:
        self.water_ml += load.water_ml
        self.power_wh += load.power_wh
        self.sewage_ml += load.sewage_ml
        self.waste_g += load.waste_g
