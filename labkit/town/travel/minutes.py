"""Where a walk, a ride or a drive is timed: from its cost along the streets to its minutes.

The cost of a drive is in minutes already. Any other is in metres.
"""

from labkit.town.compiling import rule
from labkit.town.definitions.assumptions import Assumptions
from labkit.town.map.geometry import Floats
from labkit.town.travel.networks import Mode


def kmh_of(mode: Mode, assumptions: Assumptions) -> float:
    """The usual speed of a mode other than the car."""
    return (assumptions.walking_kmh, assumptions.wheelchair_kmh, assumptions.cycling_kmh)[mode]


def rate_of(mode: Mode, assumptions: Assumptions) -> float:
    """The minutes that one unit of cost takes."""
    return 1 if mode is Mode.CAR else 0.06 / kmh_of(mode, assumptions)


def minutes_of(cost: Floats, mode: Mode, assumptions: Assumptions) -> Floats:
    """At the usual speed. A drive includes parking."""
    if mode is Mode.CAR:
        return cost + assumptions.parking_minutes
    return cost * rate_of(mode, assumptions)


@rule
def trip_minutes(cost: float, rate: float, pace: float, waiting_minutes: float) -> float:
    """One way, in the week. ``pace`` is how many times the usual minutes this adult takes."""
    return cost * rate * pace + waiting_minutes
