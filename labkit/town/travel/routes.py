"""How far each home is from places, by each mode."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from labkit.core.errors import LabError
from labkit.town.definitions.assumptions import Assumptions
from labkit.town.map.extract import Map
from labkit.town.map.geometry import Area, Floats, Point, Points, metres_between
from labkit.town.travel.minutes import minutes_of
from labkit.town.travel.networks import ROUTED, Joined, Mode, Nearest, Network
from labkit.town.travel.obstacles import Obstacles

KEPT_ANSWERS_BYTES = 250_000_000
FURTHEST_SITE_METRES, FURTHEST_OUTLET_METRES = 300, 50_000


def spread_out(points: Sequence[Point], count: int) -> list[list[int]]:
    """Deal places into sets, so that neighbours are in different ones."""
    places, sets = np.array(points), [[at] for at in range(min(count, len(points)))]
    for at in range(count, len(points)):
        max(sets, key=lambda each: metres_between(places[each], places[at]).min()).append(at)
    return sets


def swap_hint(network: Network, points: Points, within_metres: float) -> str:
    """Say what to do about points that lie far from the streets."""
    if (network.straight_metres(points[:, ::-1]) <= within_metres).all():
        return "Latitude and longitude seem to be swapped. Exchange them."
    area = Area.around(network.points)
    return (
        f"The map covers latitudes {area.south:.4f} to {area.north:.4f} and longitudes "
        f"{area.west:.4f} to {area.east:.4f}."
    )


def require_near_streets(network: Network, point: Point, what: str) -> None:
    points = np.array([point])
    if (metres := network.straight_metres(points)[0]) > FURTHEST_SITE_METRES:
        distance = f"{metres / 1000:,.0f} km" if metres >= 10_000 else f"{metres:,.0f} m"
        raise LabError(
            f"{what} at {point[0]}, {point[1]} is {distance} from the nearest street, and may be "
            f"{FURTHEST_SITE_METRES} m at most. {swap_hint(network, points, FURTHEST_SITE_METRES)}"
        )


class Routes:
    """Remembers its latest answers, since most designs share most of their outlets."""

    def __init__(self, town_map: Map, homes: Points, detour_factor: float) -> None:
        streets, obstacles = town_map.streets, Obstacles(town_map.scenery)
        self.networks = {mode: Network(streets, mode, detour_factor, obstacles) for mode in ROUTED}
        self.points, self.home_count, self.detour_factor = homes, len(homes), detour_factor
        self.nearest = lru_cache(min(4096, KEPT_ANSWERS_BYTES // (16 * len(homes))))(self.search)

    @cached_property
    def homes(self) -> dict[Mode, Joined]:
        return {mode: network.join(self.points) for mode, network in self.networks.items()}

    def search(self, mode: Mode, places: tuple[Point, ...], limit: float = np.inf) -> Nearest:
        if not places:
            return Nearest(np.zeros(len(self.points), np.intp), np.full(len(self.points), np.inf))
        return self.networks[mode].nearest(np.array(places), self.homes[mode], limit)

    def quickest(
        self, places: tuple[Point, ...], paces: Mapping[Mode, Floats], assumptions: Assumptions
    ) -> Floats:
        """The minutes to the nearest place, by each household's quickest mode."""
        by_mode = [
            minutes_of(self.nearest(mode, places).cost, mode, assumptions) * paces[mode]
            for mode in ROUTED
            if np.isfinite(paces[mode]).any()
        ]
        return np.asarray(np.min(by_mode, axis=0))
