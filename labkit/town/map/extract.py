"""Sort a map's features into streets, buildings, scenery and outlets."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from labkit.core.errors import InputError, quote
from labkit.core.units import counted, listed
from labkit.town.definitions.hours import read_hours
from labkit.town.definitions.outlets import Outlet, Source, as_typed
from labkit.town.definitions.settings import MAX_HOUSEHOLDS, MAX_OUTLETS
from labkit.town.map.buildings import (
    OUTLINE,
    Building,
    building_of,
    buildings_frame,
)
from labkit.town.map.geometry import Area, metres_between, middle
from labkit.town.map.osm import HOW_TO_CUT, Feature, read_features
from labkit.town.map.streets import Streets
from labkit.town.map.tags import Passage, outlet_kind, passage_of, passage_through, scenery_kind

SAME_OUTLET_METRES = 60
CREDIT = "Map data © OpenStreetMap contributors, under the Open Database License."


@dataclass(frozen=True, eq=False)
class Map:
    streets: Streets
    buildings: pl.DataFrame
    scenery: pl.DataFrame


@dataclass
class _Sorter:
    source: str
    area: Area | None
    most_homes: float
    ways: list[tuple[Feature, Passage]] = field(default_factory=list)
    barriers: dict[int, Passage] = field(default_factory=dict)
    buildings: list[Building] = field(default_factory=list)
    scenery: list[tuple[str, str, list[float], list[float]]] = field(default_factory=list)
    outlets: list[Outlet] = field(default_factory=list)
    bad_hours: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, feature: Feature) -> None:
        tags = feature.tags
        if kind := outlet_kind(tags):
            self._add_outlet(feature, kind)
        if feature.id.startswith("node"):
            if "barrier" in tags:
                self.barriers[feature.lines[0][0][0]] = passage_through(tags)
        elif feature.id.startswith("way") and (passage := passage_of(tags)):
            self.ways.append((feature, passage))
            self.counts["cut"] += feature.is_cut
        elif tags.get("building", "no") != "no":
            self._add_building(feature)
        elif kind := scenery_kind(tags):
            for _, points in feature.lines:
                lats, lons = points.T.tolist()
                self.scenery.append((kind, tags.get("name", ""), lats, lons))

    def _add_building(self, feature: Feature) -> None:
        if self.area and not self.area.holds(np.array(middle(feature.lines[0][1]))):
            return
        self.buildings.append(building := building_of(feature))
        self.counts["relations"] += feature.id.startswith("relation")
        self.counts["homes"] += building[3]
        if self.counts["homes"] > self.most_homes:
            raise InputError(
                self.source,
                f"has homes for more than {MAX_HOUSEHOLDS:,} households, which is the limit. "
                "Choose part of it with --area W,S,E,N.",
            )

    def _add_outlet(self, feature: Feature, kind: str) -> None:
        lat, lon = middle(np.vstack([points for _, points in feature.lines]))
        name, hours = (" ".join(feature.tags.get(k, "").split()) for k in ("name", "opening_hours"))
        name = "".join(filter(str.isprintable, name))
        try:
            known = read_hours(hours) if hours else None
        except ValueError:
            self.bad_hours.append(f"{quote(name or feature.id)} ({quote(hours)})")
            known = None
        outlet = Outlet(
            id=feature.id,
            name=name or None,
            kind=kind,
            lat=lat,
            lon=lon,
            hours=known,
            source=Source.MAP,
        )
        if (twin := same_outlet(outlet, self.outlets)) is None:
            self.outlets.append(outlet)
        else:
            self.outlets[twin] = self.outlets[twin].over(outlet)
            self.counts["twins"] += 1
        if len(self.outlets) > MAX_OUTLETS:
            too_many = f"has more food outlets than the limit of {MAX_OUTLETS:,}."
            raise InputError(self.source, f"{too_many} {HOW_TO_CUT}")

    def notes(self) -> Iterator[str]:
        if count := self.counts["cut"]:
            yield f"Cut short at the edge of the file: {counted(count, 'street')}."
        if count := self.counts["relations"]:
            yield f"Mapped as relations, and included: {counted(count, 'building')}."
        if count := self.counts["twins"]:
            yield f"Mapped twice, and counted once: {counted(count, 'outlet')}."
        if self.bad_hours:
            yield (
                f"The hours of {listed(self.bad_hours, 5)} cannot be read as those of an ordinary "
                "week, so usual hours are assumed. Correct them in outlets.csv."
            )


def same_outlet(outlet: Outlet, others: list[Outlet]) -> int | None:
    """Find it among the others: by its ID, or as one of its name and sort on the same spot."""
    places = np.array([each.point for each in others]).reshape(-1, 2)
    is_near = metres_between(places, np.array(outlet.point)) < SAME_OUTLET_METRES
    for at, each in enumerate(others):
        if each.id == outlet.id:
            return at
        if is_near[at]:
            names = [as_typed(name) for name in (each.name, outlet.name) if name]
            are_shops = len(names) == 2 and each.filled.is_grocery and outlet.filled.is_grocery
            if len(set(names)) < 2 and (are_shops or each.kind == outlet.kind):
                return at
    return None


def read_map(
    path: Path, area: Area | None, *, is_sampled: bool
) -> tuple[Map, list[Outlet], list[str]]:
    """Buildings come from ``area``, and all else from the whole file. Also returns notes.

    If the households are given or ``is_sampled``, the map may hold more homes than their limit.
    """
    sorter = _Sorter(str(path), area, MAX_HOUSEHOLDS * (10 if is_sampled else 1))
    for feature in read_features(path):
        sorter.add(feature)
    streets = Streets.of(sorter.ways, sorter.barriers) if sorter.ways else None
    if streets is None or not streets.segments["walk"].sum():
        raise InputError(str(path), "has no streets to walk on. Export the whole map of an area.")
    schema = {"kind": pl.String, "name": pl.String} | OUTLINE
    scenery = pl.DataFrame(sorter.scenery, schema=schema, orient="row")
    buildings = buildings_frame(sorter.buildings, scenery)
    return Map(streets, buildings, scenery), sorter.outlets, list(sorter.notes())
