"""The state of an evening in progress. The other modules in this package change it."""

from collections import deque
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from labkit.core.luck import Luck
from labkit.evening.definitions.events import Event, Reason
from labkit.evening.definitions.geography import Place, Trips
from labkit.evening.definitions.hours import START
from labkit.evening.definitions.roster import Resident
from labkit.evening.definitions.scenario import Scenario
from labkit.evening.definitions.supplies import Needs, Supplies
from labkit.evening.rules.ledger import SHARED_FUNDS, Ledger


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


# The rules use these names: on Python 3.11, reaching a member through its class is slow.
WORK, WALK, QUEUE, SHOP, COOK, EAT, SHIFT, WAIT, COURTYARD, REST = Activity
NO_DINNER, BEING_FETCHED, UNCOOKED, BLOCKED, COOKING, READY = Dinner

# An entry of the agenda is minute * TURNS + the actor's turn within that minute: first the waste
# collection, then the residents, then the outlets.
TURNS = 2**15

_NO_MINUTES = dict.fromkeys(Activity, 0)


@dataclass(slots=True, eq=False)
class Outlet:
    """An outside shop, or a service in a room."""

    place: Place
    room: int | None
    serves_meals: bool
    open: int
    close: int
    visit_minutes: int
    places: int
    stock: int
    price_cents: int
    account: str
    needs: Needs | None  # None for an outside shop, which uses none of the block's utilities
    turn: int = 0
    staffed_from: int | None = None
    shift_start: int = START
    worker: "Person | None" = field(default=None, repr=False)
    worker_ready_at: int | None = None
    queue: "deque[Person]" = field(default_factory=deque, repr=False)
    serving: int = 0
    built_event: int | None = None  # the service, or a shop's later hours
    footpath_event: int | None = None
    sale_event: int | None = None
    vacancy_event: int | None = None


@dataclass(slots=True, eq=False)
class Household:
    account: str
    home: Place
    members: "list[Person]" = field(default_factory=list, repr=False)
    shopper: "Person" = field(init=False, repr=False)
    dinner: Dinner = NO_DINNER
    fetcher: "Person | None" = field(default=None, repr=False)
    ready_at: int = START
    portions: int = 0
    blocked_by: Reason | None = None
    dinner_event: int | None = None


@dataclass(slots=True)
class Span:
    """One stretch of a resident's time. For a walk, ``place`` is the destination."""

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
    trips: Trips = field(repr=False)
    work_end: int | None
    place: Place
    came_from: Place
    activity: Activity
    turn: int = 0
    since: int = START
    until: int | None = None
    past: list[Span] = field(default_factory=list, repr=False)
    choice: str | None = None
    outlet: Outlet | None = None
    tried: list[Outlet] = field(default_factory=list)
    post: Outlet | None = None
    shift: Outlet | None = None  # their post, until the shift is over
    carrying: bool = False
    dined_out: bool = False
    fed_at: int | None = None
    minutes: dict[Activity, int] = field(default_factory=_NO_MINUTES.copy)
    courtyard_minutes: int = 0
    spent_cents: int = 0
    earned_cents: int = 0
    last_event: int | None = None
    prompt_event: int | None = None


@dataclass(slots=True, eq=False)
class Evening:
    """An evening's state. Without ``keeps_records`` it logs nothing, but has the same totals."""

    scenario: Scenario
    luck: Luck | None
    keeps_records: bool
    gate: Place
    courtyard: Place
    supplies: Supplies
    cooking_needs: Needs
    cook_minutes: int
    eat_minutes: int
    gathering_begins: int
    gathering_ends: int
    people: list[Person] = field(default_factory=list)
    households: list[Household] = field(default_factory=list)
    outlets: list[Outlet] = field(default_factory=list)
    meals: list[Outlet] = field(default_factory=list)
    groceries: list[Outlet] = field(default_factory=list)
    actors: list[Person | Outlet | None] = field(default_factory=lambda: [None])
    now: int = START
    agenda: list[int] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)
    promised_wages_cents: int = 0
    events: list[Event] = field(default_factory=list)
    disconnections: dict[Reason, int | None] = field(default_factory=dict)

    @property
    def spare_funds_cents(self) -> int:
        """Shared funds that are not set aside for wages."""
        return self.ledger.balances[SHARED_FUNDS] - self.promised_wages_cents

    def minutes_of_gathering(self, since: int, until: int) -> int:
        """Return how many minutes of a stay in the courtyard come after the gathering begins."""
        start = since if since > self.gathering_begins else self.gathering_begins
        return until - start if until > start else 0

    def break_cycles(self) -> None:
        """Break a finished evening's reference cycles, so that its memory is freed at once."""
        for household in self.households:
            household.members, household.fetcher = [], None
            del household.shopper
        for outlet in self.outlets:
            outlet.worker = None
