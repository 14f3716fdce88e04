"""What OpenStreetMap's tags mean for travel, homes and food."""

import re
from collections.abc import Mapping
from typing import NamedTuple

Tags = Mapping[str, str]

# In km/h, with stops. These are the defaults of the OSRM router's car profile.
CAR_SPEEDS = {
    "motorway": 90,
    "trunk": 85,
    "primary": 65,
    "secondary": 55,
    "tertiary": 40,
    "motorway_link": 45,
    "trunk_link": 40,
    "primary_link": 30,
    "secondary_link": 25,
    "tertiary_link": 20,
    "unclassified": 25,
    "residential": 25,
    "living_street": 10,
    "service": 15,
    "road": 25,
}
SHARE_OF_THE_LIMIT = 0.8
PUSHING = 3  # a metre of pushing a bicycle takes as long as this many of riding it

_RIDDEN = {"cycleway", "path", "track"}
_WALKED = {"footway", "pedestrian", "steps", "corridor", "bridleway", "platform", "elevator"}
_FORBIDDEN = {"no", "private", "agricultural", "forestry", "delivery", "military", "emergency"}
_ON_FOOT = ("foot", "access")
_BY_BICYCLE = ("bicycle", "vehicle", "access")
_BY_CAR = ("motorcar", "motor_vehicle", "vehicle", "access")
_STOPS_WHEELCHAIRS = {"stile", "turnstile", "kissing_gate", "full-height_turnstile"}
_STOPS_CARS = {"bollard", "block", "cycle_barrier", "bus_trap", "jersey_barrier", "planter"}

HOUSES = {"house", "detached", "semidetached_house", "bungalow", "farm", "static_caravan"}
HOMES = {*HOUSES, "residential", "apartments", "terrace", "dormitory"}
NOT_RESIDENTIAL = {"industrial", "commercial", "retail", "railway", "garages", "military"}
NOT_RESIDENTIAL |= {"farmyard", "greenhouse_horticulture", "allotments", "cemetery"}
OTHER_USES = ("shop", "amenity", "office", "craft", "tourism", "leisure", "man_made", "power")
OUTLET_KEYS = ("shop", "amenity", "social_facility")
_OUTLETS = {
    ("social_facility", "food_bank"): "food_bank",
    ("social_facility", "soup_kitchen"): "soup_kitchen",
    ("amenity", "food_bank"): "food_bank",
    ("amenity", "marketplace"): "market",
    ("shop", "supermarket"): "supermarket",
    ("shop", "convenience"): "convenience",
    ("shop", "grocery"): "convenience",
    ("shop", "general"): "convenience",
    ("shop", "greengrocer"): "greengrocer",
}
_SCENERY = {
    "natural": {"water": "water", "wood": "wood"},
    "waterway": {"river": "river", "canal": "river", "stream": "river", "riverbank": "water"},
    "leisure": {"park": "park", "garden": "park", "playground": "park", "pitch": "park"},
    "landuse": {"forest": "wood", "grass": "park", "meadow": "park", "reservoir": "water"},
}
SCENERY_KEYS = tuple(_SCENERY)


class Passage(NamedTuple):
    """What a metre of a street costs each mode, or 0 where it may not go.

    That is in metres on foot and by wheelchair, in metres of riding, and in minutes of driving.
    """

    walk: float = 1
    wheelchair: float = 1
    cycle_along: float = 1
    cycle_against: float = 1
    drive_along: float = 1
    drive_against: float = 1


def _is_allowed(tags: Tags, keys: tuple[str, ...], *, usually: bool) -> bool:
    """The most specific tag decides. A general permission does not open a motorway to walkers."""
    for key in keys:
        if key in tags:
            is_forbidden = _FORBIDDEN.issuperset(tags[key].split(";"))
            return not is_forbidden and (usually or key != "access")
    return usually


def _directions(tags: Tags, key: str) -> tuple[bool, bool]:
    is_implied = tags.get("junction") in ("roundabout", "circular") or tags["highway"] == "motorway"
    oneway = tags.get(key) or tags.get("oneway", "yes" if is_implied else "no")
    return oneway != "-1", oneway not in ("yes", "true", "1")


def _car_kmh(tags: Tags) -> float:
    if limit := re.fullmatch(r"([1-9]\d{0,2}) ?(mph|km/h)?", tags.get("maxspeed", "")):
        return int(limit[1]) * (1.609 if limit[2] == "mph" else 1) * SHARE_OF_THE_LIMIT
    return CAR_SPEEDS.get(tags["highway"], CAR_SPEEDS["living_street"])


def passage_of(tags: Tags) -> Passage | None:
    """None for a way that is no street, or that nobody may use."""
    highway = tags.get("highway")
    if highway not in {*CAR_SPEEDS, *_RIDDEN, *_WALKED}:
        return None
    is_open = not highway.startswith("motorway") and tags.get("motorroad") != "yes"
    walks = _is_allowed(tags, _ON_FOOT, usually=is_open)
    is_step_free = highway != "steps" or tags.get("ramp:wheelchair") == "yes"
    rolls = walks and tags.get("wheelchair", "yes" if is_step_free else "no") != "no"
    rides = _is_allowed(tags, _BY_BICYCLE, usually=is_open and highway not in _WALKED)
    rides = rides and tags.get("bicycle") != "dismount" and highway != "steps"
    pushes = PUSHING * (walks and highway != "steps")
    drives = _is_allowed(tags, _BY_CAR, usually=highway in CAR_SPEEDS)
    passage = Passage(
        walks,
        rolls,
        *(1 if rides and may else pushes for may in _directions(tags, "oneway:bicycle")),
        *(0.06 / _car_kmh(tags) * (drives and may) for may in _directions(tags, "oneway")),
    )
    return passage if any(passage) else None


def passage_through(barrier: Tags) -> Passage:
    """1 for each mode that can pass a gate or a bollard, and otherwise 0."""
    is_awkward = barrier["barrier"] in _STOPS_WHEELCHAIRS
    walks = _is_allowed(barrier, _ON_FOOT, usually=True)
    rolls = walks and barrier.get("wheelchair", "no" if is_awkward else "yes") != "no"
    cycles = rolls or _is_allowed(barrier, _BY_BICYCLE, usually=not is_awkward)
    is_narrow = is_awkward or barrier["barrier"] in _STOPS_CARS
    drives = _is_allowed(barrier, _BY_CAR, usually=not is_narrow)
    return Passage(walks, rolls, cycles, cycles, drives, drives)


def outlet_kind(tags: Tags) -> str | None:
    kinds = (_OUTLETS.get((key, tags.get(key, "").partition(";")[0])) for key in OUTLET_KEYS[::-1])
    return next(filter(None, kinds), None)


def scenery_kind(tags: Tags) -> str | None:
    if tags.get("landuse") in NOT_RESIDENTIAL:
        return "works"
    return next(filter(None, (kinds.get(tags.get(k, "")) for k, kinds in _SCENERY.items())), None)


def number_in(tags: Tags, key: str) -> float | None:
    match = re.fullmatch(r"\d{1,4}(\.\d+)?", tags.get(key, ""))
    return float(match[0]) if match else None
