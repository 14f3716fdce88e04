"""Where each resident is to be seen at a moment, and in what pose."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from labkit.evening.definitions.geography import Place
from labkit.evening.rules.run import Run
from labkit.evening.rules.state import Activity, Outlet, Person
from labkit.views.evening.block import rooms
from labkit.views.evening.block.camera import Spot
from labkit.views.evening.block.painter import Frame
from labkit.views.evening.block.site import ROOM_DEPTH, STOREY, Site, along
from labkit.views.evening.block.sprites import Pose
from labkit.views.kit.sketch import Point

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class Group(Enum):
    """People who share a patch of the picture."""

    WORK = auto()
    WALKING = auto()
    COURTYARD = auto()
    QUEUE = auto()
    INSIDE = auto()
    ELSEWHERE = auto()  # in or above a room, on a floor that is not in view


# Up to this many residents are all drawn. With more, each group shows a few and a count.
ALL_SHOWN = 30
_FEW = {
    Group.WORK: (24, "at work"),
    Group.WALKING: (48, ""),
    Group.COURTYARD: (18, "in the courtyard"),
    Group.QUEUE: (8, "queueing"),
    Group.INSIDE: (8, "inside"),
    Group.ELSEWHERE: (5, ""),
}
_POSES = {
    Activity.COOK: Pose.COOK,
    Activity.SHIFT: Pose.COOK,
    Activity.EAT: Pose.EAT,
    Activity.SHOP: Pose.CARRY,
    Activity.COURTYARD: Pose.CHEER,
}


@dataclass(slots=True)
class Figure:
    person: Person
    spot: Spot
    pose: Pose | None  # None: shown as a badge
    heading: Point = (0, 0)


class Crowd:
    """``figures`` to draw, and ``counts`` to write where there are more people than are drawn."""

    def __init__(self, site: Site, run: Run, floor: int, moment: float, picked: str | None) -> None:
        self._site, self._run, self._floor, self._moment = site, run, floor, moment
        self._outlets = {outlet.place: outlet for outlet in run.evening.outlets}
        self._shop_keys = {shop.name: key for key, shop in site.scenario.shops.items()}
        self.figures: list[Figure] = []
        self.counts: list[tuple[Spot, str]] = []
        self.is_large = len(run.evening.people) > ALL_SHOWN

        groups: defaultdict[tuple[Group, Frame], list[Person]] = defaultdict(list)
        for person in run.evening.people:
            groups[self._group_of(person)].append(person)
        for (group, frame), people in groups.items():
            if group in (Group.QUEUE, Group.COURTYARD):
                people.sort(key=lambda person: (person.since, person.turn))
            most, words = _FEW[group]
            is_roomy = not self.is_large and group not in (Group.ELSEWHERE, Group.WORK)
            shown, hidden = (people, []) if is_roomy else (people[:most], people[most:])
            shown[-1] = next((each for each in hidden if each.resident.id == picked), shown[-1])
            self.figures += self._arrange(group, frame, shown)
            if group is Group.WORK or (hidden and group is not Group.WALKING):
                text = f"{len(people):,} {words}" if words else f"+{len(hidden):,}"
                self.counts.append((self._label_spot(group, frame), text))

    def _label_spot(self, group: Group, frame: Frame) -> Spot:
        if group is Group.WORK:
            return frame.spot(-6.4, 0)
        if group is Group.COURTYARD:
            return frame.spot(0, 3.4)
        x, y, z = self.figures[-1].spot
        return (x + 1.2, y, z) if group is Group.ELSEWHERE else (x + 2, y, z - 0.5)

    def _group_of(self, person: Person) -> tuple[Group, Frame]:
        site, place = self._site, person.place
        if person.activity is Activity.WALK:
            return Group.WALKING, site.gate
        if place is self._run.evening.gate:
            return Group.WORK, site.work
        if place is self._run.evening.courtyard:
            return Group.COURTYARD, site.courtyard
        outlet = self._outlets.get(place)
        if outlet and outlet.room is None:
            return Group.QUEUE, site.shops[self._shop_keys[place.name]].moved(forward=-0.8)
        room = site.rooms[site.room_at[place.node]]
        if person.activity is Activity.QUEUE:
            return Group.QUEUE, room
        floor = 0 if outlet else site.scenario.layout.floor_of(person.resident.household)
        group = Group.INSIDE if floor == self._floor else Group.ELSEWHERE
        return group, room.moved(up=STOREY if self._floor else 0)

    def _arrange(self, group: Group, frame: Frame, people: list[Person]) -> Iterator[Figure]:
        for index, person in enumerate(people):
            pose = _POSES.get(person.activity, Pose.STAND)
            match group:
                case Group.WALKING:
                    yield self._walking(person)
                case Group.WORK:
                    row, column = divmod(index, 8)
                    spot = frame.spot(column * 0.95 - 3.5 + row % 2 * 0.4, row * 0.9 - 0.8)
                    yield Figure(person, spot, pose)
                case Group.COURTYARD:
                    spacing = min(0.52, 9.5 / len(people))
                    radius, angle = math.sqrt(2.2 + spacing * index), GOLDEN_ANGLE * index
                    x, y = radius * math.cos(angle), radius * math.sin(angle)
                    yield Figure(person, frame.spot(x, y), pose, (-x, -y))
                case Group.QUEUE:
                    row, column = divmod(index, 8)
                    across = (column if row % 2 == 0 else 7 - column) * 0.85 - 2
                    yield Figure(person, frame.spot(across, ROOM_DEPTH / 2 + 1.5 + row), pose)
                case Group.INSIDE:
                    yield Figure(person, frame.spot(*self._indoors(person, index, people)), pose)
                case Group.ELSEWHERE:
                    x = frame.x + (index - (len(people) - 1) / 2) * 0.85
                    yield Figure(
                        person, (x, frame.y, frame.z + (-1.9 if self._floor else 1.9)), None
                    )

    def _indoors(self, person: Person, index: int, people: list[Person]) -> Point:
        outlet = self._outlets.get(person.place)
        if outlet is None:
            members = person.household.members
            cooking = person.activity is Activity.COOK
            return (
                rooms.HOME_STOVE
                if cooking
                else rooms.home_seat(members.index(person), len(members))
            )
        if person.activity is Activity.EAT:
            diners = [each for each in people if each.activity is Activity.EAT]
            return rooms.dining_seat(diners.index(person), len(diners))
        if person.activity is Activity.SHOP:
            return index % 4 - 1.5, index // 4 * 0.7 - 0.5
        return rooms.COUNTER

    def _walking(self, person: Person) -> Figure:
        start, end = person.came_from, person.place
        route = [
            *reversed(self._beyond(start)),
            *map(self._site.waypoint, start.routes[end.node].places),
            *self._beyond(end),
        ]
        minutes = (person.until or person.since + 1) - person.since
        share = min(max((self._moment - person.since) / minutes, 0), 0.99)
        (x, y), (next_x, next_y) = along(route, share), along(route, share + 0.01)
        # Offset each walker a little, so that those who walk together can be told apart.
        aside = GOLDEN_ANGLE * person.turn
        spot = (x + 0.45 * math.cos(aside), y + 0.45 * math.sin(aside), 0)
        pose = Pose.CARRY if person.carrying else Pose.WALK
        return Figure(person, spot, pose, (next_x - x, next_y - y))

    def _beyond(self, place: Place) -> list[Point]:
        """Return the route from the gate to a place outside it."""
        site = self._site
        if place is self._run.evening.gate:
            return [(site.gate.x, site.road_y)]
        outlet: Outlet | None = self._outlets.get(place)
        if outlet is None or outlet.room is not None:
            return []
        key = self._shop_keys[place.name]
        by_footpath = self._run.setup.design.footpath and key == site.scenario.footpath.shop
        return site.footpath() if by_footpath else site.road_to(key)
