"""The places of a neighbourhood and the paths between them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from heapq import heappop, heappush
from typing import Annotated, Self

from pydantic import Field, model_validator

from labkit.core.authored import Authored
from labkit.core.errors import quote, suggest
from labkit.core.fields import Name, Number, Whole

GATE = "gate"
COURTYARD = "courtyard"

Metres = Annotated[Whole, Field(ge=0, le=10_000)]
Tiles = Annotated[Number, Field(ge=-200, le=200)]
Paths = tuple[tuple[Name, Name, Metres], ...]


@dataclass(frozen=True, slots=True)
class Route:
    metres: int
    places: tuple[str, ...]


class Layout(Authored):
    """A walking graph. Coordinates are only for drawing; distances are those of the paths."""

    metres_per_minute: Whole = Field(ge=1, le=1_000, description="Walking speed at pace 1.")
    stairs_metres: Metres = Field(description="From a room to the homes above it.")
    rooms: tuple[Name, ...] = Field(
        min_length=1, max_length=32, description="The places that are rooms 1, 2, 3 and so on."
    )
    paths: Paths = Field(max_length=1_000, description="Each is [from, to, metres].")
    places: dict[Name, tuple[Tiles, Tiles]] = Field(
        max_length=200, description="Where each place is drawn, in tiles east and south."
    )

    @model_validator(mode="after")
    def _is_walkable(self) -> Self:
        needed = [GATE, COURTYARD, *self.rooms]
        if len(set(needed)) < len(needed):
            raise ValueError("each room needs a place of its own, apart from gate and courtyard")
        for name in [*needed, *(end for path in self.paths for end in path[:2])]:
            if name not in self.places:
                hint = suggest(name, self.places).removesuffix(".")
                raise ValueError(f"{quote(name)} is not among the places ({hint})")
        if cut_off := [name for name in needed if name not in _routes(self.paths, GATE)]:
            raise ValueError(f"no path leads from the gate to {', '.join(cut_off)}")
        return self

    def routes_from(self, start: str) -> dict[str, Route]:
        """The shortest way to every place."""
        return _routes(self.paths, start)

    def room_below(self, household: int) -> int:
        return (household - 1) % len(self.rooms) + 1

    def floor_of(self, household: int) -> int:
        return (household - 1) // len(self.rooms) + 1


@lru_cache(maxsize=256)
def _routes(paths: Paths, start: str) -> dict[str, Route]:
    """Dijkstra's algorithm."""
    neighbours = defaultdict(list)
    for one, other, metres in paths:
        neighbours[one].append((other, metres))
        neighbours[other].append((one, metres))
    routes: dict[str, Route] = {}
    frontier: list[tuple[int, tuple[str, ...]]] = [(0, (start,))]
    while frontier:
        metres, places = heappop(frontier)
        if places[-1] not in routes:
            routes[places[-1]] = Route(metres, places)
            for place, further in neighbours[places[-1]]:
                heappush(frontier, (metres + further, (*places, place)))
    return routes
