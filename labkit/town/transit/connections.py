"""Which buses each home can take to which outlets, today and under a proposal."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property

import numpy as np

from labkit.town.definitions.assumptions import Assumptions
from labkit.town.map.geometry import Point, metres_between
from labkit.town.transit.origins import Origins, origins_of
from labkit.town.transit.router import WITH_SHOPPING_METRES
from labkit.town.transit.table import Service, Wanted
from labkit.town.transit.timetable import Buses
from labkit.town.travel.networks import Mode
from labkit.town.travel.routes import Routes
from labkit.town.travel.table import TravelTable

SMALL_SHOPS_KNOWN = 2  # nobody rides past more small shops than this to get to another
SERVICES_KEPT = 4


class Transit:
    """Remembers the router of each timetable that is in use."""

    def __init__(self, buses: Buses, routes: Routes, assumptions: Assumptions) -> None:
        self._routes, self._assumptions = routes, assumptions
        self.today = cache(lambda changes: self._service(buses, changes))
        self._others: dict[tuple[bytes, int], Service] = {}

    @cached_property
    def origins(self) -> Origins:
        return origins_of(self._routes)

    def service(self, buses: Buses, changes: int) -> Service:
        """Of a proposal's timetable. The plans of a search often have the same."""
        key = buses.digest, changes
        service = self._others.get(key) or self._service(buses, changes)
        self._others = dict([*self._others.items(), (key, service)][-SERVICES_KEPT:])
        return service

    def _service(self, buses: Buses, changes: int) -> Service:
        own = self._assumptions.replace(bus_changes=changes)
        return Service(buses, self._routes, self.origins, own)

    def wanted(
        self, table: TravelTable, outlets: Mapping[int, Point], small: Sequence[int] = ()
    ) -> Wanted:
        """Of these ``outlets``, the ones that each origin knows on foot."""
        known = table.outlet[self.origins.rows, Mode.WALK]
        on_foot, rolling = (
            table.cost[self.origins.rows, mode] for mode in (Mode.WALK, Mode.WHEELCHAIR)
        )
        is_small = np.isin(known, small)
        rank = np.argsort(
            np.argsort(np.where(is_small, on_foot, np.nan), axis=1, kind="stable"), axis=1
        )
        is_wanted, found = ~is_small | (rank < SMALL_SHOPS_KNOWN), {}
        for outlet, point in outlets.items():
            rows, columns = np.nonzero((known == outlet) & is_wanted)
            metres = np.full((2, len(known)), np.nan)
            metres[:, rows] = on_foot[rows, columns], np.maximum(on_foot, rolling)[rows, columns]
            found[outlet] = np.array(point), metres
        return found

    def near(self, wanted: Wanted, buses: Buses) -> Wanted:
        """Only the pairs of which one end is a walk from these buses."""

        def is_near(points: np.ndarray) -> np.ndarray:
            return np.asarray(
                metres_between(points[..., None, :], buses.points).min(axis=-1)
                <= WITH_SHOPPING_METRES
            )

        homes = is_near(self._routes.points[self.origins.rows])
        return {
            at: (point, np.where(homes | is_near(point), metres, np.nan))
            for at, (point, metres) in wanted.items()
        }
