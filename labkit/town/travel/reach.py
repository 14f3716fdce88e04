"""Shortest ways from many starts to many ends, each search within a limit."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labkit.experiments.workers.machine import usable_cores
from labkit.town.compiling import cached, rule
from labkit.town.map.geometry import Floats

MOST_THREADS, LEAST_ROWS_A_THREAD = 4, 32
BUCKETS, BUCKETS_AN_EDGE = 1024, 2

Integers = NDArray[np.int32]
Places = NDArray[np.uint32]
_cores = cache(usable_cores)


class Links(NamedTuple):
    """A sparse table of costs. Those from start ``n`` are in the rows from ``firsts[n]`` on."""

    firsts: Integers
    ends: Integers
    costs: Floats

    @classmethod
    def of(
        cls, starts: NDArray[np.integer], ends: NDArray[np.integer], costs: Floats, count: int
    ) -> Self:
        order = np.argsort(starts, kind="stable")
        firsts = np.r_[0, np.bincount(starts, minlength=count).cumsum()]
        return cls(
            firsts.astype(np.int32), ends[order].astype(np.int32), costs[order].astype(float)
        )

    @classmethod
    def of_graph(cls, graph: csr_array) -> Self:
        return cls(graph.indptr.astype(np.int32), graph.indices.astype(np.int32), graph.data)

    @property
    def starts(self) -> Integers:
        return np.repeat(np.arange(len(self.firsts) - 1, dtype=np.int32), np.diff(self.firsts))

    def turned(self, count: int) -> Self:
        """From each of so many ends to the starts."""
        return self.of(self.ends, self.starts, self.costs, count)

    def from_row(self, first: int) -> Self:
        """Without the starts before this one."""
        return self._replace(firsts=self.firsts[first:])

    def only(self, is_kept: NDArray[np.bool_]) -> Self:
        firsts = np.r_[0, is_kept.cumsum()][self.firsts].astype(np.int32)
        return type(self)(firsts, self.ends[is_kept], self.costs[is_kept])


def shared_out(work: Callable[[slice], object], count: int) -> None:
    """Do so many rows on all the cores. Compiled code lets go of Python's lock."""
    parts = min(_cores(), MOST_THREADS, count // LEAST_ROWS_A_THREAD + 1)
    ends = [count * part // parts for part in range(parts + 1)]
    first, *others = map(slice, ends, ends[1:])
    with ThreadPoolExecutor(parts) as threads:
        results = threads.map(work, others)
        work(first)
        list(results)


def passed_through(graph: csr_array) -> NDArray[np.bool_]:
    """The nodes with two neighbours or fewer, at which there is no way to choose."""
    return np.asarray(np.diff((graph + graph.T).indptr) <= 2)


@cached
def between_junctions(graph: Links, number: Integers) -> tuple[Integers, Integers, Floats]:
    """The graph of the nodes that have a ``number``. The others are only passed through."""
    firsts, ends = np.zeros(number.max() + 2, np.int32), np.empty(len(graph.ends), np.int32)
    costs, count = np.empty(len(ends)), 0
    for start in range(len(number)):
        if number[start] < 0:
            continue
        for row in range(graph.firsts[start], graph.firsts[start + 1]):
            before, node, cost = start, graph.ends[row] + 0, graph.costs[row]
            while node >= 0 and number[node] < 0:
                step, onward = graph.firsts[node], -1
                while step < graph.firsts[node + 1] and graph.ends[step] == before:
                    step += 1
                if step < graph.firsts[node + 1]:
                    onward, cost = graph.ends[step], cost + graph.costs[step]
                before, node = node, onward
            if node >= 0 and node != start:
                ends[count], costs[count] = number[node], cost
                count += 1
        firsts[number[start] + 1] = count
    return firsts, ends[:count], costs[:count]


@rule
def _unlink(after: Places, before: Places, node: np.uint32) -> None:
    after[before[node]], before[after[node]] = after[node], before[node]
    after[node] = before[node] = node


@rule
def _queue(after: Places, before: Places, node: np.uint32, bucket: int) -> bool:
    """Move a node to the end of a bucket, and say whether it was in none."""
    was_in_none, head = after[node] == node, np.uint32(len(after) - 1 - bucket % BUCKETS)
    _unlink(after, before, node)
    after[node], before[node] = head, before[head]
    after[before[node]] = before[head] = node
    return bool(was_in_none)


@rule
def _leave(exits: Links, best: Floats, furthest: float, found: Floats) -> None:
    for end in range(len(found)):
        for row in range(exits.firsts[end], exits.firsts[end + 1]):
            cost = best[exits.ends[row]] + exits.costs[row]
            found[end] = min(found[end], cost if cost <= furthest else np.inf)


@cached
def costs_from(graph: Links, entries: Links, exits: Links, limit: float, found: Floats) -> None:
    """A search from each start. ``found`` has a row for each, and a column for each end.

    ``entries`` lead from the starts to nodes, and ``exits`` from the ends to nodes. A search goes
    no further than ``limit``, and lowers the costs that ``found`` already has.

    This is Dial's form of Dijkstra's search: nodes wait in a ring of buckets, by their cost. One
    whose cost falls is queued again, so the buckets' width changes the speed and never the result.
    """
    nodes = len(graph.firsts)
    firsts, ends = graph.firsts.view(np.uint32), graph.ends.view(np.uint32)  # never counted back
    best, seen = np.full(nodes, np.inf), np.empty(nodes + 1, np.uint32)
    # Each bucket is a circular list, whose head comes after the nodes.
    after = np.arange(nodes + BUCKETS).astype(np.uint32)
    before = after.copy()
    buckets_a_cost = BUCKETS_AN_EDGE * (len(graph.costs) + 1) / (graph.costs.sum() + 1)
    for start in range(len(found)):
        furthest, waiting, count, nearest = min(limit, found[start].max()), 0, 0, np.inf
        for row in range(entries.firsts[start], entries.firsts[start + 1]):
            node, cost = np.uint32(entries.ends[row]), entries.costs[row]
            if cost < best[node] and cost <= furthest:
                seen[count], count = node, count + (best[node] == np.inf)
                best[node], nearest = cost, min(nearest, cost)
                waiting += _queue(after, before, node, int(cost * buckets_a_cost))
        bucket = int(nearest * buckets_a_cost) if waiting else 0
        while waiting:
            node = after[np.uint32(len(after) - 1 - bucket % BUCKETS)]
            if node >= nodes:
                bucket += 1
                continue
            _unlink(after, before, node)
            waiting, cost = waiting - 1, best[node]
            for edge in range(firsts[node], firsts[node + 1]):
                onward, further = ends[edge], cost + graph.costs[edge]
                if further < best[onward] and further <= furthest:
                    seen[count], count = onward, count + (best[onward] == np.inf)
                    best[onward] = further
                    waiting += _queue(after, before, onward, int(further * buckets_a_cost))
        _leave(exits, best, furthest, found[start])
        for at in range(count):
            best[seen[at]] = np.inf
