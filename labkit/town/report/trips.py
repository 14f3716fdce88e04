"""One day's errands as ways along the streets, for a map to play."""

import math
from typing import NamedTuple

import numpy as np

from labkit.core.luck import Luck
from labkit.town.map.geometry import Points
from labkit.town.map.networks import Mode
from labkit.town.rules.layout import Layout
from labkit.town.rules.state import WARM_UP_DAYS, Kind

MOST_WATCHED = 10_000
_SERVED, _WASTED = (Kind.SHOPPED, Kind.ATE_OUT), (Kind.SOLD_OUT, Kind.GAVE_UP)


class Trip(NamedTuple):
    """There and back along ``path``. Times are minutes from 04:00."""

    row: int
    mode: Mode
    is_wasted: bool
    sets_out: float
    arrives: float
    leaves: float
    path: Points


def one_in(households: int) -> int:
    """Of a large town, only every so many households are followed."""
    return math.ceil(households / MOST_WATCHED)


def trips_on(layout: Layout, luck: Luck, weekday: int) -> list[Trip]:
    """Deliveries are left out, since nobody leaves home for them."""
    homes = layout.place.residents.points
    week = layout.play(luck, range(0, len(homes), one_in(len(homes))))
    events = week.events[week.events["day"] == WARM_UP_DAYS + weekday]
    events = events[np.isin(events["kind"], _SERVED + _WASTED)]
    options = week.options[events["option"]]
    rows = np.searchsorted(week.households["last_option"], events["option"], side="right")
    trips = []
    for mode, outlet in sorted({*options[["mode", "outlet"]].tolist()}):
        if mode != Mode.DELIVERY:
            own = np.flatnonzero((options["mode"] == mode) & (options["outlet"] == outlet))
            place = np.array(layout.changes.outlets[outlet].point)
            paths = layout.place.routes.networks[Mode(mode)].paths(place, homes[rows[own]])
            for at, path in zip(own, paths, strict=True):
                event, travel = events[at], options["minutes"][at]
                arrives, stay = event["minute"], event["minutes"] - 2 * travel
                times = (arrives - travel, arrives, arrives + stay)
                trips.append(
                    Trip(int(rows[at]), Mode(mode), event["kind"] in _WASTED, *times, path)
                )
    return trips
