"""The state of an evening in progress. The rules that change it are in ``rules``."""

from collections import deque
from dataclasses import dataclass, field
from enum import Enum, IntEnum, StrEnum, auto

from labkit.evening.events import Event, Reason
from labkit.evening.hours import START
from labkit.evening.layout import Route
from labkit.evening.ledger import SHARED_FUNDS, Ledger
from labkit.evening.roster import Resident
from labkit.evening.scenario import Scenario
from labkit.evening.service import Offer
from labkit.evening.supplies import Load, Supplies

HOME = "home"


class Activity(StrEnum):
    WORK = "work"
    WALK = "walk"
    QUEUE = "queue"
    SHOP = "shop"
    COOK = "cook"
    EAT = "eat"
    SHIFT = "shift"
    WAIT = "wait"
    COURTYARD = "courtyard"
    REST = "rest"


class Dinner(Enum):
    """How far a household's own dinner has come."""

    NONE = auto()
    BEING_FETCHED = auto()
    UNCOOKED = auto()
    BLOCKED = auto()
    COOKING = auto()
    READY = auto()


class Turn(IntEnum):
    """The order of things within one minute."""

    COLLECTION = 0
    PERSON = 1
    OUTLET = 2


@dataclass(slots=True, eq=False)
class Place:
    """Somewhere to be: a node of the layout, and how far beyond it."""

    name: str
    node: str
    routes: dict[str, Route] = field(repr=False)
    stairs_metres: int = 0
    outside_minutes: int = 0


@dataclass(slots=True, eq=False)
class Outlet:
    """An outside shop, or a service in a room."""

    index: int
    place: Place
    room: int | None
    offer: Offer
    open: int
    close: int
    visit_minutes: int
    places: int
    stock: int
    price_cents: int
    account: str
    load: Load
    staffed_from: int | None = None
    worker: "Person | None" = field(default=None, repr=False)
    worker_ready_at: int | None = None
    queue: "deque[Person]" = field(default_factory=deque, repr=False)
    serving: int = 0
    built_event: int | None = None
    sale_event: int | None = None
    vacancy_event: int | None = None


@dataclass(slots=True, eq=False)
class Household:
    account: str
    home: Place
    members: "list[Person]" = field(default_factory=list, repr=False)
    dinner: Dinner = Dinner.NONE
    fetcher: "Person | None" = field(default=None, repr=False)
    ready_at: int = START
    portions: int = 0
    blocked_by: Reason | None = None
    dinner_event: int | None = None


@dataclass(slots=True)
class Span:
    """A stretch of one resident's time. A walk's place is where it leads."""

    activity: Activity
    start: int
    end: int
    place: Place


@dataclass(slots=True, eq=False)
class Person:
    """A resident, and what they are doing."""

    resident: Resident
    household: Household
    is_shopper: bool
    pace_thousandths: int
    place: Place
    came_from: Place
    activity: Activity
    rank: int = 0
    since: int = START
    until: int | None = None
    past: list[Span] = field(default_factory=list, repr=False)
    choice: str | None = None
    outlet: Outlet | None = None
    tried: list[Outlet] = field(default_factory=list)
    shift: Outlet | None = None
    carrying: bool = False
    dined_out: bool = False
    fed_at: int | None = None
    last_event: int | None = None
    prompt_event: int | None = None


@dataclass(slots=True, eq=False)
class Evening:
    scenario: Scenario
    gate: Place
    courtyard: Place
    supplies: Supplies
    cooking_load: Load
    people: list[Person] = field(default_factory=list)
    by_rank: list[Person] = field(default_factory=list)
    households: list[Household] = field(default_factory=list)
    outlets: list[Outlet] = field(default_factory=list)
    now: int = START
    agenda: list[tuple[int, Turn, int]] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)
    promised_wages_cents: int = 0
    events: list[Event] = field(default_factory=list)
    disconnections: dict[Reason, int] = field(default_factory=dict)

    @property
    def spare_funds_cents(self) -> int:
        """Shared funds that are not set aside for wages."""
        return self.ledger.balances[SHARED_FUNDS] - self.promised_wages_cents
