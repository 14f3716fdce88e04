"""The search along the streets, against SciPy's Dijkstra."""

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from scipy.sparse.csgraph import dijkstra

from labkit.town.travel.reach import BUCKETS, BUCKETS_AN_EDGE, Links, costs_from, shared_out


def tangle(rng):
    """One-way streets of every length from a millimetre to a thousand kilometres."""
    graph = csr_array(random_array((300, 300), density=0.01, rng=rng))
    graph.data = 10 ** rng.uniform(-3, 6, graph.nnz)
    return graph


def long_road(rng):
    """With side roads, and so long that the ring of buckets comes round several times."""
    nodes = np.arange(4 * BUCKETS // BUCKETS_AN_EDGE)
    starts, ends = np.r_[nodes[:-1], nodes[:-3]], np.r_[nodes[1:], nodes[3:]]
    costs = (ends - starts) * rng.uniform(50, 150, len(starts))
    graph = csr_array((costs, (starts, ends)), shape=(len(nodes),) * 2)
    return csr_array(graph + graph.T)


def joins(rng, points, nodes):
    """Each point joins two nodes, and some lie far from them."""
    return rng.integers(nodes, size=(points, 2)), 10 ** rng.uniform(0, 5.5, (points, 2))


def links(nodes, costs):
    return Links.of(np.arange(len(nodes)).repeat(2), nodes.ravel(), costs.ravel(), len(nodes))


@pytest.mark.parametrize("limit", [np.inf, 30_000.0])
@pytest.mark.parametrize("streets", [tangle, long_road])
def test_the_costs_are_the_shortest_within_the_limit_or_else_those_known(streets, limit):
    graph = streets(rng := np.random.default_rng(0))
    (starts, leaving), (ends, arriving) = (joins(rng, n, graph.shape[0]) for n in (20, 30))
    along = dijkstra(graph, indices=starts.ravel())[:, ends.ravel()].reshape(20, 2, 30, 2)
    shortest = (leaving[:, :, None, None] + along + arriving).min(axis=(1, 3))
    known = np.where(np.arange(20)[:, None] % 2, rng.uniform(0, 50_000, shortest.shape), np.inf)
    wanted, found = np.minimum(known, np.where(shortest <= limit, shortest, np.inf)), known.copy()
    costs_from(Links.of_graph(graph), links(starts, leaving), links(ends, arriving), limit, found)
    assert found == pytest.approx(wanted, rel=1e-12)
    assert 0.05 < (found < known).mean() < 0.95


@pytest.mark.parametrize("count", [0, 1, 33, 1000])
def test_each_row_is_done_once(count):
    done = np.zeros(count, int)
    shared_out(lambda rows: np.add(done[rows], 1, out=done[rows]), count)
    assert done.tolist() == [1] * count


def test_an_error_in_the_last_rows_is_not_lost():
    with pytest.raises(ZeroDivisionError):
        shared_out(lambda rows: 1 / (1000 - rows.stop), 1000)
