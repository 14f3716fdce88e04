"""Journeys over one timetable, with the walks to, from and between its stops."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from labkit.core.units import DAY_MINUTES
from labkit.town.definitions.assumptions import Assumptions
from labkit.town.definitions.hours import DAY_BEGINS
from labkit.town.map.geometry import Floats, Points, in_space
from labkit.town.transit import raptor
from labkit.town.transit.patterns import Pattern, Patterns, patterns_of
from labkit.town.transit.raptor import JOURNEY, NEVER, Labels, Search
from labkit.town.transit.timetable import DAY_SECONDS, FORBIDDEN, Buses
from labkit.town.travel.minutes import kmh_of
from labkit.town.travel.networks import Mode
from labkit.town.travel.reach import Links, shared_out
from labkit.town.travel.routes import FURTHEST_SITE_METRES, Routes

WITH_SHOPPING_METRES, CHANGE_METRES = 800, 500  # the longest walks to a stop, and between two
LONGEST_MINUTES = 120  # of a journey for food
OUT, BACK = 0, 1
ORIGINS_AT_ONCE = 128


class Leg(NamedTuple):
    """One ride. Its times are minutes from 04:00, and ``path`` has its stops."""

    route: str
    boards: str
    alights: str
    departure: float
    arrival: float
    path: Points


def day_begins(weekday: int) -> int:
    return weekday * DAY_SECONDS + 60 * DAY_BEGINS


class Router:
    """For those who walk, or for those who use a wheelchair, at the usual pace."""

    def __init__(self, buses: Buses, routes: Routes, mode: Mode, assumptions: Assumptions) -> None:
        self.buses, self.mode, self._routes = buses, mode, routes
        self.streets, self._rides = routes.networks[mode], assumptions.bus_changes + 1
        self.seconds_a_metre = 3.6 / kmh_of(mode, assumptions)

    @cached_property
    def _patterns(self) -> list[Pattern]:
        return list(patterns_of(self.buses, by_wheelchair=self.mode is Mode.WHEELCHAIR))

    @cached_property
    def _onward(self) -> tuple[Patterns, Links]:
        return Patterns.of(self._patterns, self.buses.stops.height), self._changes()

    @cached_property
    def _backward(self) -> tuple[Patterns, Links]:
        stops, patterns = self.buses.stops.height, [each.backwards() for each in self._patterns]
        return Patterns.of(patterns, stops), self._onward[1].turned(stops)

    @cached_property
    def _is_off_the_map(self) -> Any:  # noqa: ANN401
        return self.streets.straight_metres(self.buses.points) > FURTHEST_SITE_METRES

    def walks(self, points: Points, metres: float = WITH_SHOPPING_METRES) -> Links:
        """The seconds from each point to the stops near it. Off the map, it is a straight line."""
        stops = self.buses.points
        along = self.streets.links(points, stops, metres)
        parts = [(along.starts, along.ends, along.costs)]
        if len(far := np.flatnonzero(self._is_off_the_map)):
            detour, tree = self._routes.detour_factor, KDTree(in_space(stops[far]))
            near = KDTree(in_space(points)).sparse_distance_matrix(
                tree, metres / detour, output_type="ndarray"
            )
            parts.append((near["i"], far[near["j"]], near["v"] * detour))
        starts, ends, costs = map(np.concatenate, zip(*parts, strict=True))
        return Links.of(starts, ends, np.ceil(costs * self.seconds_a_metre), len(points))

    def walking_path(self, start: Points, end: Points) -> Points:
        return self.streets.paths(end[None], start[None], 2 * WITH_SHOPPING_METRES)[0]

    def _changes(self) -> Links:
        """A change at one stop takes no time, unless the feed says otherwise."""
        walks, count = self.walks(self.buses.points, CHANGE_METRES), self.buses.stops.height
        pairs = zip(walks.starts.tolist(), walks.ends.tolist(), strict=True)
        seconds = dict(zip(pairs, walks.costs.tolist(), strict=True))
        seconds |= {(stop, stop): 0 for stop in range(count)}
        seconds |= {(start, end): least for start, end, least in self.buses.changes.iter_rows()}
        rows = np.array([(*pair, e) for pair, e in seconds.items() if e != FORBIDDEN]).reshape(
            -1, 3
        )
        return Links.of(rows[:, 0].astype(int), rows[:, 1].astype(int), rows[:, 2], count)

    def _search(self, way: int, access: Links, egress: Links, destinations: int) -> Search:
        patterns, changes = self._backward if way == OUT else self._onward
        labels = Labels.of(patterns, self._rides, destinations)
        return Search(patterns, changes, access, egress, labels)

    def seconds(self, access: Links, egress: Links, times: Sequence[int]) -> Floats:
        """With at least one ride, and within a day. Indexed by time, origin and destination.

        Both ``access`` and ``egress`` are ``walks``.
        """
        stops, found = (
            self.buses.stops.height,
            np.empty((len(times), len(access.firsts) - 1, len(egress.firsts) - 1)),
        )
        network, at_once = (*self._onward, egress.turned(stops), self._rides), ORIGINS_AT_ONCE

        def search(part: slice) -> None:
            for first in range(part.start, part.stop, at_once):
                own = found[:, first : min(first + at_once, part.stop)]
                walks = np.full((stops, own.shape[1]), NEVER, np.int32)
                rows = slice(*access.firsts[[first, first + own.shape[1]]])
                np.minimum.at(
                    walks,
                    (access.ends[rows], origins[rows] - first),
                    access.costs[rows].astype(np.int32),
                )
                for seconds, at in zip(own, times, strict=True):
                    arrivals = np.full(seconds.shape[::-1], NEVER, np.int32)
                    raptor.arrivals_by_bus(
                        *network, at + DAY_SECONDS, walks + np.int32(at), arrivals
                    )
                    seconds[:] = np.where(arrivals <= at + DAY_SECONDS, arrivals - at, np.inf).T

        origins = access.starts
        shared_out(search, found.shape[1])
        return found

    @cached_property
    def kinds_of_days(self) -> list[int]:
        """A number for each weekday, which is the same for those that have the same trips."""
        days = []
        for begins in map(day_begins, range(7)):
            first, last = begins - 60 * LONGEST_MINUTES, begins + DAY_SECONDS + 60 * LONGEST_MINUTES
            trips = (
                each.departures[(each.arrivals[:, -1] >= first) & (each.departures[:, 0] <= last)]
                for each in self._patterns
            )
            days.append(tuple((each - begins).tobytes() for each in trips))
        return [list(dict.fromkeys(days)).index(each) for each in days]

    def journeys(
        self, outlet: Links, homes: Links, limits: Floats, weekday: int, way: int, step: int
    ) -> Any:  # noqa: ANN401
        """``OUT`` to one outlet, or ``BACK`` from it: a row of ``JOURNEY`` for each home, in order.

        ``outlet`` has its walks, and ``homes`` those from the stops. Where a ``step`` of minutes
        has no journey, it has one of no minutes.
        """
        found = np.zeros((len(limits), DAY_MINUTES // step), JOURNEY)
        begins = day_begins(weekday) if way == BACK else -day_begins(weekday + 1)
        search = self._search(way, outlet, homes, len(limits))
        raptor.journeys_of_a_day(search, begins, limits.astype(np.int32), step, found)
        if way == BACK:
            return found
        found["start"] = DAY_MINUTES - found["start"] - found["minutes"]
        return found.view(np.int32)[:, ::-1].copy().view(JOURNEY)

    def legs(self, start: Points, end: Points, weekday: int, minute: float) -> list[Leg]:
        """The rides of the earliest arrival at one point, for one who leaves another then."""
        begins, stops = day_begins(weekday), self.buses.stops
        egress = self.walks(end[None]).turned(stops.height)
        search = self._search(BACK, self.walks(start[None]), egress, 1)
        patterns, labels, at = search.patterns, search.labels, begins + round(60 * minute)
        raptor.scan(search, 0, at, at + DAY_SECONDS)
        legs, stop = list[Leg](), labels.best_stop[0]
        for ride in range(labels.best_round[0], -1, -1) if labels.best[0] < NEVER else ():
            call, row = labels.boarded[ride, stop], labels.time_row[ride, stop]
            pattern, arrival = patterns.pattern[call], labels.arrived[ride, stop]
            calls = patterns.stop[call : patterns.first_call[pattern + 1]]
            is_there = (calls == stop) & (patterns.arrivals[row : row + len(calls)] == arrival)
            calls = calls[: 2 + is_there[1:].argmax()]
            leg = Leg(
                self.buses.routes["name"][int(patterns.route[pattern])],
                stops["name"][int(calls[0])],
                stops["name"][int(stop)],
                float(patterns.departures[row] - begins) / 60,
                float(arrival - begins) / 60,
                self.buses.points[calls],
            )
            legs.insert(0, leg)
            stop = labels.came_from[ride, calls[0]]
        return legs
