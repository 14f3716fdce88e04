"""Everything that is known about a town, and what is worked out from it once."""

import json
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Self

import numpy as np
import polars as pl

from labkit.core.errors import LabError, quote, suggest
from labkit.core.units import listed
from labkit.importing.causes import Cause, Diagnosis
from labkit.town.definitions.assumptions import OF_BUSES, Assumptions
from labkit.town.definitions.calibration import Calibration
from labkit.town.definitions.outlets import BEYOND, Outlet, as_typed, name_in
from labkit.town.definitions.ranges import Ranges
from labkit.town.definitions.settings import Settings
from labkit.town.map.exits import exits_of
from labkit.town.map.extract import Map
from labkit.town.map.floors import SHOPS, floor_areas
from labkit.town.map.geometry import Floats, Point, in_space, metres_between
from labkit.town.map.zones import COUNTED, ZONE, Zones
from labkit.town.population.arrays import Population
from labkit.town.population.completing import MARKS, as_given
from labkit.town.population.groups import MADE_FROM
from labkit.town.population.residents import Residents
from labkit.town.population.zone_counts import ZoneCounts
from labkit.town.transit.connections import Transit
from labkit.town.transit.once import once
from labkit.town.transit.table import BusTable, Wanted, bus_table
from labkit.town.transit.timetable import Buses
from labkit.town.travel.networks import Rows
from labkit.town.travel.routes import Routes, spread_out
from labkit.town.travel.table import TravelTable, travel_table

OUTLETS_KNOWN = 8  # of each kind and size, to each household
SIZE_CLASSES_M2 = (500, 2500)
AT_AN_EXIT_METRES = 50
NO_OUTLET = Diagnosis("has no food outlet, so everybody would seem to go hungry.", Cause.NO_OUTLET)


@dataclass(frozen=True, eq=False, repr=False)
class TownData:
    """``notices`` say what was odd about the files that it was read from.

    ``own_columns`` are the user's columns that play no part, by table, kept for saving. Those of
    the outlets have an ``id``, and the others a row for each row of their table. ``listed``
    has the ID of each outlet from the user's list, with the map's record of it if there is one.
    """

    settings: Settings
    map: Map
    shops: tuple[Outlet, ...]
    households: pl.DataFrame
    people: pl.DataFrame
    notices: tuple[str, ...] = ()
    own_columns: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    listed: Mapping[str, Outlet | None] = field(default_factory=dict)
    calibration: Calibration | None = None
    zones: Zones | None = None
    buses: Buses = field(default_factory=Buses.of)

    def __getstate__(self) -> dict[str, Any]:
        """Without what has been worked out, but for the fingerprint."""
        return {
            name: getattr(self, name) for name in (*(e.name for e in fields(self)), "fingerprint")
        }

    def corrected(
        self, shops: tuple[Outlet, ...], name: str, currency: str, assumptions: Assumptions
    ) -> Self:
        """None of these changes the residents or their routes, which need not be found again."""
        settings = self.settings.assuming(assumptions).replace(name=name, currency=currency)
        if (shops, settings) == (self.shops, self.settings):
            return self
        return self._with(shops=shops, settings=settings)

    def with_calibration(self, calibration: Calibration | None) -> Self:
        return self if calibration is self.calibration else self._with(calibration=calibration)

    def _with(self, **changes: Any) -> Self:  # noqa: ANN401
        place = replace(self, **changes)
        vars(place).update(residents=self.residents, routes=self.routes, _census=self._census)
        return place

    @property
    def name(self) -> str:
        return self.settings.name

    @cached_property
    def _census(self) -> bytes:
        digest = sha256()
        for table in (self.households, self.people):
            digest.update(table.write_csv().encode())
        for table in (self.map.streets.nodes, self.map.streets.segments.drop("highway", "name")):
            digest.update(np.ascontiguousarray(table.to_numpy(), dtype=float).tobytes())
        digest.update(self.map.scenery.drop("name").write_ndjson().encode())  # for its obstacles
        digest.update(self.buses.digest + (self.zones.digest if self.zones else b""))
        return digest.digest()

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that can change a result."""
        described = [
            each.model_dump(mode="json")
            for each in (self.settings, *self.filled_shops, *self.shops)
        ]
        fitted = self.calibration.to_json() if self.calibration else b""
        return sha256(json.dumps(described).encode() + fitted + self._census).hexdigest()

    @cached_property
    def residents(self) -> Residents:
        return Residents(
            self.households,
            Population.of(self.households, self.people),
            self.settings.low_income_below,
        )

    @cached_property
    def zone_rows(self) -> Rows:
        """Each household's row among the zones, or their number if it is in none."""
        assert self.zones
        rows = dict(zip(self.zones.frame["id"], range(len(self.zones)), strict=True))
        return np.array([rows.get(each, len(rows)) for each in self.households[ZONE]])

    @cached_property
    def zone_counts(self) -> ZoneCounts | None:
        return ZoneCounts.of(self.zones, self.residents.points, self.settings.low_income_below)

    @cached_property
    def weights(self) -> Floats:
        """How many real households each one stands for."""
        return (
            self.zones.weights_of(self.zone_rows) if self.zones else np.ones(self.households.height)
        )

    @cached_property
    def is_sample(self) -> bool:
        return bool((self.weights != 1).any())

    @cached_property
    def homes_in_space(self) -> Floats:
        return in_space(self.residents.points)

    @property
    def homes(self) -> pl.DataFrame:
        """To which results can be added. In a sample, each has a ``weight``."""
        homes = self.households.select("id", "lat", "lon")
        return homes.with_columns(weight=self.weights) if self.is_sample else homes

    @property
    def ranges(self) -> Ranges:
        """Of the assumptions and shares that a world draws. Without buses, theirs are left out."""
        return {n: e for n, e in self.settings.ranges.items() if self.buses or n not in OF_BUSES}

    @cached_property
    def given_people(self) -> Population:
        """Without whatever was drawn, so that a world can draw it again."""
        return as_given(self.households, self.people)

    @cached_property
    def measured_floors(self) -> dict[str, float]:
        """The floor area of each shop whose building is on the map, by its ID."""
        return floor_areas(self.shops, self.map.buildings)

    def filled(self, outlet: Outlet) -> Outlet:
        """With every term, in the town's own money."""
        if outlet.floor_m2 is None and outlet.id in self.measured_floors:
            outlet = outlet.model_copy(update={"floor_m2": self.measured_floors[outlet.id]})
        return outlet.filled_in(self.settings.money_scale)

    @cached_property
    def filled_shops(self) -> tuple[Outlet, ...]:
        return tuple(map(self.filled, self.shops))

    @property
    def local_shops(self) -> list[Outlet]:
        """Filled, and without the shops beyond the map."""
        return [each for each in self.filled_shops if not self.is_beyond(each)]

    @cached_property
    def exits(self) -> list[Point]:
        return exits_of(self.map.streets)

    def is_beyond(self, outlet: Outlet) -> bool:
        """Once the user gives those shops a position of their own, they are an ordinary outlet."""
        if outlet.id != BEYOND:
            return False
        metres = metres_between(np.array(self.exits), np.array(outlet.point))
        return bool(metres.min() < AT_AN_EXIT_METRES)

    def entrances(self, outlet: Outlet) -> list[Point]:
        return self.exits if self.is_beyond(outlet) else [outlet.point]

    @cached_property
    def routes(self) -> Routes:
        return Routes(self.map, self.residents.points, self.settings.detour_factor)

    def travel_without(self, closed: Collection[int]) -> TravelTable:
        """A household knows the nearest few outlets of each class: the near, large and cheap.

        Those of a class are dealt into sets, and it knows the nearest of each set. That takes one
        search of the streets for each set, however many outlets there are.
        """
        alike, shops = defaultdict[object, list[int]](list), self.filled_shops
        for at, shop in enumerate(shops):
            size = bisect(SIZE_CLASSES_M2, shop.floor_m2 or 0)
            is_cheap = (
                shop.price(self.settings.assumptions)
                < self.settings.assumptions.supermarket_price_cents
            )
            kind = "shop" if shop.kind in SHOPS else shop.kind
            if at not in closed:
                alike[kind, shop.group, size, is_cheap, self.is_beyond(shop)].append(at)
        columns = [
            {rows[each]: self.entrances(shops[rows[each]]) for each in dealt}
            for rows in alike.values()
            for dealt in spread_out([shops[at].point for at in rows], OUTLETS_KNOWN)
        ]
        return travel_table(self.routes, columns)

    @cached_property
    def travel_table(self) -> TravelTable:
        return self.travel_without(())

    @cached_property
    def transit(self) -> Transit:
        return Transit(self.buses, self.routes, self.settings.assumptions)

    def wanted_by_bus(self, table: TravelTable) -> Wanted:
        shops = {
            at: each
            for at, each in enumerate(self.filled_shops)
            if not (self.is_beyond(each) or each.delivers_minutes)
        }
        small = [
            at
            for at, e in shops.items()
            if e.kind in SHOPS and (e.floor_m2 or 0) < SIZE_CLASSES_M2[0]
        ]
        return self.transit.wanted(table, {at: each.point for at, each in shops.items()}, small)

    @cached_property
    def bus_table(self) -> Callable[[int], BusTable]:
        """From a limit on changes to today's journeys."""

        def table(changes: int) -> BusTable:
            if not self.buses:
                return bus_table(self.households.height, [])
            service = 0, self.transit.today(changes), self.wanted_by_bus(self.travel_table)
            return bus_table(self.households.height, [service])

        return once(table)

    @cached_property
    def _mostly_drawn(self) -> set[str]:
        """The columns of households and people, and ``position``."""
        return {
            name
            for table in (self.households, self.people)
            for name, count in table.select(MARKS.explode().value_counts())
            .unnest("assumed")
            .iter_rows()
            if name and count > table.height / 2
        }

    def is_assumed(self, group: str) -> bool:
        """Were its members drawn, or placed, without regard to where such people really live?"""
        column = group.partition("=")[0].strip()
        if column in ("all", "dwelling"):
            return False
        if self.zones and (column == ZONE or self._is_counted(column)):
            return False
        source = column if column in self.households else MADE_FROM.get(column)
        return bool(self._mostly_drawn & {"position", source})

    def _is_counted(self, column: str) -> bool:
        """By the zones, for most households."""
        name = {"position": "households", "cars": "carless", "size": "mean_size"}.get(
            column, column
        )
        counts = self.zone_counts
        return bool(counts and name in COUNTED and counts.covers(name).mean() > 0.5)

    def shop_named(self, name: str) -> int:
        """The position of the outlet with this ID or name."""
        by_id = [at for at, each in enumerate(self.shops) if each.id == name]
        wanted = as_typed(name)
        found = by_id or [at for at, e in enumerate(self.shops) if as_typed(e.title) == wanted]
        if len(found) > 1:
            ids = listed([self.shops[at].id for at in found])
            raise LabError(f"{len(found)} outlets are called {quote(name)}. Use an ID: {ids}.")
        if not found and (made := name_in(name)):
            raise LabError(
                f"The outlet {quote(made)} has gone from the town's list, "
                "or has another name or position there. Choose it again, or leave it out."
            )
        if not found:
            known = dict.fromkeys(each.name or each.id for each in self.shops)
            raise LabError(f"There is no outlet {quote(name)}. {suggest(name, known)}")
        return found[0]

    def require_food(self) -> None:
        if not self.local_shops:
            raise LabError(f"{self.settings.name} {NO_OUTLET}")
