"""Water, power, wastewater and waste, counted in whole millilitres, watt-hours and grams."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from labkit.core.units import divide_up
from labkit.evening.design import Utility
from labkit.evening.events import Reason
from labkit.evening.scenario import Utilities


class Load(NamedTuple):
    water_ml: int = 0
    power_wh: int = 0
    sewage_ml: int = 0
    waste_g: int = 0

    @classmethod
    def of(cls, water_litres: float, power_kwh: float, sewage_litres: float, kg: float) -> "Load":
        """Round up, so that needing a little is never the same as needing none."""
        amounts = (water_litres, power_kwh, sewage_litres, kg)
        return cls(*(max(math.ceil(round(each * 1000, 6)), int(each > 0)) for each in amounts))

    def times(self, portions: int) -> "Load":
        water, power, sewage, waste = self
        return Load(water * portions, power * portions, sewage * portions, waste * portions)


@dataclass(slots=True)
class Supplies:
    """What the block has used so far, against what it may."""

    tariffs: Utilities
    capacity: Load
    disconnected: tuple[Utility, ...]
    water_ml: int = 0
    power_wh: int = 0
    sewage_ml: int = 0
    waste_g: int = 0
    collected_g: int = 0

    def obstacle(self, load: Load) -> Reason | None:
        if load.water_ml and Utility.WATER in self.disconnected:
            return Reason.WATER_DISCONNECTED
        if load.power_wh and Utility.POWER in self.disconnected:
            return Reason.POWER_DISCONNECTED
        if load.sewage_ml and Utility.SEWAGE in self.disconnected:
            return Reason.SEWAGE_DISCONNECTED
        if self.water_ml + load.water_ml > self.capacity.water_ml:
            return Reason.WATER_USED_UP
        if self.power_wh + load.power_wh > self.capacity.power_wh:
            return Reason.POWER_USED_UP
        if self.sewage_ml + load.sewage_ml > self.capacity.sewage_ml:
            return Reason.SEWAGE_FULL
        if self.waste_g - self.collected_g + load.waste_g > self.capacity.waste_g:
            return Reason.BINS_FULL
        return None

    def charge_cents(self, load: Load) -> int:
        """The bill for one operation, rounded up to the cent."""
        millionths = (
            load.water_ml * self.tariffs.water_cents_per_m3
            + load.power_wh * self.tariffs.power_cents_per_kwh * 1000
            + load.sewage_ml * self.tariffs.sewage_cents_per_m3
        )
        return divide_up(millionths, 1_000_000)

    def take(self, load: Load) -> None:
        self.water_ml += load.water_ml
        self.power_wh += load.power_wh
        self.sewage_ml += load.sewage_ml
        self.waste_g += load.waste_g
