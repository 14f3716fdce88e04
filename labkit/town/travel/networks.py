"""The streets that one mode of travel may use, and the shortest ways along them."""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from labkit.town.map.geometry import Floats, Points
from labkit.town.map.streets import Streets
from labkit.town.travel.enclaves import TINY, Layered, layered
from labkit.town.travel.joining import Segments
from labkit.town.travel.obstacles import Obstacles
from labkit.town.travel.reach import (
    Links,
    between_junctions,
    costs_from,
    passed_through,
    shared_out,
)

OFF_ROAD_MINUTES_A_METRE = 0.06 / 20  # a car covers the straight line to the streets at 20 km/h
# A smaller piece of the network is taken to be cut off only by the edge of the file.
LEAST_SHARE_OF_A_PIECE = 0.25
# Steps can really cut off a few streets. A shorter piece is a garden path or a landing.
LEAST_STEP_FREE_METRES = 300
AT_THE_END = 0.01  # within this share of a segment from its end, one-way rules do not matter

PAIRS_AT_ONCE = 4_000_000

Rows = NDArray[np.intp]
Nodes = NDArray[np.int32]


class Mode(IntEnum):
    WALK = 0
    WHEELCHAIR = 1
    BICYCLE = 2
    CAR = 3
    DELIVERY = 4
    LIFT = 5  # in somebody else's car
    BUS = 6  # or any other vehicle with a timetable


_COLUMNS = {
    Mode.WALK: ("walk", "walk"),
    Mode.WHEELCHAIR: ("wheelchair", "wheelchair"),
    Mode.BICYCLE: ("cycle_along", "cycle_against"),
    Mode.CAR: ("drive_along", "drive_against"),
}
_PRIVATE = {
    Mode.WALK: "private_walk",
    Mode.WHEELCHAIR: "private_walk",
    Mode.BICYCLE: "private_cycle",
    Mode.CAR: "private_drive",
}
ROUTED = tuple(_COLUMNS)


class Joined(NamedTuple):
    """For each of some points, both ends of the segment that it joins, and the cost of each."""

    nodes: Rows
    costs: Floats
    straight_metres: Floats
    is_cut_off: NDArray[np.bool_]  # by an obstacle from every street, so that its line crosses one


class Nearest(NamedTuple):
    """For each home, which of some places is nearest and at what cost, which may be infinite."""

    which: Rows
    cost: Floats


class Network:
    """Costs are in the units of ``Passage``. Trips are routed from the home to the outlet."""

    def __init__(
        self, streets: Streets, mode: Mode, detour_factor: float, obstacles: Obstacles | None = None
    ) -> None:
        self._obstacles = obstacles
        self._streets, self._mode, self.points = streets, mode, streets.points
        self._joins = lru_cache(8)(self._find_joins)  # the stops are asked for again and again
        self._off_road = detour_factor * (OFF_ROAD_MINUTES_A_METRE if mode is Mode.CAR else 1)

    def _graph_of(self, mode: Mode, *, is_public: bool = False) -> csr_array:
        """With its edges reversed, since searches begin at the outlets."""
        along, against = (pl.col(name) * pl.col("metres") for name in _COLUMNS[mode])
        segments = self._streets.segments
        if is_public:
            segments = segments.filter(pl.col(_PRIVATE[mode]) == 0)
        edges = pl.concat(
            [
                segments.filter(pl.col(name) > 0).select(row=row, column=column, cost=cost)
                for name, row, column, cost in (
                    (_COLUMNS[mode][0], "end", "start", along),
                    (_COLUMNS[mode][1], "start", "end", against),
                )
            ]
        )
        row, column, cost = edges.group_by("row", "column").min().sort("row", "column")
        size = len(self.points)
        cells = (row.to_numpy().astype(np.int32), column.to_numpy().astype(np.int32))
        return csr_array((cost.to_numpy() + TINY, cells), shape=(size, size))

    @cached_property
    def graph(self) -> csr_array:
        return self._graph_of(self._mode)

    @cached_property
    def _layered(self) -> Layered:
        return layered(self.graph, self._graph_of(self._mode, is_public=True))

    @staticmethod
    def _piece_lengths(graph: csr_array) -> tuple[NDArray[np.int32], Floats]:
        """The piece that each node is in, and the length of each piece."""
        count, piece = connected_components(graph, connection="strong")
        edges = graph.tocoo()
        within = piece[edges.row] == piece[edges.col]
        return piece, np.bincount(piece[edges.row], edges.data * within, count) / 2

    @cached_property
    def pieces(self) -> tuple[int, int]:
        """How many unconnected pieces there are, and how many of them are used."""
        piece, lengths = self._piece_lengths(self.graph)
        return int((lengths > 0).sum()), len(np.unique(piece[self.usable]))

    @cached_property
    def usable(self) -> Rows:
        """The nodes at which a home or an outlet may join."""
        is_wheelchair = self._mode is Mode.WHEELCHAIR
        piece, lengths = self._piece_lengths(
            self._graph_of(Mode.WALK) if is_wheelchair else self.graph
        )
        is_usable = ((lengths > 0) & (lengths >= LEAST_SHARE_OF_A_PIECE * lengths.max()))[piece]
        if is_wheelchair:
            piece, lengths = self._piece_lengths(self.graph)
            least = min(LEAST_STEP_FREE_METRES, LEAST_SHARE_OF_A_PIECE * lengths.max())
            is_usable &= ((lengths > 0) & (lengths >= least))[piece]
        if self._mode is Mode.CAR:  # nobody parks on a motorway
            beside = self._streets.segments.filter(pl.col("walk") > 0)
            is_usable &= np.isin(np.arange(len(piece)), beside.select("start", "end").to_numpy())
        return np.flatnonzero(is_usable)

    @cached_property
    def _joinable(self) -> tuple[Rows, Floats, Segments]:
        """The usable segments: their ends, their cost along and against, and where they lie."""
        segments = self._streets.segments
        ends = segments.select("start", "end").to_numpy()
        rates = np.column_stack([segments[name] for name in _COLUMNS[self._mode]])
        is_usable = np.isin(ends, self.usable).all(axis=1) & rates.any(axis=1)
        costs = np.where(rates > 0, rates * segments["metres"].to_numpy()[:, None], np.inf)
        is_private = segments[_PRIVATE[self._mode]].to_numpy()[is_usable] > 0
        ends = ends[is_usable]
        return ends, costs[is_usable], Segments(self.points[ends], is_private)

    def straight_metres(self, points: Points) -> Floats:
        """To the nearest street, whatever lies between."""
        ends, _, segments = self._joinable
        return segments.nearest(points).metres if len(ends) else np.full(len(points), np.inf)

    def _join_both_ways(self, points: Points) -> list[Joined]:
        ends, costs, segments = self._joinable
        if not len(ends):
            never = np.full((len(points), 2), np.inf)
            nodes = np.zeros(never.shape, dtype=np.intp)
            return [Joined(nodes, never, never[:, 0], never[:, 0] < 0)] * 2
        segment, share, metres, is_cut_off = segments.nearest(points, self._obstacles)
        shares, off_road = np.column_stack([share, 1 - share]), metres[:, None] * self._off_road
        return [
            Joined(ends[segment], along + off_road, metres, is_cut_off)
            for whole in (costs[segment, ::-1], costs[segment])
            for along in [np.where(shares > AT_THE_END, whole, 0) * shares]
        ]

    def join(self, points: Points, *, are_arriving: bool = False) -> Joined:
        """At the nearest spot on a street. Costs are for leaving the points, or for arriving."""
        return self._join_both_ways(points)[are_arriving]

    def _search(self, places: Points, limit: float) -> tuple[Floats, Nodes, Nodes]:
        """One search from all the places at once, each of which is added as a node of its own."""
        (graph, arriving, _), joined = self._layered, self.join(places, are_arriving=True)
        size, added = graph.shape[0], np.arange(len(places), dtype=np.int32)
        parts = (
            np.concatenate([graph.data, joined.costs.ravel() + TINY]),
            np.concatenate([graph.indices, arriving[joined.nodes.ravel()].astype(np.int32)]),
            np.concatenate([graph.indptr, graph.nnz + 2 + 2 * added]).astype(np.int32),
        )
        return dijkstra(
            csr_array(parts, shape=(size + len(places),) * 2),
            indices=size + added,
            min_only=True,
            return_predecessors=True,
            limit=limit,
        )

    def paths(self, places: Points, homes: Points, limit: float = np.inf) -> list[Points]:
        """The shortest way from each home to the nearest place, with both of its ends."""
        costs, onward, _ = self._search(places, limit)
        joined, original, found = self.join(homes), self._layered.original, []
        sides = (costs[joined.nodes] + joined.costs).argmin(axis=1)
        for home, first in zip(homes, joined.nodes[np.arange(len(homes)), sides], strict=True):
            nodes = [first]
            while 0 <= (node := onward[nodes[-1]]) < len(original):
                nodes.append(node)
            end = places[max(node - len(original), 0)]
            found.append(np.vstack([home, self.points[original[nodes]], end]))
        return found

    @cached_property
    def _onward(self) -> Links:
        return Links.of_graph(csr_array(self._layered.graph.T))

    @cached_property
    def _is_passed_through(self) -> NDArray[np.bool_]:
        return passed_through(self._layered.graph)

    def _find_joins(self, points: bytes) -> list[Links]:
        """From each point to the nodes at which it joins: for leaving it, and for arriving."""
        leaving, arriving = self._join_both_ways(np.frombuffer(points).reshape(-1, 2))
        count = len(leaving.nodes)
        sides = (
            (leaving.nodes, leaving.costs),
            (self._layered.arriving[arriving.nodes], arriving.costs),
        )
        joins = (
            Links.of(np.arange(count).repeat(2), n.ravel(), c.ravel(), count) for n, c in sides
        )
        return [each.only(np.isfinite(each.costs)) for each in joins]

    def _batches(
        self, starts: Points, ends: Points, limit: float, known: Floats | None
    ) -> Iterator[Floats]:
        """The rows of ``between``, searched from the side that has fewer points, which is first."""
        is_turned = len(ends) < len(starts)
        sides = [self._joins(starts.tobytes())[0], self._joins(ends.tobytes())[1]]
        entries, exits = sides[::-1] if is_turned else sides
        graph = Links.of_graph(self._layered.graph) if is_turned else self._onward
        # Only junctions are searched, and the nodes at which a point joins.
        is_kept = ~self._is_passed_through
        is_kept[entries.ends] = is_kept[exits.ends] = True
        number = np.where(is_kept, is_kept.cumsum() - 1, -1).astype(np.int32)
        graph = Links(*between_junctions(graph, number))
        entries, exits = (each._replace(ends=number[each.ends]) for each in (entries, exits))
        rows, columns = sorted((len(starts), len(ends)))
        at_once = max(PAIRS_AT_ONCE // max(columns, 1), 1)

        def search(found: Floats, first: int, part: slice) -> None:
            own = entries.from_row(first + part.start)
            costs_from(graph, own, exits, float(limit), found[part])

        for first in range(0, rows, at_once):
            if known is None:
                found = np.full((min(at_once, rows - first), columns), np.inf)
            else:
                found = (known.T if is_turned else known)[first : first + at_once].copy()
            shared_out(partial(search, found, first), len(found))
            yield found

    def between(self, starts: Points, ends: Points, known: Floats | None = None) -> Floats:
        """From each start to each end, or the ``known`` cost of another way if that is less."""
        found = np.vstack(list(self._batches(starts, ends, np.inf, known)))
        found = found.T if len(ends) < len(starts) else found
        found[(starts[:, :1] == ends[:, 0]) & (starts[:, 1:] == ends[:, 1])] = 0
        return found

    def links(self, starts: Points, ends: Points, limit: float) -> Links:
        """Only the pairs that are within the limit."""
        parts, first = [(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))], 0
        for found in self._batches(starts, ends, limit, None) if len(starts) and len(ends) else ():
            rows, columns = np.nonzero(np.isfinite(found))
            parts.append((rows + first, columns, found[rows, columns]))
            first += len(found)
        *pairs, costs = map(np.concatenate, zip(*parts, strict=True))
        rows, columns = pairs[::-1] if len(ends) < len(starts) else pairs
        return Links.of(rows, columns, costs, len(starts))

    def nearest(self, places: Points, homes: Joined, limit: float = np.inf) -> Nearest:
        costs, _, sources = self._search(places, limit)
        (one, other), (source, other_source) = (
            (costs[homes.nodes] + homes.costs).T,
            sources[homes.nodes].T,
        )
        which = np.where(one <= other, source, other_source) - len(self._layered.original)
        return Nearest(np.maximum(which, 0).astype(np.intp), np.minimum(one, other))
