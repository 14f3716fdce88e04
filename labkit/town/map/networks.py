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
_TINY = 1e-9  # a sparse graph has no edge of length zero

Rows = NDArray[np.intp]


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
    """The node at which each of some points joins a network, and the cost of getting there."""

    node: Rows
    cost: Floats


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
    def _tree(self) -> KDTree:
        return KDTree(in_space(self.points[self.usable]))

    def straight_metres(self, points: Points) -> Floats:
        return self.join(points).cost / self._off_road

    def join(self, points: Points) -> Joined:
        if not len(self.usable):
            return Joined(np.zeros(len(points), dtype=np.intp), np.full(len(points), np.inf))
        node = self.usable[self._tree.query(in_space(points))[1]]
        return Joined(node, metres_between(points, self.points[node]) * self._off_road)

    def nearest(self, places: Points, homes: Joined, limit: float = np.inf) -> Nearest:
        """One search from all the places at once, each of which is added as a node of its own."""
        graph, joined = self.graph, self.join(places)
        size, added = graph.shape[0], np.arange(len(places), dtype=np.int32)
        parts = (
            np.concatenate([graph.data, joined.cost + _TINY]),
            np.concatenate([graph.indices, joined.node.astype(np.int32)]),
            np.concatenate([graph.indptr, graph.nnz + 1 + added]).astype(np.int32),
        )
        costs, _, sources = dijkstra(
            csr_array(parts, shape=(size + len(places),) * 2),
            indices=size + added,
            min_only=True,
            return_predecessors=True,
            limit=limit,
        )
        which = np.maximum(sources[homes.node] - size, 0).astype(np.intp)
        return Nearest(which, costs[homes.node] + homes.cost)
