"""Pip's routes: timed waypoints, and the Catmull-Rom spline through them."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import count

from labkit.workshop.definitions.familiar import Flight
from labkit.workshop.definitions.fields import Point, milliseconds
from labkit.workshop.rules.state import Waypoint

ORBIT_RADIUS, POINTS_IN_A_LAP = 0.55, 8


def sample(route: Sequence[Waypoint], at: int) -> Waypoint:
    """Interpolate a route: a spline across the floor, and eased height that never overshoots.

    widgets/room/flight.js draws the same curve.
    """
    index = bisect_right(route, at, key=lambda each: each.at)
    if index in (0, len(route)):
        return route[max(0, index - 1)]._replace(at=at)
    before, start, end = route[max(0, index - 2)], route[index - 1], route[index]
    after = route[min(index + 1, len(route) - 1)]
    length = end.at - start.at
    t = (at - start.at) / length
    ease = t * t * (3 - 2 * t)

    def eased(axis: int) -> float:
        return start[axis] + ease * (end[axis] - start[axis])

    def curved(axis: int) -> float:
        leaving = (end[axis] - before[axis]) / (end.at - before.at)
        arriving = (after[axis] - start[axis]) / (after.at - start.at) if after is not end else 0
        return eased(axis) + length * t * (1 - t) * ((1 - t) * leaving - t * arriving)

    return Waypoint(at, curved(1), eased(2), curved(3), eased(4))


def position(route: Sequence[Waypoint], at: int, flight: Flight) -> Point:
    _, x, y, z, afloat = sample(route, at)
    wave = math.sin(math.tau * at / milliseconds(flight.float_seconds))
    return x, y + afloat * wave * (flight.highest - flight.lowest) / 2, z


class Route(list[Waypoint]):
    """A route under construction, which starts at Pip's current position."""

    def distance_to(self, point: Point) -> float:
        return math.hypot(point[0] - self[-1].x, point[2] - self[-1].z)

    def reach(self, point: Point, at: int, afloat: float = 0) -> None:
        x, y, z = (round(each, 3) for each in point)
        self.append(Waypoint(max(at, self[-1].at + 1), x, y, z, afloat))

    def fly(self, point: Point, speed: float, afloat: float = 0) -> None:
        seconds = max(self.distance_to(point), abs(point[1] - self[-1].y), 0.1) / speed
        self.reach(point, self[-1].at + milliseconds(seconds), afloat)

    def dart(self, point: Point, flight: Flight) -> None:
        """Fly to a point, at zip speed for a short burst and then at investigating speed."""
        here, zip_length = self[-1], flight.zip_speed * flight.zip_seconds
        if (distance := self.distance_to(point)) < zip_length + 0.1:
            self.fly(point, flight.zip_speed)
            return
        share = zip_length / distance
        x, z = here.x + share * (point[0] - here.x), here.z + share * (point[2] - here.z)
        self.reach((x, point[1], z), here.at + milliseconds(flight.zip_seconds))
        self.fly(point, flight.investigate_speed)

    def loop(self, shape: Callable[[float], Point], speed: float, until: int) -> None:
        """Repeat a closed path until ``until``. ``shape`` maps an angle to a point on it."""
        for step in count(1):
            if self[-1].at >= until:
                return
            self.fly(shape(math.tau * step / POINTS_IN_A_LAP), speed)


def within_walls(x: float, y: float, z: float) -> Point:
    return min(max(x, -4.7), 4.7), y, min(max(z, -1.9), 1.8)


def circle(centre: Point, height: float, radius: float = ORBIT_RADIUS) -> Callable[[float], Point]:
    x, _, z = centre
    x, z = min(max(x, radius - 4.7), 4.7 - radius), min(max(z, radius - 1.9), 1.8 - radius)
    return lambda angle: (x + radius * math.cos(angle), height, z + radius * math.sin(angle))


def figure_of_eight(centre: Point) -> Callable[[float], Point]:
    x, y, z = centre

    def point(angle: float) -> Point:
        across, up = math.cos(angle), math.sin(2 * angle)
        return within_walls(x + 0.65 * across, y + 0.2 + 0.25 * up, z + 0.4 * math.sin(angle))

    return point
