"""An evening as the browser needs it, to draw any moment: who does what, where and when."""

from functools import cache
from itertools import product

import numpy as np

from labkit.evening.definitions.geography import Place
from labkit.evening.recording import Recording
from labkit.evening.rules.run import Run
from labkit.evening.rules.state import Activity
from labkit.views.evening.block import palette, rooms, sprites
from labkit.views.evening.block.painter import Frame
from labkit.views.evening.block.scenery import LAMPS
from labkit.views.evening.block.site import ROOM_DEPTH, STOREY, Site
from labkit.views.kit.sketch import Colour, Point, Sketch

ACTIVITIES = {activity: number for number, activity in enumerate(Activity)}


class _Places:
    """Where each of an evening's places is in the picture, and the ways between them."""

    def __init__(self, site: Site, run: Run) -> None:
        self._site, self._run = site, run
        self._outlets = {each.place: each for each in run.evening.outlets}
        self._shop_keys = {shop.name: key for key, shop in site.scenario.shops.items()}

    def _is_a_shop(self, place: Place) -> bool:
        return place in self._outlets and self._outlets[place].room is None

    def kind_and_frame(self, place: Place) -> tuple[str, Frame]:
        site, evening = self._site, self._run.evening
        if place is evening.gate:
            return "work", site.work
        if place is evening.courtyard:
            return "courtyard", site.courtyard
        if self._is_a_shop(place):
            return "shop", site.shops[self._shop_keys[place.name]].moved(forward=-0.8)
        return "service" if place in self._outlets else "home", site.rooms[site.room_at[place.node]]

    def _beyond(self, place: Place) -> list[Point]:
        """The way from the gate to a place outside it."""
        site = self._site
        if place is self._run.evening.gate:
            return [(site.gate.x, site.road_y)]
        if not self._is_a_shop(place):
            return []
        key = self._shop_keys[place.name]
        by_footpath = self._run.setup.design.footpath and key == site.scenario.footpath.shop
        return site.footpath() if by_footpath else site.road_to(key)

    def way(self, start: Place, end: Place) -> list[Point]:
        inside = map(self._site.waypoint, start.routes[end.node].places)
        return [*reversed(self._beyond(start)), *inside, *self._beyond(end)]


def _people(recording: Recording) -> list[tuple[int, ...]]:
    """A row for each resident, in the order that ``readPerson`` in tracks.js reads."""
    evening, rows = recording.run.evening, []
    for person, reached_at in zip(evening.people, recording.reached_at, strict=True):
        resident, members = person.resident, person.household.members
        look = sprites.look_of(resident.id, resident.household)
        floor = evening.scenario.layout.floor_of(resident.household)
        colours = map(_COLOURS.index, (look.shirt, look.skin, look.hair))
        seat = members.index(person), len(members)
        rows.append((person.turn, floor, *seat, reached_at or 0, look.haircut, *colours))
    return rows


_COLOURS = [*palette.HOUSEHOLDS, *palette.SKINS, *palette.HAIRS]


def tracks_of(site: Site, recording: Recording) -> dict[str, object]:
    places, gathering = _Places(site, recording.run), site.scenario.courtyard
    numbers, ways, rows = dict[Place, int](), dict[tuple[Place, Place], int](), []
    for number, person in enumerate(recording.run.evening.people):
        for each in recording.stretches(person):
            if each.activity is Activity.WALK:
                where = ways.setdefault((each.came_from, each.place), len(ways))
            else:
                where = numbers.setdefault(each.place, len(numbers))
            rows.append(
                (number, ACTIVITIES[each.activity], each.start, each.end, where, each.is_carrying)
            )
    return {
        "people": np.array(_people(recording), "<u2").tobytes(),
        "stretches": np.array(rows, "<u2").tobytes(),
        "places": [
            {"kind": kind, "frame": [frame.x, frame.y, *frame.facing]}
            for kind, frame in map(places.kind_and_frame, numbers)
        ],
        "ways": [np.round(places.way(*pair), 2).tolist() for pair in ways],
        "courtyard": [site.courtyard.x, site.courtyard.y],
        "gathering": [gathering.open, gathering.close],
    }


@cache
def props() -> dict[str, object]:
    """What is the same in every evening: the people's outlines, and where things stand."""
    # Placeholder colours mark the parts that the browser fills with each resident's own.
    shirt, skin, hair = (Colour(1, 2, n) for n in range(3))
    own = {shirt: "shirt", skin: "skin", hair: "hair", sprites.sleeve(shirt): "sleeve"}
    shapes: dict[tuple[str, str, float], int] = {}

    def numbered(sketch: Sketch) -> list[int]:
        return [
            shapes.setdefault((path, own.get(colour, colour.css), alpha), len(shapes))
            for path, colour, alpha in sketch.paths()
        ]

    looks = [sprites.Look(shirt, skin, hair, haircut) for haircut in range(sprites.HAIRCUTS)]
    figures = {f"badge 0 {look.haircut}": numbered(sprites.badge(look)) for look in looks}
    for look, pose, beat in product(looks, sprites.Pose, (0, 1)):
        name = f"{pose.name.lower()} {beat} {look.haircut}"
        figures[name] = numbered(sprites.figure(look, pose, beat))
    return {
        "activities": list(Activity),
        "shapes": list(shapes),
        "figures": figures,
        "colours": [[each.css, sprites.sleeve(each).css] for each in _COLOURS],
        "lamps": LAMPS,
        "room": {
            "depth": ROOM_DEPTH,
            "storey": STOREY,
            "stove": rooms.HOME_STOVE,
            "table": rooms.HOME_TABLE,
            "counter": rooms.COUNTER,
            "tables": rooms.DINING_TABLES,
        },
    }
