"""The streets that one mode of travel may use, and the shortest ways along them."""

from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from labkit.town.map.geometry import Floats, Points, in_space, metres_between
from labkit.town.map.streets import Streets

OFF_ROAD_MINUTES_A_METRE = 0.06 / 20  # a car covers the straight line to the streets at 20 km/h
# A smaller piece of the network is taken to be cut off only by the edge of the file.
LEAST_SHARE_OF_A_PIECE = 0.25
# Steps can really cut off a few streets. A shorter piece is a garden path or a landing.
LEAST_STEP_FREE_METRES = 300
SEGMENTS_TRIED = 6  # the nearest by their middles, of which one is the nearest of all
AT_THE_END = 0.01  # within this share of a segment from its end, one-way rules do not matter
_TINY = 1e-9  # a sparse graph has no edge of length zero

Rows = NDArray[np.intp]
Nodes = NDArray[np.int32]


class Mode(IntEnum):
    WALK = 0
    WHEELCHAIR = 1
    BICYCLE = 2
    CAR = 3
    DELIVERY = 4


_COLUMNS = {
    Mode.WALK: ("walk", "walk"),
    Mode.WHEELCHAIR: ("wheelchair", "wheelchair"),
    Mode.BICYCLE: ("cycle_along", "cycle_against"),
    Mode.CAR: ("drive_along", "drive_against"),
}
ROUTED = tuple(_COLUMNS)


class Joined(NamedTuple):
    """For each of some points, both ends of the segment that it joins, and the cost of each."""

    nodes: Rows
    costs: Floats
    straight_metres: Floats


class Nearest(NamedTuple):
    """For each home, which of some places is nearest and at what cost, which may be infinite."""

    which: Rows
    cost: Floats


class Network:
    """Costs are in the units of ``Passage``. Trips are routed from the home to the outlet."""

    def __init__(self, streets: Streets, mode: Mode, detour_factor: float) -> None:
        self._streets, self._mode, self.points = streets, mode, streets.points
        self._off_road = detour_factor * (OFF_ROAD_MINUTES_A_METRE if mode is Mode.CAR else 1)

    def _graph_of(self, mode: Mode) -> csr_array:
        """With its edges reversed, since searches begin at the outlets."""
        along, against = (pl.col(name) * pl.col("metres") for name in _COLUMNS[mode])
        segments = self._streets.segments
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
        return csr_array((cost.to_numpy() + _TINY, cells), shape=(size, size))

    @cached_property
    def graph(self) -> csr_array:
        return self._graph_of(self._mode)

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
    def _joinable(self) -> tuple[Rows, Floats, KDTree]:
        """The usable segments: their ends, their cost along and against, and their middles."""
        segments = self._streets.segments
        ends = segments.select("start", "end").to_numpy()
        rates = np.column_stack([segments[name] for name in _COLUMNS[self._mode]])
        is_usable = np.isin(ends, self.usable).all(axis=1) & rates.any(axis=1)
        costs = np.where(rates > 0, rates * segments["metres"].to_numpy()[:, None], np.inf)
        ends = ends[is_usable]
        return ends, costs[is_usable], KDTree(in_space(self.points[ends].mean(axis=1)))

    def straight_metres(self, points: Points) -> Floats:
        return self.join(points).straight_metres

    def join(self, points: Points, *, are_arriving: bool = False) -> Joined:
        """At the nearest spot on a street. Costs are for leaving the points, or for arriving."""
        ends, costs, tree = self._joinable
        if not len(ends):
            never = np.full((len(points), 2), np.inf)
            return Joined(np.zeros(never.shape, dtype=np.intp), never, never[:, 0])
        space, rows = in_space(points), np.arange(len(points))
        near = np.asarray(tree.query(space, [*range(1, min(SEGMENTS_TRIED, len(ends)) + 1)])[1])
        start, end = (in_space(self.points[ends[near, side]]) for side in (0, 1))
        step, offset = end - start, space[:, None] - start
        share = np.clip((offset * step).sum(axis=2) / ((step**2).sum(axis=2) + _TINY), 0, 1)
        best = np.linalg.norm(offset - share[..., None] * step, axis=2).argmin(axis=1)
        segment, share = near[rows, best], share[rows, best][:, None]
        shares = np.hstack([share, 1 - share])
        metres = metres_between(
            points, (self.points[ends[segment]] * shares[:, ::-1, None]).sum(axis=1)
        )
        whole = costs[segment] if are_arriving else costs[segment, ::-1]
        along = np.where(shares > AT_THE_END, whole, 0) * shares
        return Joined(ends[segment], along + metres[:, None] * self._off_road, metres)

    def _search(self, places: Points, limit: float) -> tuple[Floats, Nodes, Nodes]:
        """One search from all the places at once, each of which is added as a node of its own."""
        graph, joined = self.graph, self.join(places, are_arriving=True)
        size, added = graph.shape[0], np.arange(len(places), dtype=np.int32)
        parts = (
            np.concatenate([graph.data, joined.costs.ravel() + _TINY]),
            np.concatenate([graph.indices, joined.nodes.ravel().astype(np.int32)]),
            np.concatenate([graph.indptr, graph.nnz + 2 + 2 * added]).astype(np.int32),
        )
        return dijkstra(
            csr_array(parts, shape=(size + len(places),) * 2),
            indices=size + added,
            min_only=True,
            return_predecessors=True,
            limit=limit,
        )

    def paths(self, place: Points, homes: Points) -> list[Points]:
        """The shortest way from each home to one place, with both of its ends."""
        costs, onward, _ = self._search(place[None], np.inf)
        joined, size, found = self.join(homes), len(self.points), []
        sides = (costs[joined.nodes] + joined.costs).argmin(axis=1)
        for home, first in zip(homes, joined.nodes[np.arange(len(homes)), sides], strict=True):
            nodes = [first]
            while 0 <= (node := onward[nodes[-1]]) < size:
                nodes.append(node)
            found.append(np.vstack([home, self.points[nodes], place]))
        return found

    def nearest(self, places: Points, homes: Joined, limit: float = np.inf) -> Nearest:
        costs, _, sources = self._search(places, limit)
        (one, other), (source, other_source) = (
            (costs[homes.nodes] + homes.costs).T,
            sources[homes.nodes].T,
        )
        which = np.where(one <= other, source, other_source) - len(self.points)
        return Nearest(np.maximum(which, 0).astype(np.intp), np.minimum(one, other))
