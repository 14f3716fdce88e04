"""Where everything stands: the scenario's own places, and the world outside the gate."""

import math
from itertools import pairwise

from labkit.core.luck import Luck
from labkit.evening.definitions.layout import COURTYARD, GATE
from labkit.evening.definitions.scenario import Scenario
from labkit.views.evening.block.camera import Spot
from labkit.views.evening.block.painter import Frame
from labkit.views.kit.sketch import Point

ROOM_WIDTH, ROOM_DEPTH, STOREY = 4.8, 4.0, 1.35


class Site:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        layout = scenario.layout
        self.places = layout.places
        self.rooms = {number: self._room(node) for number, node in enumerate(layout.rooms, 1)}
        self.room_at = {node: number for number, node in enumerate(layout.rooms, 1)}
        self.gate, self.courtyard = Frame(*self.places[GATE]), Frame(*self.places[COURTYARD])

        xs, ys = zip(*self.places.values(), strict=True)
        self.road_y = max(self.gate.y + 3, max(ys) + 3)
        self.work = Frame(self.gate.x + 6.5, self.road_y + 2.3)
        sides = (min(xs) - 6.4, max(xs) + 6.4)
        self.shops = {
            key: Frame(sides[index % 2] + (index // 2) * (-4.6, 4.6)[index % 2], self.road_y - 8)
            for index, key in enumerate(scenario.shops)
        }
        shop_xs = [shop.x for shop in self.shops.values()]
        self.bounds = (
            min(*shop_xs, min(xs) - 2) - 3,
            min(*ys, self.road_y - 8) - 3.6,
            max(*shop_xs, max(xs) + 2, self.work.x + 2) + 3,
            self.road_y + 4.4,
        )
        self.trees = self._plant_trees()

    def _room(self, node: str) -> Frame:
        """Place a room facing its route to the courtyard, rounded to a compass direction."""
        x, y = self.places[node]
        to_x, to_y = self.places[self.scenario.layout.routes_from(node)[COURTYARD].places[1]]
        yard_x, yard_y = self.places[COURTYARD]
        # If the first step is diagonal, the courtyard's direction breaks the tie.
        east, south = to_x - x + (yard_x - x) / 100, to_y - y + (yard_y - y) / 100
        if abs(east) > abs(south):
            return Frame(x, y, 0, (math.copysign(1, east), 0))
        return Frame(x, y, 0, (0, math.copysign(1, south)))

    @property
    def extent(self) -> list[Spot]:
        """The points that the initial view must include."""
        frames = [*self.rooms.values(), *self.shops.values(), self.courtyard, self.work]
        corners = [(x, y, z) for x in (-3.2, 3.2) for y in (-2.8, 2.8) for z in (0, 2.6)]
        return [frame.spot(*corner) for frame in frames for corner in corners]

    def door(self, room: int) -> Point:
        return self.rooms[room].spot(0, ROOM_DEPTH / 2 + 0.6)[:2]

    def waypoint(self, node: str) -> Point:
        return self.door(self.room_at[node]) if node in self.room_at else self.places[node]

    def road_to(self, shop: str) -> list[Point]:
        x, y, _ = self.shops[shop].spot(0, 2)
        return [(self.gate.x, self.gate.y), (self.gate.x, self.road_y), (x, self.road_y), (x, y)]

    def footpath(self) -> list[Point]:
        x, y, _ = self.shops[self.scenario.footpath.shop].spot(0, 2.4)
        start, level = self.gate.x, self.road_y - 2.3
        bends = [(0.08, level), (0.45, level), (0.62, level - 0.9), (0.8, y + 0.6), (1, y)]
        return [(start, self.gate.y), *((start + (x - start) * share, at) for share, at in bends)]

    def room_under(self, point: Point) -> int | None:
        for number, room in self.rooms.items():
            reach_x, reach_y = map(abs, room.direction(ROOM_WIDTH / 2, ROOM_DEPTH / 2))
            if abs(point[0] - room.x) <= reach_x and abs(point[1] - room.y) <= reach_y:
                return number
        return None

    def _plant_trees(self) -> list[tuple[Frame, float]]:
        """Place trees wherever there is room, each with a number from 0 to 1 for its look."""
        left, top, right, bottom = self.bounds
        ways = [[self.places[a], self.places[b]] for a, b, _ in self.scenario.layout.paths]
        ways += [*map(self.road_to, self.shops), self.footpath()]
        ways.append([(left, self.road_y), (right, self.road_y)])
        taken = [(along(way, step / 24), 2.3) for way in ways for step in range(25)]
        taken += [((f.x, f.y), 4.2) for f in (*self.rooms.values(), *self.shops.values())]
        taken += [((self.courtyard.x, self.courtyard.y), 6.2), ((self.work.x, self.work.y), 6)]
        luck, trees = Luck(0), []
        for attempt in range(160):
            x = left + 1 + (right - left - 2) * luck.uniform("x", attempt)
            y = top + 1 + (bottom - top - 2) * luck.uniform("y", attempt)
            if all(math.dist((x, y), centre) > radius for centre, radius in taken):
                trees.append((Frame(x, y), luck.uniform("look", attempt)))
                taken.append(((x, y), 3))
        return trees


def along(points: list[Point], share: float) -> Point:
    """The point that lies this share of the way along a line."""
    remaining = share * sum(math.dist(a, b) for a, b in pairwise(points))
    for a, b in pairwise(points):
        length = math.dist(a, b)
        if 0 < length >= remaining:
            part = remaining / length
            return a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part
        remaining -= length
    return points[-1]
