"""Places at which a service could open, and what to call them."""

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from labkit.core.units import listed
from labkit.town.map.geometry import Points, in_space
from labkit.town.map.networks import Network
from labkit.town.map.streets import Streets

JUNCTIONS_APART_METRES, NEAR_HOMES_METRES = 150, 400
MOST_JUNCTIONS = 1_000


def lying_apart(points: Points, metres: float) -> list[int]:
    """Go through the points in order, and keep each that is not near one already kept."""
    space = in_space(points)
    tree, is_near, kept = KDTree(space), np.zeros(len(points), dtype=bool), []
    for at, point in enumerate(space):
        if not is_near[at]:
            kept.append(at)
            is_near[tree.query_ball_point(point, metres)] = True
    return kept


def junctions(network: Network, homes: Points) -> Points:
    """Near homes, and further apart in a large town. Where junctions are few, streets fill in."""
    nodes = network.usable
    distance = KDTree(in_space(homes)).query(in_space(network.points[nodes]))[0]
    nodes = nodes[distance <= max(NEAR_HOMES_METRES, np.min(distance))]
    ways_out = np.minimum(np.diff(network.graph.indptr)[nodes], 3)
    points = network.points[nodes[np.argsort(-ways_out, kind="stable")]].round(6)
    metres = float(JUNCTIONS_APART_METRES)
    while len(kept := lying_apart(points, metres)) > MOST_JUNCTIONS:
        metres *= 1.3
    return points[kept]


def street_names(streets: Streets, points: Points) -> list[str | None]:
    """The named streets that meet nearest to each point, if any are near."""
    named = streets.segments.filter(pl.col("name") != "", pl.col("walk") > 0)
    ends = pl.concat(named.select("name", node=end) for end in ("start", "end"))
    names: list[str | None] = [None] * len(points)
    if ends.height:
        tree = KDTree(in_space(streets.points[ends["node"].to_numpy()]))
        for at, (metres, row) in enumerate(zip(*tree.query(in_space(points)), strict=True)):
            if metres <= JUNCTIONS_APART_METRES:
                meeting = ends.filter(node=ends["node"][int(row)])["name"].unique().sort()
                names[at] = "Near " * bool(metres > 30) + listed(meeting.to_list()[:2])
    return names
