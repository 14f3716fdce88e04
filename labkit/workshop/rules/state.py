"""The state of a workshop. Every time is whole milliseconds since the workshop was made."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, NamedTuple

from pydantic import Field

from labkit.core.luck import Luck
from labkit.tools.rules.state import Tool, YardState
from labkit.workshop.definitions.character import Habit, Pastime
from labkit.workshop.definitions.content import Content
from labkit.workshop.definitions.familiar import PipState
from labkit.workshop.definitions.fields import Mood, Point
from labkit.workshop.definitions.goods import ItemKind, Task

MINUTE_MS = 60_000


class Place(StrEnum):
    BALL_RACK = "ball_rack"
    GEAR_RACK = "gear_rack"
    COURT = "court"
    YARD = "yard"
    BENCH = "bench"  # one of his own tools
    QUEUE = "queue"
    TRAY = "tray"
    DESTROYED = "destroyed"


class Visitor(StrEnum):
    KNOWN = "known"
    UNKNOWN = "unknown"


@dataclass(slots=True)
class Item:
    kind: str
    place: Place
    marker: int | None = None  # on the court
    level: int = 1
    tool: Tool | None = None


@dataclass(slots=True)
class Commission:
    item: str
    task: Task
    dropped_at: int
    done_us: int = 0  # microseconds, so that a slowed millisecond is still a whole number


@dataclass(frozen=True, slots=True)
class Stint:
    """A walk to a spot, and a pastime there."""

    pastime: Pastime
    origin: Point
    spot: Point
    since: int
    arrives: int
    until: int


@dataclass(frozen=True, slots=True)
class Remark:
    text: str
    at: int


@dataclass(slots=True)
class Tinkerer:
    state: str
    stint: Stint
    confidence: float
    spell: int = 0  # these two count his decisions, and are the keys of his random draws
    stints: int = 0
    since: int = 0
    until: int = 0
    stretch: float = 1
    mood: Mood = Mood.CALM
    mood_until: int | None = None
    remark: Remark | None = None
    pokes: int = 0


class Waypoint(NamedTuple):
    """A timed point on a route. ``afloat``, from 0 to 1, scales the bobbing added to ``y``."""

    at: int
    x: float
    y: float
    z: float
    afloat: float = 0


@dataclass(slots=True)
class Pip:
    route: tuple[Waypoint, ...]
    state: PipState = PipState.SLEEPING
    episode: int = 0  # counts Pip's states, and is the key of its random draws
    since: int = 0
    until: int = 0
    curious_about: Point | None = None
    cause: PipState | None = None  # the special state that current conditions call for
    knocks_at: int | None = None
    mood_mirror: Mood = Mood.CALM
    echoes: list[tuple[int, Mood]] = field(default_factory=list)
    name: str | None = None  # if another program has given one


@dataclass(slots=True)
class World:
    content: Content
    seed: int
    tinkerer: Tinkerer
    pip: Pip
    now: int = 0
    unlocked: bool = False
    items: dict[str, Item] = field(default_factory=dict)
    queue: list[Commission] = field(default_factory=list)
    tray: list[Commission] = field(default_factory=list)
    queue_places: int = 1
    finished: int = 0
    destroyed: list[str] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)
    friendship_parts: int = 0  # friendship times MINUTE_MS, so that it stays a whole number
    visitor: Visitor | None = None
    visitor_spoke_at: int | None = None
    scroll_fell_at: int | None = None
    bench_ms: int = 0  # time worked since his tools last took wear
    views: int = 0
    is_drawn: Annotated[bool, Field(exclude=True)] = True  # experiments need no routes
    yard: Annotated[YardState, Field(exclude=True)] = field(default_factory=YardState)

    @property
    def luck(self) -> Luck:
        return Luck(self.seed)

    @property
    def habit(self) -> Habit:
        return self.content.tinkerer.states[self.tinkerer.state]

    @property
    def friendship(self) -> int:
        return self.friendship_parts // MINUTE_MS

    @property
    def tools_here(self) -> list[Tool]:
        return [item.tool for item in self.items.values() if item.tool]

    def kind_of(self, item_id: str) -> ItemKind:
        """Return an item's kind. A tool gets a default kind with the tool's name."""
        item = self.items[item_id]
        if item.tool:
            return ItemKind.model_construct(name=self.yard.name_of(item.tool), price=0)
        return self.content.items.items[item.kind]

    def work_us(self, commission: Commission) -> int:
        return 1000 * self.content.items.work_ms(self.kind_of(commission.item), commission.task)
