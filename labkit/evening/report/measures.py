"""The measures that a comparison reports, each apart, with what it does and does not mean."""

from dataclasses import dataclass

from labkit.core.units import clock, money
from labkit.evening.definitions.scenario import Scenario
from labkit.evening.rules.outcomes import Totals

_MARGINS = {"": 0.25, "cents": 100, "min": 5, "kWh": 0.05}


@dataclass(frozen=True, slots=True)
class Measure:
    key: str
    label: str
    unit: str
    more_is_better: bool
    meaning: str

    @property
    def margin(self) -> float:
        """A mean difference smaller than this is negligible."""
        return _MARGINS[self.unit]

    def of(self, totals: Totals) -> float:
        value: float = getattr(totals, self.key)
        return value

    def show(self, value: float, currency: str, *, digits: int = 3) -> str:
        if self.unit == "cents":
            return money(round(value), currency)
        number = f"{value:,.{digits}f}".rstrip("0").removesuffix(".")
        return f"{number} {self.unit}".strip()

    def show_change(self, change: float, currency: str, *, digits: int = 3) -> str:
        if abs(change) < 1e-9:
            return "same"
        return f"{'+' if change > 0 else ''}{self.show(change, currency, digits=digits)}"


MEASURES = (
    Measure("reached", "Get their evening", "", True, "Enough courtyard minutes after dinner."),
    Measure("fed", "Fed", "", True, "Finished dinner by 22:00."),
    Measure(
        "construction_cents", "Construction", "cents", False, "Building work and opening stock."
    ),
    Measure(
        "net_operating_cents",
        "Net operating cost",
        "cents",
        False,
        "Shift wages, utilities and collection, less local sales.",
    ),
    Measure(
        "food_spending_cents", "Food spending", "cents", False, "What households pay for food."
    ),
    Measure("travel_minutes", "Travel", "min", False, "Everybody's walking, added up."),
    Measure("labour_minutes", "Labour", "min", False, "Home cooking and paid shifts."),
    Measure("courtyard_minutes", "Courtyard time", "min", True, "Everybody's minutes, added up."),
    Measure("energy_kwh", "On-site energy", "kWh", False, "Used inside the block only."),
)


COMMITTED = Measure(
    "committed_cents", "Funds committed", "cents", False, "What a design must be able to afford."
)


def caveats(scenario: Scenario) -> list[str]:
    """What the figures must not be taken for."""
    gathering = scenario.courtyard
    return [
        f"“Get their evening” means at least {gathering.goal_minutes} minutes in the courtyard, "
        f"after dinner, between {clock(gathering.open)} and {clock(gathering.close)}. "
        "It says nothing of other free time, or of wellbeing.",
        "Construction includes the opening stock. Net operating cost is shift wages, utilities and "
        "collection, less local sales.",
        "On-site energy leaves out what the outside shops use, so a lower figure does not show "
        "a smaller footprint.",
        "All figures are synthetic: they describe this model, not a real neighbourhood.",
    ]
