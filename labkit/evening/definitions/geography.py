"""The places of one setup and the trips between them, which every run of it shares."""

from dataclasses import dataclass, field

from labkit.core.units import divide_up
from labkit.evening.definitions.layout import COURTYARD, GATE, Layout, Route

HOME = "home"


@dataclass(slots=True, eq=False)
class Place:
    """A location: a node of the layout, plus any stairs or outside travel needed to reach it."""

    name: str
    node: str
    routes: dict[str, Route] = field(repr=False)
    stairs_metres: int = 0
    outside_minutes: int = 0


class _TripsFrom(dict[Place, int]):
    def __init__(self, start: Place, metres_per_minute: int, pace: float) -> None:
        self._start, self._speed, self._thousandths = start, metres_per_minute, round(pace * 1000)

    def __missing__(self, end: Place) -> int:
        """ceil((metres / speed + outside minutes) * pace), at least one, in exact arithmetic."""
        start = self._start
        metres = start.routes[end.node].metres + start.stairs_metres + end.stairs_metres
        metres += (start.outside_minutes + end.outside_minutes) * self._speed
        minutes = max(1, divide_up(metres * self._thousandths, self._speed * 1000))
        self[end] = 0 if start is end else minutes
        return self[end]


class Trips(dict[Place, _TripsFrom]):
    """``trips[start][end]`` gives a trip's minutes at one pace, computed on first use."""

    def __init__(self, metres_per_minute: int, pace: float) -> None:
        self._speed, self._pace = metres_per_minute, pace

    def __missing__(self, start: Place) -> _TripsFrom:
        return self.setdefault(start, _TripsFrom(start, self._speed, self._pace))


class Geography:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.gate, self.courtyard = self._at(GATE, GATE), self._at(COURTYARD, COURTYARD)
        self._homes = [self._at(HOME, node, stairs=layout.stairs_metres) for node in layout.rooms]
        self._outlets: dict[tuple[str, str], Place] = {}
        self._trips: dict[float, Trips] = {}

    def _at(self, name: str, node: str, *, stairs: int = 0, outside: int = 0) -> Place:
        return Place(name, node, self._layout.routes_from(node), stairs, outside)

    def outlet(self, name: str, node: str, *, outside: int) -> Place:
        if (name, node) not in self._outlets:
            self._outlets[name, node] = self._at(name, node, outside=outside)
        return self._outlets[name, node]

    def home(self, household: int) -> Place:
        """Return a household's home. Homes above one room share a place, as distances match."""
        return self._homes[self._layout.room_below(household) - 1]

    def trips(self, pace: float) -> Trips:
        if pace not in self._trips:
            self._trips[pace] = Trips(self._layout.metres_per_minute, pace)
        return self._trips[pace]
